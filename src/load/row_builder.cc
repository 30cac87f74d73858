#include "load/row_builder.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "base/error.h"
#include "colonnade/mutation.h"
#include "load/exact_values.h"
#include "load/json_values.h"
#include "types/text.h"

namespace colonnade {

// Columns are checked one after another, but the user is told of the earliest row.
struct RowBuilder::Fault {
  void Note(size_t at_row, std::string its_cause) {
    if (at_row >= row) return;
    row = at_row;
    cause = std::move(its_cause);
  }

  void CheckKey(const Vector& keys, std::string_view column) {
    const bool is_bytes = keys.type().physical() == Physical::kBytes;
    for (size_t i = 0; i < keys.size() && i < row; ++i) {
      const size_t size = is_bytes ? keys.values<std::string_view>()[i].size() : 1;
      if (keys.IsNull(i) || size == 0) {
        Note(i, fmt::format("the key column {} has no value", column));
      } else if (size > kMaxRowKeyBytes) {
        Note(i, fmt::format("the key is longer than the limit of {} bytes", kMaxRowKeyBytes));
      }
    }
  }

  size_t row = std::numeric_limits<size_t>::max();
  std::string cause;
};

Batch RowBuilder::Build(Records& records) {
  absl::flat_hash_map<std::string_view, Vector*> by_name;
  for (size_t i = 0; i < records.names.size(); ++i) {
    by_name[records.names[i]] = &records.fields.columns[i];
  }
  const std::vector<SqlColumn>& columns = target_.table.columns;
  Batch rows{.rows = records.fields.rows};
  Fault fault;
  for (size_t i = 0; i < columns.size(); ++i) {
    const auto found = by_name.find(target_.sources[i].name);
    rows.columns.push_back(found == by_name.end()
                               ? Vector::Repeat(columns[i].type, {}, rows.rows)
                               : BuildColumn(i, std::move(*found->second), fault));
  }
  if (const std::optional<size_t> key = target_.key_column) {
    if (!target_.key_parts.empty()) rows.columns[*key] = JoinKey(rows, fault);
    fault.CheckKey(rows.columns[*key], columns[*key].name);
    CountRowsWithoutCells(rows);
  }
  if (fault.row < rows.rows) records.PlaceOf(fault.row).Reject(fault.cause);
  return rows;
}

Vector RowBuilder::BuildColumn(size_t column, Vector fields, Fault& fault) const {
  const std::string& name = target_.table.columns[column].name;
  const Type& type = target_.table.columns[column].type;
  if (type.is_nested()) return BuildNested(column, std::move(fields), fault);
  if (!from_typed_) {
    nulls_.Apply(fields, type.is_text() || type.id == TypeId::kBinary);
  } else if (fields.type() != type) {
    const bool both_bytes = fields.type().is_text() && type.id == TypeId::kBinary;
    fields = both_bytes                  ? fields.As(type)
             : fields.type().is_nested() ? FormatJson(fields)
                                         : FormatFields(fields);
  }
  if (fields.type() == type) return fields;

  // Integers and dates that fit without doubt have one spelling, so they can be keys as they are.
  const bool is_int = type.id == TypeId::kInt || type.id == TypeId::kBigInt;
  const bool fits =
      target_.sources[column].surveyed || (is_int && !from_typed_ && AllShortIntegers(fields));
  const bool in_key =
      column == target_.key_column || std::ranges::count(target_.key_parts, column) > 0;
  const bool keeps_text =
      StoresText(column) && (!in_key || (fits && (is_int || type.id == TypeId::kDate)));
  if (fits && keeps_text) return fields;

  Vector values = ParseFields(fields, type);
  if (const std::optional<size_t> row = fits ? std::nullopt : FindInexact(fields, values)) {
    fault.Note(*row, fmt::format("{} does not fit column {}, which is {}",
                                 QuoteExcerpt(fields.values<std::string_view>()[*row]), name,
                                 type.ToString()));
  }
  return keeps_text ? fields : values;
}

Vector RowBuilder::BuildNested(size_t column, Vector fields, Fault& fault) const {
  const SqlColumn& target = target_.table.columns[column];
  if (fields.type() == target.type) return fields;
  if (!from_typed_) nulls_.Apply(fields, /*column_is_text=*/false);
  const Vector texts = fields.type().is_nested() ? FormatJson(fields) : FormatFields(fields);
  std::optional<size_t> misfit;
  Vector values = ParseJson(texts, target.type, &misfit);
  if (misfit) {
    fault.Note(*misfit, fmt::format("{} is not JSON that fits column {}, which is {}",
                                    QuoteExcerpt(texts.values<std::string_view>()[*misfit]),
                                    target.name, target.type.ToString()));
  }
  return values;
}

bool RowBuilder::StoresText(size_t column) const {
  if (!target_.table.mapping) return false;
  const ColumnMapping& mapping = target_.table.mapping->columns[column];
  return !mapping.binary && mapping.kind != ColumnMapping::Kind::kTimestamp &&
         target_.table.columns[column].type.id != TypeId::kBinary;
}

// The parts with `|` between them. A backslash goes before each `|` or backslash within a part, so
// that different parts never make the same key.
Vector RowBuilder::JoinKey(const Batch& rows, Fault& fault) const {
  std::vector<Vector> parts;
  for (const size_t column : target_.key_parts) {
    fault.CheckKey(rows.columns[column], target_.table.columns[column].name);
    parts.push_back(FormatFields(rows.columns[column]));
  }
  VectorBuilder keys(TypeId::kString);
  std::string key;
  for (size_t row = 0; row < rows.rows; ++row) {
    key.clear();
    for (const Vector& part : parts) {
      for (const char byte : part.values<std::string_view>()[row]) {
        if (byte == '|' || byte == '\\') key += '\\';
        key += byte;
      }
      key += '|';
    }
    key.pop_back();
    keys.Append<std::string_view>(key);
  }
  return keys.Finish();
}

void RowBuilder::CountRowsWithoutCells(const Batch& rows) {
  std::vector<uint8_t> empty(rows.rows, 1);
  for (size_t i = 0; i < rows.columns.size(); ++i) {
    if (target_.table.mapping->columns[i].cell.family.empty()) continue;
    const uint8_t* nulls = rows.columns[i].nulls();
    if (nulls == nullptr) return;
    for (size_t row = 0; row < rows.rows; ++row) empty[row] &= nulls[row];
  }
  rows_without_cells_ += std::ranges::count(empty, 1);
}

}  // namespace colonnade
