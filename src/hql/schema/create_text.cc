#include "hql/schema/create_text.h"

#include <fmt/ranges.h>

#include <vector>

#include "hql/schema/stored_options.h"

namespace colonnade::hql {

std::string CreateTableText(std::string_view table, const TableSchema& schema) {
  std::string families;
  std::vector<std::string> groups;
  for (uint32_t index = 0; index < schema.groups.size(); ++index) {
    std::vector<std::string> members;
    for (const FamilySchema& family : schema.families) {
      // HBase may give a dropped family's name to a new one, which can be listed only once.
      const bool is_replaced = family.dropped && FindFamily(schema, family.name) != 0;
      if (family.group != index || is_replaced) continue;
      const std::string& name = members.emplace_back(QuoteName(family.name));
      if (family.dropped) continue;
      families += fmt::format("  {}{},", name, FormatOptions(OptionsInForce(schema, family)));
      if (family.value_index) families += fmt::format(" INDEX {},", name);
      if (family.qualifier_index) families += fmt::format(" QUALIFIER INDEX {},", name);
      families += '\n';
    }
    const AccessGroup& group = schema.groups[index];
    groups.push_back(fmt::format("  ACCESS GROUP {} ({}){}", QuoteName(group.name),
                                 fmt::join(members, ", "),
                                 FormatOptions(OptionsInForce(schema, group))));
  }
  return fmt::format("CREATE TABLE {} (\n{}{}\n){}", QuoteName(table), families,
                     fmt::join(groups, ",\n"), FormatOptions(GivenOptions(schema.options)));
}

}  // namespace colonnade::hql
