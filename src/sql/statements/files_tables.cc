#include "sql/statements/files.h"
#include "sql/statements/statements.h"

namespace colonnade {
namespace {

[[noreturn]] void RefuseFiles() {
  Fail(ErrorCode::kUnsupported, "Tables and results in the user's files are not supported yet");
}

}  // namespace

std::string ResolveLocation(std::string_view, const SessionState&) { RefuseFiles(); }

void CheckExternalTable(const SqlTable&) { RefuseFiles(); }

std::unique_ptr<TableWriter> NewExternalWriter(const std::shared_ptr<const SqlTable>&,
                                               const InsertOptions&, SessionState&) {
  RefuseFiles();
}

std::unique_ptr<TableWriter> NewDirectoryWriter(const SqlTable&, bool, SessionState&) {
  RefuseFiles();
}

Result statements::Run(const ast::Repair&, SessionState&) { RefuseFiles(); }

}  // namespace colonnade
