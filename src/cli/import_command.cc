#include "cli/import_command.h"

#include <string>

#include "cli/progress_bar.h"
#include "cli/terminal.h"
#include "hbase_gateway/import/import.h"

namespace colonnade {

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
