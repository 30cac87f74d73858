#include "load/preview.h"

#include <algorithm>
#include <span>

#include "base/error.h"
#include "load/column_survey.h"
#include "load/source_files.h"
#include "load/text_shape.h"
#include "load/utf8.h"

namespace colonnade {
namespace {

constexpr size_t kPreviewRows = 100;

// Empty for a file that is not text.
std::string SuggestEncoding(const std::string& path) {
  const std::string signature = ReadSignature(path, path);
  if (IsParquetSignature(signature) || IsOrcSignature(signature)) return {};
  if (IsUtf16Signature(signature)) return "UTF-16";
  std::string start(size_t{4} << 20, '\0');
  const size_t size = InputFile(path, path).Read(start);
  // A longer file is cut between characters.
  start.resize(size < start.size() ? size : start.rfind('\n') + 1);
  return IsUtf8(start) ? "UTF-8" : "WINDOWS-1252";
}

SourceFiles OpenStart(const std::string& path, const FileOptions& options,
                      const LoadContext& context) {
  return {std::span(&path, 1), options, context, SourceFiles::Extent::kStart};
}

// It is data if it has a number or a date, and no word that stands above one.
bool FirstLineIsHeader(const std::string& path, FileOptions options, const LoadContext& context) {
  options.header = false;
  bool has_value = false;
  bool has_heading = false;
  const SourceFiles files = OpenStart(path, options, context);
  if (!files.delimiter()) return true;
  files.Read({}, [&](const Records& records, uint64_t /*order*/) {
    for (const Vector& column : records.fields.columns) {
      const std::string_view* const fields = column.values<std::string_view>();
      if (fields[0].empty()) continue;
      const bool is_word = ShapeOf(fields[0]).kind == TextShape::kText;
      has_value |= !is_word;
      has_heading |= is_word && column.size() > 1 && ShapeOf(fields[1]).kind != TextShape::kText;
    }
  });
  return has_heading || !has_value;
}

void Fill(Preview& preview, const std::string& path, const PreviewOptions& asked,
          const LoadContext& context) {
  FileOptions& options = preview.options;
  if (options.encoding.empty()) options.encoding = SuggestEncoding(path);
  options.header = asked.header.value_or(true);
  try {
    if (!asked.header) options.header = FirstLineIsHeader(path, options, context);
  } catch (const Error&) {
    // Such as lines that lack the padding of the header. Any real fault is met again below.
  }

  const SourceFiles files = OpenStart(path, options, context);
  if (!options.format) options.format = files.format();
  if (files.delimiter()) options.delimiter = *files.delimiter();
  const NullRule nulls(asked.null_texts);
  const ColumnSurvey survey = SurveyColumns(files, nulls, [](const std::string&) { return true; });
  for (const SurveyedColumn& column : survey.columns) {
    preview.columns.push_back({column.name, column.type});
    if (!column.why_text.empty()) preview.notices.push_back(column.Notice());
  }
  files.Read({}, [&](const Records& records, uint64_t /*order*/) {
    preview.rows = records.fields.Slice(0, std::min(records.fields.rows, kPreviewRows));
  });
}

}  // namespace

Preview PreviewFile(const std::string& path, const PreviewOptions& asked,
                    const LoadContext& context) {
  Preview preview{asked.file};
  preview.options.number_repeats = true;
  try {
    Fill(preview, path, asked, context);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    preview.error = error;
  }
  return preview;
}

}  // namespace colonnade
