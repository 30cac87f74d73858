// Making nested values, and taking their parts.

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "expr/function_table.h"
#include "expr/nested/fields.h"
#include "types/nested.h"

namespace colonnade {
namespace {

using enum TypeId;

// Makes a value of each row's arguments, from `first` on and `step` apart.
ExprPtr BindItems(Call& call, const Type& type, size_t first = 0, size_t step = 1) {
  return call.Finish(type, [type, first, step](std::span<const Vector> args, size_t rows) {
    Vector result(type, rows);
    WriteRows(result, [&](std::string& out, size_t row) {
      for (size_t i = first; i < args.size(); i += step) {
        AppendItem(out, args[i], row);
        CheckBatchSize(out.size());
      }
      if (type.id == kMap) SortMapEntries(out);
      return true;
    });
    return result;
  });
}

// The common type of the arguments from `first` on and `step` apart. Bare NULLs count as strings.
Type UnifyEvery(Call& call, size_t first, size_t step) {
  std::vector<size_t> indexes;
  for (size_t i = first; i < call.args.size(); i += step) indexes.push_back(i);
  const Type type = call.Unify(indexes);
  return type.id == kVoid ? kString : type;
}

void RequirePairs(const Call& call) {
  if (call.args.size() % 2 == 0) return;
  Fail(ErrorCode::kInvalid, "`{}` takes an even number of arguments, not {}", call.name,
       call.args.size());
}

ExprPtr BindMapOf(Call& call) {
  RequirePairs(call);
  const Type key = UnifyEvery(call, 0, 2);
  return BindItems(call, Type::Map(key, UnifyEvery(call, 1, 2)));
}

ExprPtr BindStructOf(Call& call) {
  std::vector<Field> fields;
  for (const ExprPtr& arg : call.args)
    fields.push_back({fmt::format("col{}", fields.size() + 1), arg->type});
  return BindItems(call, Type::Nested(kStruct, std::move(fields)));
}

ExprPtr BindNamedStruct(Call& call) {
  RequirePairs(call);
  std::vector<Field> fields;
  for (size_t i = 0; i < call.args.size(); i += 2) {
    const auto* name = std::get_if<std::string>(&call.Constant(i));
    if (name == nullptr || name->empty() || !call.type(i).is_text())
      call.Reject(i, "a field's name");
    fields.push_back({absl::AsciiStrToLower(*name), call.type(i + 1)});
  }
  return BindItems(call, Type::Nested(kStruct, std::move(fields)), 1, 2);
}

ExprPtr BindUnionOf(Call& call) {
  call.Coerce(0, kBigInt);
  std::vector<Field> fields;
  for (const ExprPtr& arg : std::span(call.args).subspan(1)) fields.push_back({"", arg->type});
  const Type type = Type::Nested(kUnion, std::move(fields));
  return call.Finish(type, [type](std::span<const Vector> args, size_t rows) {
    Vector result(type, rows);
    result.AddNulls(args[0]);
    WriteRows(result, [args](std::string& out, size_t row) {
      const auto tag = static_cast<uint64_t>(args[0].values<int64_t>()[row]);
      if (tag >= args.size() - 1) return false;
      AppendIntegerItem(out, tag);
      AppendItem(out, args[tag + 1], row);
      return true;
    });
    return result;
  });
}

Type StructOfAlternatives(const Type& type) {
  std::vector<Field> fields = *type.fields;
  for (size_t i = 0; i < fields.size(); ++i) fields[i].name = fmt::format("tag_{}", i);
  return Type::Nested(kStruct, std::move(fields));
}

Type TypeWithoutUnions(const Type& type) {
  if (!type.Contains(kUnion)) return type;
  Type result = type.id == kUnion ? StructOfAlternatives(type) : type;
  std::vector<Field> fields = *result.fields;
  for (Field& field : fields) field.type = TypeWithoutUnions(field.type);
  return Type::Nested(result.id, std::move(fields));
}

Vector WithoutUnions(const Vector& values, const Type& type) {
  if (values.type() == type) return values;
  Unnested parts = Unnest(values);
  for (size_t i = 0; i < parts.children.size(); ++i) {
    parts.children[i] = WithoutUnions(parts.children[i], type.field(i));
  }
  return Nest(type, parts, values.size(), values.nulls());
}

ExprPtr BindExtractUnion(Call& call) {
  if (!call.type(0).Contains(kUnion)) call.Reject(0, "a uniontype");
  if (call.args.size() == 1) {
    const Type type = TypeWithoutUnions(call.type(0));
    return call.Finish(type, [type](std::span<const Vector> args, size_t) {
      return WithoutUnions(args[0], type);
    });
  }
  if (call.type(0).id != kUnion) call.Reject(0, "a uniontype");
  call.Coerce(1, kBigInt);
  const auto* given = std::get_if<int64_t>(&call.Constant(1));
  const auto tag = static_cast<size_t>(given != nullptr ? *given : -1);
  if (tag >= call.type(0).fields->size()) call.Reject(1, "the number of an alternative, from 0");
  return call.Finish(Type(call.type(0).field(tag)), [tag](std::span<const Vector> args, size_t) {
    return Unnest(args[0]).children[tag];
  });
}

ExprPtr BindSubscript(Call& call) {
  const Type type = call.type(0);
  if (type.id == kVoid) return MakeNull(kVoid);
  if (type.id != kArray && type.id != kMap) {
    Fail(ErrorCode::kInvalid, "Only an array or a map takes [...], but this has type {}",
         type.ToString());
  }
  if (type.id == kArray) {
    if (!call.type(1).is_integer()) call.args[1] = MakeCast(call.args[1], kInt);
    return BindPick(call, type.field(0), [](Text array, std::span<const Vector> args, size_t row) {
      return NthItem(array, args[1].values<int64_t>()[row]);
    });
  }
  // A cast could cut a key that the map lacks down to one that it has.
  const Type& key = type.field(0);
  const bool same_items =
      key.is_integer() ? call.type(1).is_integer() : key.id == kVarchar && call.type(1).is_text();
  if (!same_items) call.args[1] = MakeCast(call.args[1], key);
  return BindPick(call, type.field(1), [](Text map, std::span<const Vector> args, size_t row) {
    const Item wanted = ItemAt(args[1], row);
    while (!map.empty()) {
      const bool found = TakeItem(map) == wanted;
      const Item value = TakeItem(map);
      if (found) return value;
    }
    return kNullItem;
  });
}

// field_of(x, name) is `x.name`.
ExprPtr BindFieldOf(Call& call) {
  const std::string* name = call.BindText();
  if (name == nullptr) call.Reject(1, "a field's name");
  const bool in_array = call.type(0).id == kArray;
  const Type record = in_array ? call.type(0).field(0) : call.type(0);
  const size_t index = RequireField(record, *name);
  if (!in_array) {
    return BindPick(
        call, record.field(index),
        [index](Text fields, std::span<const Vector>, size_t) { return NthItem(fields, index); });
  }
  return call.Write(Type::Array(record.field(index)), {}, [index](std::string& out, Text array) {
    while (!array.empty()) out += FieldOfItem(TakeItem(array), index);
  });
}

ExprPtr BindSize(Call& call) {
  const TypeId id = call.type(0).id;
  if (id == kVoid) return MakeConstant(int64_t{-1}, kInt);
  if (id != kArray && id != kMap) call.Reject(0, "an array or a map");
  return call.Finish(kInt, [id](std::span<const Vector> args, size_t rows) {
    Vector result(kInt, rows);
    for (size_t row = 0; row < rows; ++row) {
      int64_t items = 0;
      for (Text rest = args[0].IsNull(row) ? "" : args[0].values<Text>()[row]; !rest.empty();
           ++items) {
        TakeItem(rest);
      }
      result.mutable_values<int64_t>()[row] = args[0].IsNull(row) ? -1
                                              : id == kMap        ? items / 2
                                                                  : items;
    }
    return result;
  });
}

template <size_t kSide>
ExprPtr BindMapSide(Call& call) {
  if (call.type(0).id != kMap) call.Reject(0, "a map");
  const Type type = Type::Array(call.type(0).field(kSide));
  // In Hive, a NULL map has no entries.
  return call.Finish(type, [type](std::span<const Vector> args, size_t rows) {
    Vector result(type, rows);
    WriteRows(result, [args](std::string& out, size_t row) {
      for (Text rest = args[0].IsNull(row) ? "" : args[0].values<Text>()[row]; !rest.empty();) {
        const std::array entry = {TakeItem(rest), TakeItem(rest)};
        out += entry[kSide];
      }
      return true;
    });
    return result;
  });
}

constexpr Function kNestedFunctions[] = {
    {"array", 0, kAnyNumber, "array(a, ...)", "An array of the arguments, in their common type",
     [](Call& c) { return BindItems(c, Type::Array(UnifyEvery(c, 0, 1))); }},
    {"map", 0, kAnyNumber, "map(key, value, ...)", "A map. Of equal keys the last is kept",
     BindMapOf},
    {"struct", 1, kAnyNumber, "struct(a, ...)", "A struct whose fields are col1, col2 and so on",
     BindStructOf},
    {"named_struct", 2, kAnyNumber, "named_struct(name, value, ...)", "A struct with those fields",
     BindNamedStruct},
    {"create_union", 2, kAnyNumber, "create_union(n, a, ...)",
     "A uniontype that holds alternative n, from 0", BindUnionOf},
    {"extract_union", 1, 2, "extract_union(u[, n])",
     "Alternative n, or else a struct of them all: tag_0, tag_1 and so on", BindExtractUnion},
    {"index", 2, 2, "a[n], m[key]",
     "An array's element, from 0, or a map's value. NULL if there is none", BindSubscript},
    {"field_of", 2, 2, "", "", BindFieldOf},
    {"size", 1, 1, "size(x)", "The number of entries in an array or a map, or -1 for NULL",
     BindSize},
    {"map_keys", 1, 1, "map_keys(m)", "An array of a map's keys, ascending", BindMapSide<0>},
    {"map_values", 1, 1, "map_values(m)", "An array of a map's values, in the order of their keys",
     BindMapSide<1>},
};

}  // namespace

size_t RequireField(const Type& record, Text name) {
  if (record.id != kStruct) {
    Fail(ErrorCode::kInvalid, "A value of type {} has no field '{:.80}'", record.ToString(), name);
  }
  std::vector<Text> names;
  for (const Field& field : *record.fields) {
    if (absl::EqualsIgnoreCase(field.name, name)) return names.size();
    names.push_back(field.name);
  }
  Fail(ErrorCode::kInvalid, "There is no field '{:.80}'. The struct has {}", name,
       fmt::join(names, ", "));
}

std::span<const Function> NestedFunctions() { return kNestedFunctions; }

}  // namespace colonnade
