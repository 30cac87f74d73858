#include "hql/schema/schema_editor.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "hql/parse/fault.h"
#include "hql/schema/stored_options.h"

namespace colonnade::hql {
namespace {

bool& IndexFlag(FamilySchema& family, IndexKind kind) {
  return kind == IndexKind::kValue ? family.value_index : family.qualifier_index;
}

std::string_view IndexName(IndexKind kind) {
  return kind == IndexKind::kValue ? "INDEX" : "QUALIFIER INDEX";
}

Options FamilyDefaults(Options options) {
  std::erase_if(options,
                [](const auto& option) { return SpecOf(option.first).level != Level::kFamily; });
  return options;
}

[[noreturn]] void RefuseMove(std::string_view family) {
  Refuse(Fault::kBadSchema, "Column family '{}' cannot move to another access group", family);
}

}  // namespace

TableSchema EmptySchema(const Options& options) {
  TableSchema schema;
  schema.time_unit = TimeUnit::kNanoseconds;
  schema.groups.clear();
  StoreOptions(options, schema.options);
  return schema;
}

std::vector<std::string> SchemaEditor::Add(const Definitions& definitions) {
  std::set<uint32_t> defined;
  std::map<std::string, uint32_t> group_of;
  for (const Definitions::Group& group : definitions.groups) {
    const uint32_t index = GroupIndex(group.name);
    if (!defined.insert(index).second) {
      Refuse(Fault::kBadSchema, "Access group '{}' multiply defined", group.name);
    }
    Options options = group.options;
    options.merge(GivenOptions(schema_.groups[index].options));
    StoreOptions(options, schema_.groups[index].options);
    for (const std::string& family : group.families) {
      if (!group_of.emplace(family, index).second) {
        Refuse(Fault::kBadSchema, "Column family '{}' can be in one access group only", family);
      }
    }
  }
  for (const Definitions::Family& family : definitions.families) {
    const auto listed = group_of.find(family.name);
    AddFamily(family, listed != group_of.end() ? listed->second : GroupIndex("default"));
  }
  AddIndexes(definitions.indexes);

  std::vector<std::string> undeclared;
  for (const auto& [name, group] : group_of) {
    if (FindFamily(schema_, name) == 0) {
      undeclared.push_back(name);
    } else if (Live(name).group != group) {
      RefuseMove(name);
    }
  }
  return undeclared;
}

void SchemaEditor::Alter(const std::vector<AlterTable::Step>& steps) {
  // A new `default` comes after every group that the statement names.
  for (const AlterTable::Step& step : steps) {
    if (step.kind != AlterTable::Step::Kind::kAdd) continue;
    for (const Definitions::Group& group : step.definitions.groups) GroupIndex(group.name);
  }
  for (const AlterTable::Step& step : steps) Apply(step);
}

void SchemaEditor::Apply(const AlterTable::Step& step) {
  using Kind = AlterTable::Step::Kind;
  switch (step.kind) {
    case Kind::kAdd:
      for (const std::string& undeclared : Add(step.definitions)) Live(undeclared);
      break;
    case Kind::kModify:
      Modify(step.definitions);
      break;
    case Kind::kDrop:
      for (const std::string& name : step.families) Drop(Live(name));
      break;
    case Kind::kDropIndexes:
      for (const std::string& name : step.families) {
        if (!std::exchange(IndexFlag(Live(name), step.index), false)) {
          Refuse(Fault::kBadCommand, "Column family '{}' has no {}", name, IndexName(step.index));
        }
      }
      break;
    case Kind::kRename:
      Rename(Live(step.families[0]), step.families[1]);
      break;
  }
}

uint32_t SchemaEditor::GroupIndex(const std::string& name) {
  constexpr size_t kMaxGroups = 255;
  auto& groups = schema_.groups;
  const auto index =
      static_cast<uint32_t>(std::ranges::find(groups, name, &AccessGroup::name) - groups.begin());
  if (index == kMaxGroups) Refuse(Fault::kBadSchema, "A table can have {} access groups", index);
  if (index == groups.size()) groups.emplace_back().name = name;
  return index;
}

void SchemaEditor::AddFamily(const Definitions::Family& definition, uint32_t group) {
  RequireUnused(definition.name);
  FamilySchema& family = schema_.families.emplace_back();
  family.name = definition.name;
  family.group = group;
  StoreOptions(definition.options, family.options);
  DeriveFields(family);
  // Stops a very long list early.
  ValidateSchema(schema_);
}

void SchemaEditor::SetOptions(FamilySchema& family, Options options) {
  if (family.counter) options.emplace(Option::kCounter, "true");
  if (family.oldest_first) options.emplace(Option::kTimeOrder, "desc");
  const Options old = GivenOptions(family.options);
  for (const Option fixed : {Option::kTimeOrder, Option::kCounter}) {
    if (old.contains(fixed)) options.emplace(fixed, old.at(fixed));
  }
  const FamilySchema before = family;
  StoreOptions(options, family.options);
  DeriveFields(family);
  if (family.counter != before.counter || family.oldest_first != before.oldest_first) {
    Refuse(Fault::kBadCommand, "The {} of column family '{}' cannot change",
           family.counter != before.counter ? "COUNTER option" : "TIME_ORDER", family.name);
  }
}

void SchemaEditor::Rename(FamilySchema& family, const std::string& name) {
  RequireUnused(name);
  family.name = name;
}

void SchemaEditor::SetIndex(FamilySchema& family, IndexKind kind, bool on) {
  if (on && family.counter) {
    Refuse(Fault::kBadCommand, "Column family '{}' is a COUNTER, so it can have no {}", family.name,
           IndexName(kind));
  }
  IndexFlag(family, kind) = on;
}

void SchemaEditor::Drop(FamilySchema& family) {
  family.dropped = true;
  family.value_index = false;
  family.qualifier_index = false;
}

void SchemaEditor::Modify(const Definitions& definitions) {
  for (const Definitions::Group& group : definitions.groups) ModifyGroup(group);
  for (const Definitions::Family& family : definitions.families) {
    SetOptions(Live(family.name), family.options);
  }
  AddIndexes(definitions.indexes);
}

void SchemaEditor::ModifyGroup(const Definitions::Group& definition) {
  if (std::ranges::count(schema_.groups, definition.name, &AccessGroup::name) == 0) {
    Refuse(Fault::kBadCommand, "There is no access group '{}'", definition.name);
  }
  const uint32_t index = GroupIndex(definition.name);
  std::set<std::string> listed(definition.families.begin(), definition.families.end());
  const Options old_defaults = FamilyDefaults(GivenOptions(schema_.groups[index].options));
  StoreOptions(definition.options, schema_.groups[index].options);
  for (FamilySchema& family : schema_.families) {
    if (family.group != index) continue;
    const bool is_listed = listed.erase(family.name) > 0;
    if (family.dropped) continue;
    if (!is_listed && !definition.families.empty()) RefuseMove(family.name);
    if (FamilyDefaults(definition.options) != old_defaults) {
      SetOptions(family, GivenOptions(family.options));
    }
  }
  if (!listed.empty()) RefuseMove(Live(*listed.begin()).name);
}

void SchemaEditor::AddIndexes(const std::vector<Definitions::Index>& indexes) {
  for (const auto& [name, kind] : indexes) {
    FamilySchema& family = Live(name);
    if (IndexFlag(family, kind)) {
      Refuse(Fault::kBadCommand, "{} of column family '{}' multiply defined", IndexName(kind),
             name);
    }
    SetIndex(family, kind, true);
  }
}

void SchemaEditor::DeriveFields(FamilySchema& family) const {
  family.max_versions = 0;
  family.ttl_seconds = 0;
  for (const auto& [option, value] : InheritedOptions(schema_, family)) {
    if (option == Option::kMaxVersions) family.max_versions = std::stoul(value);
    if (option == Option::kTtl) family.ttl_seconds = std::stoll(value);
    if (option == Option::kTimeOrder) family.oldest_first = value == "desc";
    if (option == Option::kCounter) family.counter = value == "true";
  }
  if (!family.counter) return;
  if (family.max_versions != 0 || family.oldest_first) {
    Refuse(Fault::kBadCommand,
           "Column family '{}' is a COUNTER, so it can have no MAX_VERSIONS or TIME_ORDER DESC",
           family.name);
  }
  family.max_versions = 1;
}

void SchemaEditor::RequireUnused(const std::string& name) const {
  if (std::ranges::count(schema_.families, name, &FamilySchema::name) > 0) {
    Refuse(Fault::kBadSchema, "Column family '{}' multiply defined", name);
  }
}

FamilySchema& SchemaEditor::Live(const std::string& name) {
  return schema_.families[RequireFamily(schema_, name) - 1];
}

}  // namespace colonnade::hql
