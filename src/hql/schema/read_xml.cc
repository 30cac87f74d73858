#include <algorithm>
#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <set>
#include <sstream>
#include <vector>

#include "absl/strings/numbers.h"
#include "hql/parse/fault.h"
#include "hql/schema/schema_editor.h"
#include "hql/schema/schema_xml.h"
#include "hql/schema/stored_options.h"
#include "sql/parse/names.h"

namespace colonnade::hql {
namespace {

namespace xml = boost::property_tree::xml_parser;
using Node = boost::property_tree::ptree;

constexpr std::string_view kAttributes = "<xmlattr>";

struct XmlFamily {
  uint64_t id = 0;  // 0 if it has none.
  uint32_t group = 0;
  Definitions::Family definition;
  bool value_index = false;
  bool qualifier_index = false;
  bool deleted = false;
};

Node ParseXml(const std::string& text) {
  // Bounds the parser's recursion. A table with every family and option has under 10,000.
  constexpr ptrdiff_t kMaxTags = 12'000;
  if (std::ranges::count(text, '<') > kMaxTags) {
    Refuse(Fault::kBadSchema, "The schema has more than {} tags", kMaxTags);
  }
  std::istringstream stream(text);
  Node document;
  try {
    xml::read_xml(stream, document, xml::no_comments);
  } catch (const xml::xml_parser_error& error) {
    Refuse(Fault::kBadSchema, "line {} of the schema: {}", error.line(), error.message());
  }
  if (document.size() != 1 || document.front().first != "Schema") {
    Refuse(Fault::kBadSchema, "The file must hold one <Schema>, as DESCRIBE TABLE prints it");
  }
  return document.front().second;
}

[[noreturn]] void RefuseValue(std::string_view name, std::string_view text) {
  Refuse(Fault::kBadSchema, "The schema's {} cannot be '{}'", name, text);
}

uint64_t NumberAttribute(const Node& node, const std::string& name) {
  const std::string text = node.get(fmt::format("{}.{}", kAttributes, name), "0");
  uint64_t number = 0;
  if (!absl::SimpleAtoi(text, &number)) RefuseValue(name, text);
  return number;
}

bool ReadFlag(std::string_view name, const Node& node) {
  bool flag = false;
  if (!absl::SimpleAtob(node.data(), &flag)) RefuseValue(name, node.data());
  return flag;
}

std::string ReadValue(const OptionSpec& spec, const std::string& text) {
  const std::string written = spec.form == OptionSpec::Form::kText ? '"' + text + '"' : text;
  try {
    Scanner in(written, {});
    std::string value = ParseOptionValue(in, spec);
    if (in.AtEnd()) return value;
  } catch (const HqlError&) {
    RefuseValue(spec.xml_name, text);
  }
  RefuseValue(spec.xml_name, text);
}

// Hypertable's later releases gather options in elements of their own.
void ReadOption(std::string_view name, const Node& node, Level level, Options& options) {
  if (name == kAttributes) return;
  if (name == "Options" || name == "AccessGroupDefaults" || name == "ColumnFamilyDefaults") {
    for (const auto& [inner, child] : node) ReadOption(inner, child, level, options);
    return;
  }
  const auto* spec = std::ranges::find_if(kOptionSpecs, [&](const OptionSpec& candidate) {
    return SameName(candidate.xml_name, name) && candidate.level <= level;
  });
  if (spec == kOptionSpecs.end()) Refuse(Fault::kBadSchema, "The schema has a stray <{}>", name);
  options[spec->option] = ReadValue(*spec, node.data());
}

XmlFamily ReadFamily(const Node& node, uint32_t group) {
  XmlFamily family;
  family.id = NumberAttribute(node, "id");
  family.group = group;
  for (const auto& [name, child] : node) {
    if (name == "Name") {
      family.definition.name = child.data();
    } else if (name == "Index") {
      family.value_index = ReadFlag(name, child);
    } else if (name == "QualifierIndex") {
      family.qualifier_index = ReadFlag(name, child);
    } else if (SameName(name, "deleted")) {
      family.deleted = ReadFlag(name, child);
    } else if (name != "Generation" && name != "AccessGroup") {
      ReadOption(name, child, Level::kFamily, family.definition.options);
    }
  }
  return family;
}

// Stores the options of the table and its groups as it goes.
std::vector<XmlFamily> ReadGroups(const Node& root, TableSchema& schema) {
  std::vector<XmlFamily> families;
  Options table_options;
  for (const auto& [name, node] : root) {
    if (name != "AccessGroup") {
      if (name != "Generation") ReadOption(name, node, Level::kTable, table_options);
      continue;
    }
    const uint32_t group =
        SchemaEditor(schema).GroupIndex(node.get(fmt::format("{}.name", kAttributes), "default"));
    Options options;
    for (const auto& [inner, child] : node) {
      if (inner == "ColumnFamily") {
        families.push_back(ReadFamily(child, group));
      } else if (inner != "Generation") {
        ReadOption(inner, child, Level::kGroup, options);
      }
    }
    StoreOptions(options, schema.groups[group].options);
  }
  StoreOptions(table_options, schema.options);
  return families;
}

// Returns the family's id.
uint64_t ApplyFamily(const XmlFamily& wanted, size_t old_families, TableSchema& schema) {
  SchemaEditor editor(schema);
  const std::string& name = wanted.definition.name;
  uint64_t id = wanted.id != 0 ? wanted.id : FindFamily(schema, name);
  if (id == 0 || id > old_families) {
    editor.AddFamily(wanted.definition, wanted.group);
    id = schema.families.size();
  }
  FamilySchema& family = schema.families[id - 1];
  if (wanted.deleted) {
    SchemaEditor::Drop(family);
    return id;
  }
  if (family.dropped || family.group != wanted.group) {
    Refuse(Fault::kBadSchema, "Column family '{}' has the id of one that {}", name,
           family.dropped ? "was dropped" : "is in another access group");
  }
  if (family.name != name) editor.Rename(family, name);
  editor.SetOptions(family, wanted.definition.options);
  SchemaEditor::SetIndex(family, IndexKind::kValue, wanted.value_index);
  SchemaEditor::SetIndex(family, IndexKind::kQualifier, wanted.qualifier_index);
  return id;
}

}  // namespace

void ApplySchemaXml(const std::string& xml, TableSchema& schema) {
  const Node root = ParseXml(xml);
  const size_t old_families = schema.families.size();
  const uint64_t generation = NumberAttribute(root, "generation");
  if (old_families > 0 && generation != 0 && generation != schema.generation) {
    Refuse(Fault::kBadSchema,
           "The file is of generation {} and the table of {}. Describe the table again", generation,
           schema.generation);
  }
  std::vector<XmlFamily> families = ReadGroups(root, schema);
  // Those without an id wrap round to the end.
  std::ranges::stable_sort(families, {}, [](const XmlFamily& family) { return family.id - 1; });
  std::set<uint64_t> seen;
  for (const XmlFamily& family : families) {
    if (!seen.insert(ApplyFamily(family, old_families, schema)).second) {
      Refuse(Fault::kBadSchema, "Column family '{}' multiply defined", family.definition.name);
    }
  }
  for (size_t id = 1; id <= old_families; ++id) {
    if (const FamilySchema& family = schema.families[id - 1];
        !family.dropped && !seen.contains(id)) {
      Refuse(Fault::kBadSchema,
             "The file lacks column family '{}'. To drop it, set its <deleted> to true",
             family.name);
    }
  }
}

}  // namespace colonnade::hql
