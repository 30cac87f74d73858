#include <charconv>
#include <utility>

#include "absl/strings/strip.h"
#include "hql/parse/fault.h"
#include "hql/parse/grammar.h"

namespace colonnade::hql {
namespace {

std::optional<std::string> StringOrGuid(Scanner& in, std::string_view what) {
  if (in.Accept("GUID ( )")) return std::nullopt;
  return in.String(what);
}

bool TupleHasTime(Scanner in) {
  for (int field = 0; field < 3; ++field) {
    StringOrGuid(in, "a value");
    if (!in.Accept(",")) return false;
  }
  return true;
}

Insert::Tuple ParseTuple(Scanner& in) {
  Insert::Tuple tuple;
  in.Expect("(");
  if (TupleHasTime(in)) {
    tuple.time = in.Time();
    in.Expect(",");
  }
  tuple.row = StringOrGuid(in, "a row key");
  if (!in.Accept(",")) in.Expected("a column and a value");
  tuple.column = in.String("a column");
  if (!in.Accept(",")) in.Expected("a value");
  tuple.value = StringOrGuid(in, "a value");
  in.Expect(")");
  return tuple;
}

ColumnSelector ParseDeletedColumn(Scanner& in) {
  const Scanner start = in;
  ColumnPattern column = ParseColumnPattern(in);
  if (column.qualifier.kind == TextMatch::Kind::kAny) return {std::move(column.family)};
  if (column.qualifier.kind != TextMatch::Kind::kEqual) {
    start.Reject("DELETE takes families and columns, not patterns");
  }
  return {std::move(column.family), std::move(column.qualifier.text)};
}

// A field's name, after an optional `%9`, `%09` or `%-9`.
Load::KeyPart ParseKeyPart(Scanner& in) {
  const Scanner start = in;
  const std::string text = in.Name("a field's name");
  std::string_view rest = text;
  Load::KeyPart part;
  if (absl::ConsumePrefix(&rest, "%")) {
    part.pad_right = absl::ConsumePrefix(&rest, "-");
    if (rest.starts_with('0') && !part.pad_right) part.padding = '0';
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), part.width);
    if (error != std::errc() || part.width > kMaxRowKeyBytes) {
      start.Expected("a width and a field, such as \"%09id\"");
    }
    rest.remove_prefix(static_cast<size_t>(end - rest.data()));
  }
  part.field = rest;
  return part;
}

void ParseLoadOption(Scanner& in, Load& load) {
  if (in.Accept("ROW_KEY_COLUMN")) {
    in.Accept("=");
    do {
      load.key.push_back(ParseKeyPart(in));
    } while (in.Accept("+"));
  } else if (in.Accept("TIMESTAMP_COLUMN")) {
    in.Accept("=");
    load.timestamp_field = in.Name("a field's name");
  } else if (in.Accept("HEADER_FILE")) {
    in.Accept("=");
    load.header_file = in.String("a file's name");
  } else if (in.Accept("ROW_UNIQUIFY_CHARS")) {
    load.uniquify_chars = static_cast<size_t>(in.Number("ROW_UNIQUIFY_CHARS", kMaxRowKeyBytes));
  } else if (in.Accept("DUPLICATE_KEY_COLUMNS") || in.Accept("DUP_KEY_COLS")) {
    load.store_key_fields = in.Switch();
  } else if (in.Accept("IGNORE_UNKNOWN_COLUMNS") || in.Accept("IGNORE_UNKNOWN_CFS")) {
    load.ignore_unknown_families = true;
  } else if (in.Accept("SINGLE_CELL_FORMAT")) {
    load.single_cell_format = true;
  } else if (!in.Accept("NO_LOG") && !AcceptFormatOption(in, load.format)) {
    in.Expected("an option (`help load` lists them), or a file's name in quotes");
  }
}

}  // namespace

Insert ParseInsert(Scanner& in) {
  Insert insert;
  in.Expect("INTO");
  insert.table = in.Name("a table's name");
  in.Expect("VALUES");
  do {
    insert.tuples.push_back(ParseTuple(in));
  } while (in.Accept(","));
  return insert;
}

Delete ParseDelete(Scanner& in) {
  Delete removal;
  if (!in.Accept("*")) {
    do {
      removal.columns.push_back(ParseDeletedColumn(in));
    } while (in.Accept(","));
  }
  in.Expect("FROM");
  removal.table = in.Name("a table's name");
  in.Expect("WHERE ROW =");
  removal.row = in.String("a row key");
  if (in.Peek("VERSION") && removal.columns.empty()) in.Reject("VERSION needs a column, not `*`");
  removal.one_version = in.Accept("VERSION");
  if (removal.one_version || in.Accept("TIMESTAMP")) removal.time = in.Time();
  return removal;
}

Load ParseLoad(Scanner& in) {
  Load load;
  in.Expect("DATA INFILE");
  while (!in.AtString()) ParseLoadOption(in, load);
  load.file = in.String("a file's name");
  load.into_file = in.Accept("INTO FILE");
  if (!load.into_file && !in.Accept("INTO TABLE")) in.Expected("INTO TABLE or INTO FILE");
  load.target = load.into_file ? in.String("a file's name") : in.Name("a table's name");
  return load;
}

}  // namespace colonnade::hql
