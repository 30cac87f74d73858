#include "hiveserver2/encoding.h"

#include <array>
#include <charconv>

#include "hiveserver2/hive_types.h"
#include "sql/statements/execute.h"
#include "types/mend_utf8.h"
#include "types/text.h"
#include "types/utf8.h"

namespace colonnade::hive {
namespace {

// Clients fail on text that is not UTF-8, so it is mended, as in Hive.
void MendInPlace(std::string& text) {
  if (!IsAscii(text)) text = MendUtf8(text);
}

// Hive sends the double that a FLOAT's text spells, so that 0.1 stays 0.1.
double WidenAsText(double value) {
  std::array<char, 32> text{};
  const char* const end = std::to_chars(text.begin(), text.end(), static_cast<float>(value)).ptr;
  std::from_chars(text.begin(), end, value);
  return value;
}

template <typename T>
T WireValue(const Vector& values, size_t row) {
  const TypeId id = values.type().id;
  if constexpr (std::is_same_v<T, std::string>) {
    std::string text;
    if (id == TypeId::kString || id == TypeId::kBinary) {
      text = values.values<std::string_view>()[row];
    } else {
      AppendDisplayText(text, values, row);
    }
    if (id != TypeId::kBinary) MendInPlace(text);
    return text;
  } else if constexpr (std::is_same_v<T, double>) {
    const double value = values.values<double>()[row];
    return id == TypeId::kFloat ? WidenAsText(value) : value;
  } else {
    return static_cast<T>(values.values<int64_t>()[row]);
  }
}

// Marks the member of a wire::Cell or a wire::Column that holds `type`, and gives it to `fill`.
template <typename Union, typename Fill>
void FillMember(Union& either, const Type& type, const Fill& fill) {
  auto& is_set = either.__isset;
  switch (type.id) {
    case TypeId::kBoolean:
      is_set.of_bool = true;
      return fill(either.of_bool);
    case TypeId::kTinyInt:
      is_set.of_i8 = true;
      return fill(either.of_i8);
    case TypeId::kSmallInt:
      is_set.of_i16 = true;
      return fill(either.of_i16);
    case TypeId::kInt:
      is_set.of_i32 = true;
      return fill(either.of_i32);
    case TypeId::kBigInt:
      is_set.of_i64 = true;
      return fill(either.of_i64);
    case TypeId::kFloat:
    case TypeId::kDouble:
      is_set.of_double = true;
      return fill(either.of_double);
    default:
      if constexpr (std::is_same_v<Union, wire::Column>) {
        if (type.id == TypeId::kBinary) {
          is_set.of_binary = true;
          return fill(either.of_binary);
        }
      }
      is_set.of_text = true;
      return fill(either.of_text);
  }
}

template <typename WireColumn>
void FillColumn(WireColumn& out, std::span<const Batch> batches, size_t column) {
  using T = typename decltype(out.values)::value_type;
  size_t rows = 0;
  for (const Batch& batch : batches) rows += batch.rows;
  out.values.resize(rows);
  out.nulls.resize((rows + 7) / 8);
  size_t at = 0;
  for (const Batch& batch : batches) {
    const Vector& values = batch.columns[column];
    for (size_t row = 0; row < batch.rows; ++row, ++at) {
      if (values.IsNull(row)) {
        out.nulls[at / 8] |= static_cast<char>(1 << (at % 8));
      } else {
        out.values[at] = WireValue<T>(values, row);
      }
    }
  }
}

wire::Status FailedStatus(int code, const char* sql_state, std::string message) {
  constexpr int kErrorStatus = 3;
  MendInPlace(message);
  wire::Status status;
  status.code = kErrorStatus;
  status.__set_error_code(code);
  status.__set_sql_state(sql_state);
  status.__set_message(message);
  return status;
}

wire::Status CompileFailure(const SqlError::Cause& cause) {
  const auto failed = [](int code, const char* sql_state, std::string_view what) {
    return FailedStatus(code, sql_state,
                        fmt::format("Error while compiling statement: FAILED: {}", what));
  };
  // Hive counts columns from 0.
  const std::string place = fmt::format("{}:{}", cause.position.line, cause.position.column - 1);
  // What follows our own first sentence, such as a name that is close.
  const std::string advice =
      cause.reason.substr(std::min(cause.reason.find(". "), cause.reason.size()));
  switch (cause.fault) {
    case StatementError::Fault::kSyntax:
      return failed(40000, "42000", fmt::format("ParseException line {} {}", place, cause.reason));
    case StatementError::Fault::kNoDatabase:
      return failed(10072, "42000",
                    fmt::format("SemanticException [Error 10072]: Database does not exist: {}{}",
                                cause.name, advice));
    case StatementError::Fault::kNoTable:
      return failed(
          10001, "42S02",
          fmt::format("SemanticException [Error 10001]: Table not found {}{}", cause.name, advice));
    case StatementError::Fault::kNoColumn:
      return failed(10004, "42000",
                    fmt::format("SemanticException [Error 10004]: Line {} Invalid table alias or "
                                "column reference '{}'{}",
                                place, cause.name, advice));
    case StatementError::Fault::kOther:
      break;
  }
  return failed(40000, "42000", fmt::format("SemanticException Line {} {}", place, cause.reason));
}

}  // namespace

wire::Schema EncodeSchema(std::span<const Field> columns) {
  wire::Schema schema;
  for (const auto& [name, type] : columns) {
    wire::PlainType plain;
    plain.id = HiveTypeOf(type).wire_id;
    auto& qualifiers = plain.qualifiers.by_name;
    if (type.id == TypeId::kDecimal) {
      qualifiers["precision"].__set_number(type.precision);
      qualifiers["scale"].__set_number(type.scale);
    } else if (type.id == TypeId::kChar || type.id == TypeId::kVarchar) {
      qualifiers["characterMaximumLength"].__set_number(type.length);
    }
    plain.__isset.qualifiers = !qualifiers.empty();
    wire::ColumnHeading& heading = schema.columns.emplace_back();
    heading.name = name;
    MendInPlace(heading.name);
    heading.type.entries.emplace_back().__set_plain(plain);
    heading.position = static_cast<int32_t>(schema.columns.size());
  }
  return schema;
}

wire::RowSet EncodeRows(std::span<const Field> columns, std::span<const Batch> batches) {
  wire::RowSet set;
  for (const Batch& batch : batches) {
    for (size_t row = 0; row < batch.rows; ++row) {
      std::vector<wire::Cell>& cells = set.rows.emplace_back().cells;
      cells.resize(columns.size());
      for (size_t column = 0; column < columns.size(); ++column) {
        const Vector& values = batch.columns[column];
        FillMember(cells[column], columns[column].type, [&](auto& cell) {
          cell.__isset.value = !values.IsNull(row);
          if (cell.__isset.value) cell.value = WireValue<decltype(cell.value)>(values, row);
        });
      }
    }
  }
  return set;
}

wire::RowSet EncodeColumns(std::span<const Field> columns, std::span<const Batch> batches) {
  wire::RowSet set;
  set.__isset.columns = true;
  set.columns.resize(columns.size());
  for (size_t column = 0; column < columns.size(); ++column) {
    FillMember(set.columns[column], columns[column].type,
               [&](auto& member) { FillColumn(member, batches, column); });
  }
  return set;
}

wire::Status EncodeFailure(const std::exception& failure) {
  const auto* const error = dynamic_cast<const SqlError*>(&failure);
  if (error == nullptr) return FailedStatus(1, "HY000", failure.what());
  if (error->cause().in_text) return CompileFailure(error->cause());
  return FailedStatus(
      1, "08S01",
      "Error while processing statement: FAILED: Execution Error, " + error->cause().reason);
}

}  // namespace colonnade::hive
