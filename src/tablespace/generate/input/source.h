#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "load/load_context.h"
#include "load/source_file.h"
#include "tablespace/generate/descriptor/descriptor.h"
#include "tablespace/generate/input/losses.h"

namespace colonnade::tablespace::generate {

// One reading of a source. The functions are called on all threads.
struct Pass {
  const LoadContext& context;
  // The table's columns, which the rows are given as. Their strings are UTF-8.
  std::span<const Field> columns;
  // Picks rows by their line. If empty, all are wanted.
  std::function<bool(uint64_t line)> wanted;
  SourceFile::Consume consume;
  SourceFile::OnRead on_read;
};

// A file, or the kept result of a query. It can be read many times.
class Source {
 public:
  virtual ~Source() = default;

  // Those that it declares. Text declares none.
  virtual std::vector<Field> columns() const = 0;
  // Throws kInvalid unless its rows can be read as `columns`.
  virtual void Check(std::span<const Field> columns) const = 0;
  virtual Losses Read(const Pass& pass) const = 0;
};

struct SizedSource {
  std::unique_ptr<Source> source;
  uint64_t bytes = 0;
};

struct QueryRows {
  std::vector<Field> columns;
  std::unique_ptr<BatchSource> rows;
};
// Runs a HiveQL query.
using RunQuery = std::function<QueryRows(const std::string& query)>;

// Finds an input's files, or runs its query to the end. `context` must outlive the result.
std::vector<SizedSource> OpenInput(const InputDescriptor& input, const RunQuery& run_query,
                                   const LoadContext& context);

// Throws kInvalid for a format that makes no sense.
std::unique_ptr<Source> TextSource(NamedFile file, TextFormat format);
// Takes a table's columns from those of `file` by name.
std::unique_ptr<Source> TypedSource(std::string name, std::unique_ptr<SourceFile> file);
// Keeps the rows in the temporary folder, so that every pass sees the query's one snapshot.
SizedSource SpooledSource(std::string name, const QueryRows& result, const LoadContext& context);

}  // namespace colonnade::tablespace::generate
