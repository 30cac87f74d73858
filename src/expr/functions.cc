#include "expr/functions.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "expr/call_context.h"
#include "expr/function_table.h"
#include "types/cast.h"

namespace colonnade {
namespace {

// Hive has these, so they are refused as unsupported and not as unknown.
constexpr std::string_view kNotSupported =
    "compute_stats context_ngrams current_groups datetime_legacy_hybrid_calendar deserialize "
    "in_file "
    "java_method ngrams reflect reflect2 sentences surrogate_key tumbling_window";

struct FunctionGroup {
  std::string_view title;
  std::span<const Function> (*functions)();
};

constexpr FunctionGroup kFunctionGroups[] = {
    {"Arithmetic", ArithmeticFunctions},    {"Collections", ArrayFunctions},
    {"Collections", NestedFunctions},       {"Comparisons", ComparisonFunctions},
    {"Conditions", ConditionFunctions},     {"Dates and times", DateFunctions},
    {"Dates and times", IntervalFunctions}, {"Dates and times", TimeTextFunctions},
    {"Digests and masks", DigestFunctions}, {"Digests and masks", HashFunctions},
    {"Digests and masks", MaskFunctions},   {"Encodings", EncodingFunctions},
    {"JSON, XML and URLs", JsonFunctions},  {"JSON, XML and URLs", UrlFunctions},
    {"JSON, XML and URLs", XmlFunctions},   {"Maths", MathsFunctions},
    {"Maths", RoundingFunctions},           {"Patterns", PatternFunctions},
    {"Session", SessionFunctions},          {"Strings", NumberFormatFunctions},
    {"Strings", PrintfFunctions},           {"Strings", SearchFunctions},
    {"Strings", StringFunctions},
};

const std::unordered_map<std::string_view, const Function*>& FunctionsByName() {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const Function*> map;
    for (const FunctionGroup& group : kFunctionGroups) {
      for (const Function& function : group.functions()) {
        for (const std::string_view name : SplitNames(function.names)) map[name] = &function;
      }
    }
    return map;
  }();
  return by_name;
}

[[noreturn]] void RefuseName(std::string_view name) {
  if (std::ranges::binary_search(SplitNames(kNotSupported), name)) {
    Fail(ErrorCode::kUnsupported, "The function `{}` is not supported", name);
  }
  if (std::ranges::binary_search(ListFunctions(), name, {}, &FunctionSummary::name)) {
    Fail(ErrorCode::kInvalid, "`{}` is not a scalar function, so it cannot be used here", name);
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
    for (const FunctionGroup& group : kFunctionGroups) {
      for (const Function& function : group.functions()) {
        if (function.signature.empty()) continue;
        AppendSummaries(list, {.names = function.names,
                               .signature = function.signature,
                               .description = function.description,
                               .group = group.title});
      }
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
