#include "cli/import_command.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>

#include "cli/terminal.h"
#include "hbase_gateway/import/import.h"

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

}  // namespace

void RunImport(Workbench& workbench, const ImportOptions& options) {
  const Stopwatch stopwatch;
  const std::unique_ptr<Importer> importer = workbench.OpenImporter();
  const InterruptScope scope([&] { importer->Cancel(); });
  Importer::Outcome outcome;
  {
    ProgressBar bar;
    outcome = importer->Run(options, std::bind_front(&ProgressBar::Show, &bar));
  }
  for (const std::string& message : outcome.messages) WriteMessage(message);
  WriteMessage(fmt::format("{} {} into {} ({})", outcome.upserted ? "Upserted" : "Imported",
                           CountOf(outcome.rows, "row"), outcome.table, stopwatch.Elapsed()));
}

void RunHbaseImport(Database& database, const std::string& url, const std::string& table) {
  const Stopwatch stopwatch;
  CancelToken cancel;
  const InterruptScope scope([&] { cancel.Cancel(); });
  HbaseImportState copied;
  {
    ProgressBar bar;
    copied = ImportFromHbase(database, url, table, cancel, [&](const HbaseImportState& state) {
      bar.Show("Copied " + CountOf(state.rows, "row"), std::nullopt);
    });
  }
  WriteMessage(fmt::format("Copied {} and {} into {} ({}{})", CountOf(copied.rows, "row"),
                           CountOf(copied.cells, "cell"), copied.table, stopwatch.Elapsed(),
                           copied.resumed ? ", resumed" : ""));
}

}  // namespace colonnade
