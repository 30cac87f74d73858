#include "cli/import_command.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>

#include "cli/terminal.h"

namespace colonnade {
namespace {

// One line of standard error, redrawn in place and erased at the end.
class ProgressBar {
 public:
  ProgressBar() = default;
  ~ProgressBar() { Draw(""); }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void Show(std::string_view stage, std::optional<double> fraction) {
    constexpr size_t kTextColumns = 24;
    constexpr size_t kMaxBarColumns = 40;
    if (columns_ <= kTextColumns) return;
    if (!fraction) {
      Draw(fmt::format("{}...", stage));
      return;
    }
    const size_t length = std::min(columns_ - kTextColumns, kMaxBarColumns);
    const auto percent = static_cast<size_t>(std::min(*fraction, 1.0) * 100);
    const size_t filled = length * percent / 100;
    Draw(fmt::format("{:<15} {:█<{}}{:░<{}} {:>3}%", stage, "", filled, "", length - filled,
                     percent));
  }

 private:
  void Draw(std::string line) {
    if (line == shown_) return;
    shown_ = std::move(line);
    std::fprintf(stderr, "\r%s\x1b[K", shown_.c_str());
  }

  const size_t columns_ = TerminalWidth(STDERR_FILENO);
  std::string shown_;
};

std::string DescribeNewTable(const SqlTable& table) {
  std::string text =
      fmt::format("Created {} {}", table.mapping ? "wide table" : "table", table.name.name);
  size_t width = 0;
  for (const SqlColumn& column : table.columns) width = std::max(width, column.name.size());
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const bool is_key =
        table.mapping && table.mapping->columns[i].kind == ColumnMapping::Kind::kKey;
    text += fmt::format("\n  {:<{}}  {}{}", table.columns[i].name, width,
                        table.columns[i].type.ToString(), is_key ? "  (row key)" : "");
  }
  return text;
}

}  // namespace

void RunImport(Instance& database, const ImportOptions& options) {
  const Stopwatch stopwatch;
  CancelToken cancel;
  const InterruptScope scope([&] { cancel.Cancel(); });
  ImportReport report;
  {
    ProgressBar bar;
    report = Import(options, database.warehouse(),
                    {.resources = database.resources(),
                     .duck = database.duck(),
                     .cancel = cancel,
                     .progress = std::bind_front(&ProgressBar::Show, &bar)});
  }
  if (report.created) WriteMessage(DescribeNewTable(*report.table));
  for (const std::string& notice : report.notices) WriteMessage(notice);
  WriteMessage(fmt::format("{} {} into {} ({})", report.table->mapping ? "Upserted" : "Imported",
                           CountOf(report.rows, "row"), report.table->name.name,
                           stopwatch.Elapsed()));
}

}  // namespace colonnade
