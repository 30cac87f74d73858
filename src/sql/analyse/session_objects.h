#pragma once

#include <exception>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sql/parse/ast.h"
#include "tables/warehouse.h"

namespace colonnade {

struct Macro {
  std::vector<Field> parameters;
  ast::Expr body;
};

// A session's temporary tables, which go with this object.
class TemporaryTables {
 public:
  explicit TemporaryTables(Warehouse& warehouse)
      : warehouse_(warehouse), id_(warehouse.NewSessionId()) {}
  ~TemporaryTables() {
    try {
      warehouse_.DropTemporaryTables(id_);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next open drops them.
    }
  }
  TemporaryTables(const TemporaryTables&) = delete;
  TemporaryTables& operator=(const TemporaryTables&) = delete;

  SessionId id() const { return id_; }

 private:
  Warehouse& warehouse_;
  const SessionId id_;
};

// What one session has defined for itself alone.
struct SessionObjects {
  std::map<std::string, std::shared_ptr<const Macro>> macros;
  std::unique_ptr<TemporaryTables> temporary;  // Made with the first.
};

}  // namespace colonnade
