#include <string>
#include <utility>

#include "base/error.h"
#include "expr/aggregate/declarations.h"
#include "types/nested.h"

namespace colonnade {
namespace {

using enum TypeId;
using TableColumns = std::vector<TableColumn>;

// The array 0, 1, ..., as long as `array`.
ExprPtr PositionsIn(ExprPtr array) {
  return Call{"positions", {std::move(array)}}.Map(Type::Array(kInt), [](std::string_view rest) {
    std::string positions;
    for (int64_t i = 0; !rest.empty(); ++i, TakeItem(rest)) AppendIntegerItem(positions, i);
    return positions;
  });
}

TableColumns ElementsOf(const TableCall& call, TableColumns arrays) {
  std::vector<ExprPtr> values;
  for (const TableColumn& array : arrays) values.push_back(array.value);
  values = (*call.unnest)(std::move(values));
  for (size_t i = 0; i < arrays.size(); ++i) arrays[i].value = values[i];
  return arrays;
}

TableColumns BindExplode(TableCall& call) {
  const bool numbered = call.name == "posexplode";
  TableColumns arrays;
  if (call.type(0).id == kArray) {
    arrays = {{numbered ? "val" : "col", call.args[0]}};
  } else if (call.type(0).id == kMap) {
    arrays = {{"key", MakeCall("map_keys", call.args)},
              {numbered ? "val" : "value", MakeCall("map_values", call.args)}};
  } else {
    call.Reject(0, "an array or a map");
  }
  if (numbered) arrays.insert(arrays.begin(), {"pos", PositionsIn(arrays.front().value)});
  return ElementsOf(call, std::move(arrays));
}

TableColumns BindInline(TableCall& call) {
  if (call.type(0).id != kArray || call.type(0).fields->front().type.id != kStruct)
    call.Reject(0, "an array of structs");
  const ExprPtr element = (*call.unnest)(call.args).front();
  TableColumns columns;
  for (const Field& field : *element->type.fields) {
    columns.push_back(
        {field.name, MakeCall("field_of", {element, MakeConstant(field.name, kString)})});
  }
  return columns;
}

TableColumns BindStack(TableCall& call) {
  constexpr size_t kMaxRows = 100'000;
  const auto rows = static_cast<size_t>(ConstantCount(call, 0, 1));
  if (rows > kMaxRows) Fail(ErrorCode::kLimit, "`stack` makes at most {} rows", kMaxRows);
  const size_t width = (call.args.size() - 1 + rows - 1) / rows;
  call.args.resize(1 + rows * width, MakeNull(kVoid));
  TableColumns arrays;
  for (size_t column = 0; column < width; ++column) {
    std::vector<size_t> places;
    for (size_t row = 0; row < rows; ++row) places.push_back(1 + row * width + column);
    call.Unify(places);
    std::vector<ExprPtr> values;
    for (const size_t place : places) values.push_back(call.args[place]);
    arrays.push_back({fmt::format("col{}", column), MakeCall("array", std::move(values))});
  }
  return ElementsOf(call, std::move(arrays));
}

// One row, with a column for each argument after the first.
TableColumns TupleOf(TableCall& call,
                     ExprPtr (*extract)(const ExprPtr& text, const ExprPtr& part)) {
  call.CoerceAll(kString);
  TableColumns columns;
  for (const ExprPtr& part : std::span(call.args).subspan(1)) {
    columns.push_back({fmt::format("c{}", columns.size()), extract(call.args[0], part)});
  }
  return columns;
}

ExprPtr JsonMember(const ExprPtr& json, const ExprPtr& key) {
  return MakeCall("json_member", {json, key});
}

ExprPtr UrlPart(const ExprPtr& url, const ExprPtr& part) {
  constexpr std::string_view kQueryKey = "QUERY:";
  if (!IsConstant(part))
    Fail(ErrorCode::kInvalid, "`parse_url_tuple` takes constant names of parts");
  const auto* name = std::get_if<std::string>(&part->constant);
  if (name == nullptr || !name->starts_with(kQueryKey)) return MakeCall("parse_url", {url, part});
  return MakeCall("parse_url", {url, MakeConstant("QUERY", kString),
                                MakeConstant(name->substr(kQueryKey.size()), kString)});
}

constexpr TableDeclaration kTableFunctions[] = {
    {"explode", "explode(array or map)", "A row for each element (col) or entry (key, value)", 1, 1,
     BindExplode},
    {"posexplode", "posexplode(array or map)",
     "A row for each element (pos, val) or entry (pos, key, val), numbered from 0", 1, 1,
     BindExplode},
    {"inline", "inline(array of structs)", "A row for each struct, with a column for each field", 1,
     1, BindInline},
    {"stack", "stack(n, value, ...)", "The values dealt into n rows", 2, kAnyNumber, BindStack},
    {"json_tuple", "json_tuple(json, key, ...)", "One row of the members of a JSON object", 2,
     kAnyNumber, [](TableCall& call) { return TupleOf(call, JsonMember); }},
    {"parse_url_tuple", "parse_url_tuple(url, part, ...)",
     "One row of parts of a URL, as parse_url names them, or QUERY:key", 2, kAnyNumber,
     [](TableCall& call) { return TupleOf(call, UrlPart); }},
};

}  // namespace

std::span<const TableDeclaration> TableFunctions() { return kTableFunctions; }

}  // namespace colonnade
