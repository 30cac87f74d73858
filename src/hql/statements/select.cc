#include <string>
#include <utility>

#include "hql/parse/times.h"
#include "hql/statements/line_writer.h"
#include "hql/statements/query.h"
#include "hql/statements/statements.h"
#include "hql/statements/ticks.h"

namespace colonnade::hql {
namespace {

using Times = Select::Times;

std::string_view MarkerName(Op op) {
  switch (op) {
    case Op::kDeleteRow:
      return "DELETE ROW";
    case Op::kDeleteFamily:
      return "DELETE COLUMN FAMILY";
    case Op::kDeleteFamilyVersion:
      return "DELETE COLUMN FAMILY VERSION";
    case Op::kDeleteColumn:
      return "DELETE CELL";
    default:
      return "DELETE CELL VERSION";
  }
}

class CellPrinter {
 public:
  CellPrinter(const Select& select, bool as_nanoseconds, Zone zone, TimeUnit unit, LineWriter& out)
      : times_(select.times == Times::kShown && as_nanoseconds ? Times::kNanoseconds
                                                               : select.times),
        revisions_(!select.revisions ? Times::kHidden
                   : as_nanoseconds  ? Times::kNanoseconds
                                     : Times::kShown),
        keys_only_(select.keys_only),
        unit_(unit),
        out_(out),
        time_printer_(zone) {}

  void PrintHeader() {
    std::string mark = "#";
    const auto heading = [&](const char* name) { out_.Plain(std::exchange(mark, "") + name); };
    if (revisions_ != Times::kHidden) heading("revision");
    if (times_ != Times::kHidden) heading("timestamp");
    heading("row");
    if (!keys_only_) {
      out_.Plain("column");
      out_.Plain("value");
    }
    out_.EndLine();
  }

  void Print(const Cell& cell) {
    PrintTime(revisions_, cell.written_at != 0 ? cell.written_at : cell.timestamp);
    PrintTime(times_, cell.timestamp);
    out_.Escaped(cell.row);
    if (!keys_only_) {
      out_.Column(cell.family, cell.qualifier);
      if (cell.op != Op::kDeleteRow) out_.Escaped(cell.value);
      if (cell.op != Op::kPut) out_.Plain(MarkerName(cell.op));
    }
    out_.EndLine();
  }

 private:
  void PrintTime(Times form, int64_t time) {
    if (form == Times::kShown) out_.Plain(time_printer_.Print(ToNanos(time, unit_)));
    if (form == Times::kNanoseconds) out_.Number(ToNanos(time, unit_));
  }

  const Times times_;
  const Times revisions_;
  const bool keys_only_;
  const TimeUnit unit_;
  LineWriter& out_;
  TimePrinter time_printer_;
};

}  // namespace

void Run(const Select& select, Context& context) {
  const std::shared_ptr<WideTable> table = context.OpenTable(select.table);
  const Query query(select, *table, context.cancel);
  const std::unique_ptr<OutputFile> file =
      select.file ? context.host.CreateOutput(*select.file) : nullptr;
  LineWriter out(select.format, [&](std::string_view lines) {
    context.cancel.ThrowIfCancelled();
    file ? file->Write(lines) : context.host.Print(lines);
  });
  CellPrinter printer(select, context.times_as_nanoseconds, context.zone, table->schema().time_unit,
                      out);
  if (file) printer.PrintHeader();
  for (size_t pass = 0; pass < query.passes(); ++pass) {
    const std::unique_ptr<CellCursor> cells = query.Pass(pass);
    while (const Cell* cell = cells->Next()) printer.Print(*cell);
  }
  out.Flush();
  if (file) file->Commit();
}

}  // namespace colonnade::hql
