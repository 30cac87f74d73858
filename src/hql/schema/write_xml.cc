#include <fmt/format.h>

#include "absl/strings/str_replace.h"
#include "hql/schema/schema_xml.h"
#include "hql/schema/stored_options.h"

namespace colonnade::hql {
namespace {

std::string Escaped(std::string_view text) {
  return absl::StrReplaceAll(text,
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

std::string Element(int depth, std::string_view name, std::string_view text) {
  return fmt::format("{0:{1}}<{2}>{3}</{2}>\n", "", 2 * depth, name, Escaped(text));
}

std::string OptionElements(int depth, const Options& options) {
  std::string xml;
  for (const auto& [option, value] : options) xml += Element(depth, SpecOf(option).xml_name, value);
  return xml;
}

std::string FamilyXml(const TableSchema& schema, size_t id) {
  const FamilySchema& family = schema.families[id - 1];
  std::string xml = fmt::format("    <ColumnFamily id=\"{}\">\n", id);
  xml += Element(3, "Generation", std::to_string(family.added_in));
  xml += Element(3, "Name", family.name);
  xml += OptionElements(3, OptionsInForce(schema, family));
  if (family.value_index) xml += Element(3, "Index", "true");
  if (family.qualifier_index) xml += Element(3, "QualifierIndex", "true");
  xml += Element(3, "deleted", family.dropped ? "true" : "false");
  return xml + "    </ColumnFamily>\n";
}

}  // namespace

std::string SchemaXml(const TableSchema& schema, bool complete) {
  std::string xml = fmt::format("<Schema generation=\"{}\">\n", schema.generation);
  if (complete) xml += OptionElements(1, GivenOptions(schema.options));
  for (uint32_t index = 0; index < schema.groups.size(); ++index) {
    const AccessGroup& group = schema.groups[index];
    xml += fmt::format("  <AccessGroup name=\"{}\">\n", Escaped(group.name));
    if (complete) xml += OptionElements(2, GivenOptions(group.options));
    for (size_t id = 1; id <= schema.families.size(); ++id) {
      if (schema.families[id - 1].group == index) xml += FamilyXml(schema, id);
    }
    xml += "  </AccessGroup>\n";
  }
  return xml + "</Schema>\n";
}

}  // namespace colonnade::hql
