#include "tablespace/generate/input/source.h"

#include <glob.h>

#include <variant>

#include "base/error.h"
#include "base/file_url.h"
#include "duck/parquet.h"
#include "external/folders.h"
#include "orc_io/orc.h"
#include "sql/parse/literals.h"
#include "sql/parse/names.h"
#include "sql/parse/parser.h"
#include "tablespace/generate/error_context.h"

namespace colonnade::tablespace::generate {
namespace {

namespace fs = std::filesystem;

// What a file's name, a folder's name or a pattern stands for, in order of name.
std::vector<fs::path> Expand(std::string pattern) {
  if (const auto path = PathOfFileUrl(pattern)) {
    pattern = std::string(*path);
  } else if (pattern.find("://") != std::string::npos) {
    Fail(ErrorCode::kUnsupported, "{} is not a local path. Copy its files here first", pattern);
  }
  if (fs::exists(pattern)) return {pattern};
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
  const int status = ::glob(pattern.c_str(), GLOB_BRACE, nullptr, &found);
  std::vector<fs::path> paths;
  for (size_t i = 0; status == 0 && i < found.gl_pathc; ++i) {
    const fs::path path = found.gl_pathv[i];
    if (!IsHiddenName(path.filename().native())) paths.push_back(path);
  }
  if (paths.empty()) Fail(ErrorCode::kNotFound, "No file or folder matches {}", pattern);
  return paths;
}

std::unique_ptr<Source> OpenFile(const DataFile& file, const std::string& type,
                                 const TextFormat& format, DuckEngine& duck) {
  const std::string signature = type == "TEXT" ? ReadSignature(file.path, file.name) : "";
  const bool is_parquet = type == "PARQUET" || IsParquetSignature(signature);
  if (!is_parquet && type != "ORC" && !IsOrcSignature(signature)) {
    RefuseForeignFormat(signature, file.name);
    return TextSource({file.path, file.name}, format);
  }
  return TypedSource(file.name, OpenTypedFile(file.name, [file, is_parquet, &duck] {
                       return is_parquet
                                  ? OpenParquet(duck, file.path, file.name)
                                  : OpenOrc(file.path, file.name, duck.resources().memory_bytes);
                     }));
}

std::string QueryOf(const InputDescriptor& input) {
  if (input.table.empty() == input.query.empty() || !input.paths.empty()) {
    Fail(ErrorCode::kInvalid, "A HIVE input takes either hiveTableName or hiveQuery, and no paths");
  }
  if (!input.query.empty()) {
    if (input.database.empty() && input.filter.empty()) return input.query;
    Fail(ErrorCode::kInvalid, "hiveDbName and hiveFilter go with hiveTableName, not hiveQuery");
  }
  std::string query = "SELECT * FROM ";
  if (!input.database.empty()) query += colonnade::QuoteName(input.database) + ".";
  query += colonnade::QuoteName(input.table);
  return input.filter.empty() ? query : query + " WHERE " + input.filter;
}

SizedSource OpenQuery(const InputDescriptor& input, const RunQuery& run_query,
                      const LoadContext& context) {
  const std::string query = QueryOf(input);
  return Within(QuoteExcerpt(query), [&] {
    if (!std::holds_alternative<ast::Query>(ParseStatement(query).body)) {
      Fail(ErrorCode::kInvalid, "An input must be a query");
    }
    context.progress("Querying", std::nullopt);
    return SpooledSource(input.table.empty() ? "the query" : input.table, run_query(query),
                         context);
  });
}

}  // namespace

std::vector<SizedSource> OpenInput(const InputDescriptor& input, const RunQuery& run_query,
                                   const LoadContext& context) {
  std::vector<SizedSource> sources;
  const std::string type = UpperName(input.type);
  if (type == "HIVE") {
    sources.push_back(OpenQuery(input, run_query, context));
    return sources;
  }
  if (type == "TUPLE" || type == "CASCADING") {
    Fail(ErrorCode::kUnsupported,
         "{}'s binary files ({}) are not supported. Export the data as Parquet, and use the input "
         "type PARQUET",
         type == "TUPLE" ? "Pangool" : "Cascading", type);
  }
  if (type != "TEXT" && type != "PARQUET" && type != "ORC") {
    Fail(ErrorCode::kUnsupported, "The input type {} is not one of TEXT, PARQUET, ORC and HIVE",
         QuoteExcerpt(input.type));
  }
  if (!(input.database + input.table + input.filter + input.query).empty()) {
    Fail(ErrorCode::kInvalid, "A table or a query needs the input type HIVE");
  }
  if (input.paths.empty()) Fail(ErrorCode::kInvalid, "A {} input needs paths", type);
  for (const std::string& pattern : input.paths) {
    for (const fs::path& path : Expand(pattern)) {
      for (const DataFile& file : ListDataFiles(path, Access())) {
        context.cancel.ThrowIfCancelled();
        sources.push_back({OpenFile(file, type, input.text, context.duck), file.bytes});
      }
    }
  }
  return sources;
}

}  // namespace colonnade::tablespace::generate
