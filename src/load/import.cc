#include "load/import.h"

#include <fmt/ranges.h>

#include "base/error.h"
#include "load/column_survey.h"
#include "load/import_target.h"
#include "load/prepare.h"
#include "load/row_builder.h"
#include "load/source_files.h"
#include "load/text_shape.h"

namespace colonnade {
namespace {

// A file with no header fills an existing table's columns in order.
FileOptions FileOptionsFor(const ImportOptions& options, const SqlTable* existing) {
  FileOptions file_options = options.file_options;
  if (existing != nullptr && !file_options.header && file_options.column_names.empty()) {
    for (const SqlColumn& column : existing->columns) {
      file_options.column_names.push_back(column.name);
    }
  }
  return file_options;
}

std::vector<std::string> NoticesOnColumns(const ImportTarget& target, const ColumnSurvey& survey) {
  std::vector<std::string> notices;
  bool has_numeric_name = false;
  for (const SurveyedColumn& column : survey.columns) {
    has_numeric_name |= column.inferred && ShapeOf(column.name).kind == TextShape::kInteger;
    if (!column.why_text.empty()) notices.push_back(column.Notice());
  }
  if (has_numeric_name) {
    notices.emplace_back(
        "A column is named by a number. If the first line is data, use --no-header");
  }
  std::vector<std::string_view> absent;
  for (size_t i = 0; i < target.sources.size(); ++i) {
    if (target.sources[i].name.empty()) absent.push_back(target.table.columns[i].name);
  }
  if (!absent.empty() && !target.table.mapping) {
    notices.push_back(fmt::format("Not in the file, and so NULL: {}", fmt::join(absent, ", ")));
  }
  return notices;
}

}  // namespace

ImportReport Import(const ImportOptions& options, Warehouse& warehouse,
                    const LoadContext& context) {
  const TableName name = ParseTableName(options.table);
  const std::shared_ptr<const SqlTable> existing = warehouse.FindTable(name);
  const SourceFiles files(options.files, FileOptionsFor(options, existing.get()), context);
  const NullRule nulls(options.null_texts);
  const auto plan = [&](const ColumnSurvey& survey) {
    return existing ? PlanExistingTable(options, survey.columns, *existing)
                    : PlanNewTable(options, survey.columns);
  };
  // A misspelt column is refused before a long read, if the header can show it.
  if (files.columns()) plan(SurveyColumns(files, nulls, [](const std::string&) { return false; }));
  const ColumnSurvey survey = SurveyColumns(files, nulls, [&](const std::string& column) {
    return !existing && !ChosenType(options, column);
  });
  const ImportTarget target = plan(survey);

  const InsertOptions insert{.null_deletes = true};
  std::unique_ptr<TableWriter> writer =
      existing ? warehouse.Insert(std::make_shared<SqlTable>(target.table), insert, context.cancel)
               : warehouse.CreateTable(target.table, insert, context.cancel);
  RowBuilder builder(target, nulls, files.is_typed());
  const SourceFiles::Totals totals = files.Read("Loading", [&](Records& records, uint64_t order) {
    writer->Append(builder.Build(records), order);
  });
  if (survey.totals.value_or(totals) != totals) {
    Fail(ErrorCode::kConflict, "A file changed while it was being read. Nothing was imported");
  }
  context.progress("Committing", std::nullopt);
  writer->Commit();
  writer.reset();

  ImportReport report{.table = warehouse.FindTable(name),
                      .created = !existing,
                      .rows = totals.rows,
                      .notices = NoticesOnColumns(target, survey)};
  if (totals.blank_lines > 0) {
    report.notices.push_back(fmt::format("Blank lines skipped: {}", totals.blank_lines));
  }
  if (builder.rows_without_cells() > 0) {
    report.notices.push_back(fmt::format("Rows with a key and only NULLs, which write no cell: {}",
                                         builder.rows_without_cells()));
  }
  context.progress("Preparing for queries", std::nullopt);
  PrepareForQueries(report.table, warehouse, context.cancel, report.notices);
  return report;
}

}  // namespace colonnade
