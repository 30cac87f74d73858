#include "hql/statements/load_layout.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>
#include <span>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "hql/parse/fault.h"
#include "hql/parse/times.h"
#include "sql/parse/names.h"

namespace colonnade::hql {
namespace {

using Fields = std::vector<std::string_view>;

struct DeleteWord {
  std::string_view word;
  Op op;
};

constexpr std::array<DeleteWord, 4> kDeleteWords = {{
    {"DELETE_ROW", Op::kDeleteRow},
    {"DELETE_COLUMN_FAMILY", Op::kDeleteFamily},
    {"DELETE_CELL", Op::kDeleteColumn},
    {"DELETE_CELL_VERSION", Op::kDeleteVersion},
}};

[[noreturn]] void Reject(const FileLine& place, std::string_view cause) {
  Refuse(Fault::kBadCommand, "{}: {}", place.ToString(), cause);
}

Fields HeaderNames(std::string_view line, char separator) {
  if (absl::ConsumePrefix(&line, "#")) line = absl::StripLeadingAsciiWhitespace(line);
  Fields names = absl::StrSplit(line, separator);
  for (std::string_view& name : names) name = absl::StripAsciiWhitespace(name);
  return names;
}

bool IsCellHeader(std::span<const std::string_view> names) {
  if (names.size() == 4 && SameName(names[0], "timestamp")) names = names.subspan(1);
  return names.size() == 3 && (SameName(names[0], "row") || SameName(names[0], "rowkey")) &&
         (SameName(names[1], "column") || SameName(names[1], "columnkey")) &&
         SameName(names[2], "value");
}

bool OptionsNameAField(const Load& load, const Fields& names) {
  return std::ranges::any_of(names, [&](std::string_view name) {
    return name == load.timestamp_field ||
           std::ranges::count(load.key, name, &Load::KeyPart::field) > 0;
  });
}

// A guess at why a first line makes no sense, as a further sentence, or nothing.
std::string Advice(std::string_view line, char separator) {
  if (line.starts_with('"')) return ". Fields cannot be quoted: `colonnade import` reads CSV";
  if (line.ends_with(separator)) return ". It ends in a separator, so its last field is empty";
  const size_t other = line.find_first_of(",;|\t");
  if (other == std::string_view::npos || line.find(separator) != std::string_view::npos) return "";
  return fmt::format(". If its fields are separated by {0:?}, add FS={0:?}", line[other]);
}

void LayOutRows(const Fields& names, const Load& load, const FileLine& place, LoadLayout& layout) {
  const std::string advice = Advice(layout.header, load.format.separator);
  const auto index_of = [&](std::string_view name) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) {
      Reject(place, fmt::format("the header has no field '{}'. It is {}{}", name,
                                QuoteExcerpt(fmt::format("{}", fmt::join(names, ", "))), advice));
    }
    return static_cast<size_t>(found - names.begin());
  };
  layout.row_per_line = true;
  layout.field_count = names.size();
  for (const Load::KeyPart& part : load.key) layout.key_fields.push_back(index_of(part.field));
  if (load.key.empty()) layout.key_fields = {0};
  if (load.timestamp_field) layout.timestamp_field = index_of(*load.timestamp_field);

  std::set<std::string_view> seen;
  for (size_t index = 0; index < names.size(); ++index) {
    if (names[index].empty() && !load.ignore_unknown_families && index != layout.key_fields[0]) {
      Reject(place, fmt::format("field {} of the header has no name", index + 1));
    }
    if (!names[index].empty() && !seen.insert(names[index]).second) {
      Reject(place, fmt::format("the header names {} twice", QuoteExcerpt(names[index])));
    }
    const bool is_key = std::ranges::count(layout.key_fields, index) > 0;
    if (is_key ? !load.store_key_fields : index == layout.timestamp_field) continue;
    layout.stored_fields.push_back({index, SplitColumn(names[index])});
  }
  if (layout.stored_fields.empty()) {
    Reject(place, fmt::format("the header {} leaves no field to store{}",
                              QuoteExcerpt(layout.header), advice));
  }
}

// The number of fields in the cell that `line` holds, not counting a kind of delete.
size_t CellFieldCount(std::string_view line, const Load& load, const FileLine& place) {
  const Fields fields = absl::StrSplit(line, load.format.separator);
  const bool ends_in_delete = IsDeleteWord(fields.back());
  if (fields.size() == 3) return 3;
  if (fields.size() == 5 && ends_in_delete) return 4;
  if (fields.size() == 4 && ParseLoadTime(fields[0], Zone())) return 4;
  if (fields.size() == 4 && ends_in_delete) return 3;
  std::string advice = Advice(line, load.format.separator);
  if (advice.empty() && fields.size() == 4) {
    advice = fmt::format(". {} is not a time or nanoseconds", QuoteExcerpt(fields[0]));
  }
  Reject(place, fmt::format("{} is neither a header, which begins with `#`, nor a cell, which is "
                            "[timestamp,] row, column and value{}",
                            QuoteExcerpt(line), advice));
}

}  // namespace

LoadLayout LayoutOf(std::string_view first_line, const Load& load, const FileLine& place) {
  RefuseForeignFormat(first_line, place.file);
  const bool ends_in_return = absl::ConsumeSuffix(&first_line, "\r");
  const Fields names = HeaderNames(first_line, load.format.separator);
  const bool names_fields = first_line.starts_with('#') || OptionsNameAField(load, names);
  const bool of_rows = !IsCellHeader(names) && names_fields && !load.single_cell_format;
  if (first_line.find('\0') != std::string_view::npos && !load.single_cell_format) {
    Reject(place, "the line has NUL bytes. If the file is UTF-16, convert it to UTF-8");
  }
  if (first_line.find('\r') != std::string_view::npos && (of_rows || names.size() > 4)) {
    Reject(place, "lines end in a bare carriage return. Convert them: tr '\\r' '\\n'");
  }

  LoadLayout layout;
  if (of_rows || IsCellHeader(names)) layout.header = first_line;
  if (of_rows) {
    LayOutRows(names, load, place, layout);
    return layout;
  }
  layout.drops_carriage_returns = ends_in_return || load.header_file;
  layout.field_count =
      layout.header.empty() ? CellFieldCount(first_line, load, place) : names.size();
  if (layout.field_count == 4) layout.timestamp_field = 0;
  return layout;
}

bool IsDeleteWord(std::string_view field) {
  return field == "DELETE" || std::ranges::count(kDeleteWords, field, &DeleteWord::word) > 0;
}

Op DeleteOpOf(std::string_view word, bool has_column, bool has_timestamp) {
  if (word != "DELETE") return std::ranges::find(kDeleteWords, word, &DeleteWord::word)->op;
  if (!has_column) return Op::kDeleteRow;
  return has_timestamp ? Op::kDeleteColumn : Op::kDeleteFamily;
}

std::string_view DeleteWordOf(Op op) {
  return std::ranges::find(kDeleteWords, op, &DeleteWord::op)->word;
}

std::optional<int64_t> ParseLoadTime(std::string_view text, Zone zone) {
  int64_t nanos = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), nanos);
  const bool is_integer = error == std::errc() && end == text.data() + text.size();
  return is_integer && nanos != kNow ? nanos : ParseTime(text, zone);
}

}  // namespace colonnade::hql
