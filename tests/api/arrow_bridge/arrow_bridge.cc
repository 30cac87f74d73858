#include <colonnade/database.h>

// Lets Python read a query's rows after the first `skipped`. Only the stream keeps the database
// open.
extern "C" void ExportQuery(const char* folder, const char* sql, int skipped, bool microseconds,
                            ArrowArrayStream* stream) {
  const auto rows = colonnade::Database::Open(folder)->NewSession()->Execute(sql);
  for (int i = 0; i < skipped; ++i) rows->Next();
  rows->ExportArrow(*stream, microseconds ? colonnade::ArrowTime::kMicroseconds
                                          : colonnade::ArrowTime::kNanoseconds);
}
