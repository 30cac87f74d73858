#include "hql/schema/stored_options.h"

#include <fmt/format.h>

namespace colonnade::hql {
namespace {

std::string KeyOf(const OptionSpec& spec) { return fmt::format("hql.{}", spec.keyword); }

void Inherit(const OptionMap& stored, Level level, Options& options) {
  for (const auto& [option, value] : GivenOptions(stored)) {
    if (SpecOf(option).level == level) options.emplace(option, value);
  }
}

}  // namespace

Options GivenOptions(const OptionMap& stored) {
  Options options;
  for (const OptionSpec& spec : kOptionSpecs) {
    if (const auto found = stored.find(KeyOf(spec)); found != stored.end()) {
      options[spec.option] = found->second;
    }
  }
  return options;
}

void StoreOptions(const Options& options, OptionMap& stored) {
  for (const OptionSpec& spec : kOptionSpecs) stored.erase(KeyOf(spec));
  for (const auto& [option, value] : options) stored[KeyOf(SpecOf(option))] = value;
}

Options InheritedOptions(const TableSchema& schema, const FamilySchema& family) {
  Options options = GivenOptions(family.options);
  Inherit(schema.groups[family.group].options, Level::kFamily, options);
  Inherit(schema.options, Level::kFamily, options);
  return options;
}

Options OptionsInForce(const TableSchema& schema, const FamilySchema& family) {
  Options options = InheritedOptions(schema, family);
  const auto show = [&](Option option, bool is_default, std::string value) {
    if (!is_default || options.contains(option)) options[option] = std::move(value);
  };
  const uint32_t versions = family.counter ? 0 : family.max_versions;
  show(Option::kMaxVersions, versions == 0, std::to_string(versions));
  show(Option::kTtl, family.ttl_seconds == 0, std::to_string(family.ttl_seconds));
  show(Option::kTimeOrder, !family.oldest_first, family.oldest_first ? "desc" : "asc");
  show(Option::kCounter, !family.counter, family.counter ? "true" : "false");
  return options;
}

Options OptionsInForce(const TableSchema& schema, const AccessGroup& group) {
  Options options = GivenOptions(group.options);
  Inherit(schema.options, Level::kGroup, options);
  return options;
}

}  // namespace colonnade::hql
