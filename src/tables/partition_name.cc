#include "tables/partition_name.h"

#include <fmt/format.h>

#include <iterator>

#include "types/text.h"

namespace colonnade {
namespace {

// Hive makes folders of these names, so it escapes what a path cannot hold.
void AppendPathEscaped(std::string& out, std::string_view text) {
  constexpr std::string_view kSpecial = "\"#%'*/:=?\\\x7F{[]^";
  for (const char c : text) {
    if (static_cast<uint8_t>(c) < ' ' || kSpecial.find(c) != std::string_view::npos) {
      fmt::format_to(std::back_inserter(out), "%{:02X}", static_cast<int>(c));
    } else {
      out += c;
    }
  }
}

}  // namespace

std::string PartitionName(const SqlTable& table, std::span<const Value> partition) {
  std::string name;
  for (size_t i = 0; i < partition.size(); ++i) {
    const SqlColumn& column = table.columns[table.data_columns().size() + i];
    if (i > 0) name += '/';
    AppendPathEscaped(name, column.name);
    name += '=';
    const Vector value = Vector::Repeat(column.type, partition[i], 1);
    std::string text;
    if (!value.IsNull(0)) AppendDisplayText(text, value, 0);
    AppendPathEscaped(name, value.IsNull(0) ? kNullPartition : text);
  }
  return name;
}

}  // namespace colonnade
