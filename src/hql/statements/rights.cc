#include "hql/statements/rights.h"

#include <variant>

namespace colonnade::hql {
namespace {

// Has no catch-all, so that a new statement does not compile until its rights are stated.
class RightsCheck {
 public:
  explicit RightsCheck(const Context& context) : context_(context) {}

  void operator()(const CreateNamespace& create) const { OnNamespace(Right::kAdmin, create.path); }
  void operator()(const DropNamespace& drop) const { OnNamespace(Right::kAdmin, drop.path); }
  void operator()(const Use& use) const {
    // Every session starts at the root, so anyone may go back there.
    if (context_.DatabaseAt(use.path) != kDefaultDatabase) OnNamespace(Right::kRead, use.path);
  }
  // These two leave out what the user may not read.
  void operator()(const ShowTables&) const {}
  void operator()(const GetListing&) const {}

  void operator()(const CreateTable& create) const {
    OnTable(Right::kAdmin, create.table);
    if (create.like) OnTable(Right::kRead, *create.like);
  }
  void operator()(const AlterTable& alter) const { OnTable(Right::kAdmin, alter.table); }
  void operator()(const DropTable& drop) const { OnTable(Right::kAdmin, drop.table); }
  void operator()(const RenameTable& rename) const {
    OnTable(Right::kAdmin, rename.table);
    OnTable(Right::kAdmin, rename.new_name);
  }
  void operator()(const ExistsTable& exists) const { OnTable(Right::kRead, exists.table); }
  void operator()(const ShowCreateTable& show) const { OnTable(Right::kRead, show.table); }
  void operator()(const DescribeTable& describe) const { OnTable(Right::kRead, describe.table); }
  void operator()(const RebuildIndices& rebuild) const { OnTable(Right::kAdmin, rebuild.table); }
  void operator()(const Compact& compact) const {
    compact.table ? OnTable(Right::kAdmin, *compact.table) : OnServer();
  }

  void operator()(const Insert& insert) const { OnTable(Right::kWrite, insert.table); }
  void operator()(const Delete& removal) const { OnTable(Right::kWrite, removal.table); }
  void operator()(const Load& load) const {
    if (!load.into_file) OnTable(Right::kWrite, load.target);
  }
  void operator()(const Select& select) const { OnTable(Right::kRead, select.table); }

  void operator()(const Pause&) const {}
  void operator()(const Shutdown&) const { OnServer(); }

 private:
  void OnNamespace(Right right, std::string_view path) const {
    context_.access.Require(right, context_.DatabaseAt(path));
  }
  void OnTable(Right right, std::string_view path) const {
    context_.access.Require(right, context_.TableAt(path).database);
  }
  void OnServer() const { context_.access.Require(Right::kAdmin, kAllDatabases); }

  const Context& context_;
};

}  // namespace

void RequireRights(const Statement& statement, const Context& context) {
  std::visit(RightsCheck(context), statement);
}

}  // namespace colonnade::hql
