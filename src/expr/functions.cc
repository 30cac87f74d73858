#include "expr/functions.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "expr/aggregates.h"
#include "expr/call_context.h"
#include "expr/function_table.h"
#include "types/cast.h"

namespace colonnade {
namespace {

// Hive has these, so they are refused as unsupported and not as unknown.
constexpr std::string_view kNotSupportedYet =
    "aes_decrypt aes_encrypt array array_contains array_distinct array_except array_intersect "
    "array_join array_max array_min array_remove array_slice array_union assert_true collect_list "
    "collect_set crc32 cume_dist current_catalog current_user decode dense_rank encode explode "
    "first_value get_json_object grouping hash histogram_numeric inline interval_day_time "
    "interval_year_month json_read json_tuple lag last_value lead map map_keys map_values mask "
    "mask_first_n mask_hash mask_last_n mask_show_first_n mask_show_last_n md5 named_struct ntile "
    "parse_url parse_url_tuple percent_rank percentile percentile_approx percentile_cont "
    "percentile_disc posexplode printf rank regr_avgx regr_avgy regr_count regr_intercept regr_r2 "
    "regr_slope regr_sxx regr_sxy regr_syy row_number sha sha1 sha2 size sort_array sort_array_by "
    "soundex split stack str_to_map struct uuid version width_bucket xpath xpath_boolean "
    "xpath_double xpath_float xpath_int xpath_long xpath_number xpath_short xpath_string";

const std::unordered_map<std::string_view, const Function*>& FunctionsByName() {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const Function*> map;
    for (const auto subject : {ArithmeticFunctions(), ComparisonFunctions(), ConditionFunctions(),
                               DateFunctions(), EncodingFunctions(), MathsFunctions(),
                               PatternFunctions(), RoundingFunctions(), StringFunctions()}) {
      for (const Function& function : subject) {
        for (const std::string_view name : SplitNames(function.names)) map[name] = &function;
      }
    }
    return map;
  }();
  return by_name;
}

[[noreturn]] void RefuseName(std::string_view name) {
  if (std::ranges::binary_search(SplitNames(kNotSupportedYet), name)) {
    Fail(ErrorCode::kUnsupported, "The function `{}` is not supported yet", name);
  }
  if (IsAggregateFunction(name)) {
    Fail(ErrorCode::kInvalid, "The aggregate `{}` cannot be used here", name);
  }
  Fail(ErrorCode::kNotFound, "Unknown function `{}`. SHOW FUNCTIONS lists them all", name);
}

}  // namespace

ExprPtr MakeCall(std::string_view name, std::vector<ExprPtr> args) {
  const auto found = FunctionsByName().find(name);
  if (found == FunctionsByName().end()) RefuseName(name);
  const Function& function = *found->second;
  CheckArgumentCount(name, args.size(), function.min_args, function.max_args);
  Call call{function.names.substr(0, function.names.find(' ')), std::move(args)};
  return function.bind(call);
}

std::span<const FunctionSummary> ListFunctions() {
  static const auto summaries = [] {
    std::vector<FunctionSummary> list = AggregateSummaries();
    for (const auto& [name, function] : FunctionsByName()) {
      list.push_back({.name = name,
                      .names = function->names,
                      .signature = name,
                      .description = function->description});
    }
    std::ranges::sort(list, {}, &FunctionSummary::name);
    return list;
  }();
  return summaries;
}

std::vector<std::string> DescribeFunction(std::string_view name, bool extended) {
  constexpr std::string_view kKindNames[] = {"scalar", "aggregate", "window", "table"};
  const auto found = std::ranges::find(ListFunctions(), name, &FunctionSummary::name);
  if (found == ListFunctions().end()) RefuseName(name);
  std::vector<std::string> lines = {fmt::format("{} - {}", found->signature, found->description)};
  if (!extended) return lines;
  std::vector<std::string_view> synonyms = SplitNames(found->names);
  std::erase(synonyms, name);
  if (!synonyms.empty()) lines.push_back(fmt::format("Synonyms: {}", fmt::join(synonyms, ", ")));
  lines.push_back(fmt::format("Kind: {}", kKindNames[static_cast<size_t>(found->kind)]));
  lines.push_back(fmt::format("Group: {}", found->group));
  return lines;
}

ExprPtr MakeCast(ExprPtr expr, const Type& type) {
  if (expr->type == type) return expr;
  if (!CanCast(expr->type, type)) {
    Fail(ErrorCode::kInvalid, "Cannot cast {} to {}", expr->type.ToString(), type.ToString());
  }
  if (!type.Contains(TypeId::kTimestampLocal) && !expr->type.Contains(TypeId::kTimestampLocal)) {
    return Call{"cast", {std::move(expr)}}.Finish(
        type,
        [type](std::span<const Vector> args, size_t /*rows*/) { return Cast(args[0], type); });
  }
  const TimeZone& zone = *CallScope::Current().zone;
  const Type from = ShownIn(zone, expr->type);
  const Type to = ShownIn(zone, type);
  return Call{"cast", {std::move(expr)}}.Finish(
      to, [from, to](std::span<const Vector> args, size_t /*rows*/) {
        return Cast(args[0].As(from), to);
      });
}

ExprPtr MakeConjunction(std::vector<ExprPtr> terms) {
  if (terms.empty()) return nullptr;
  return terms.size() == 1 ? terms.front() : MakeCall("and", std::move(terms));
}

}  // namespace colonnade
