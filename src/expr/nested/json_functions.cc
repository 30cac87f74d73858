#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <simdjson.h>

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "expr/call_context.h"
#include "expr/function_table.h"
#include "expr/prepared.h"
#include "types/nested.h"
#include "types/number.h"
#include "types/text.h"
#include "types/type_parser.h"

namespace colonnade {
namespace {

using enum TypeId;
using JsonValue = simdjson::dom::element;

// Hive also reads control characters and any escape within strings, and ignores what follows the
// first value.
std::string StrictJson(Text text) {
  std::string strict;
  bool in_string = false;
  int64_t depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (in_string && c == '\\' && i + 1 < text.size()) {
      if (absl::StrContains("\"\\/bfnrtu", text[i + 1])) strict += {c, text[++i]};
    } else if (in_string && static_cast<uint8_t>(c) < ' ') {
      strict += fmt::format("\\u{:04x}", int{c});
    } else {
      strict += c;
      if (c == '"') in_string = !in_string;
      if (!in_string && (c == '{' || c == '[')) ++depth;
      if (!in_string && (c == '}' || c == ']') && --depth == 0) break;
    }
  }
  return strict;
}

// Reads the rows of one batch.
class JsonRows {
 public:
  JsonRows() { parser_.number_as_string(true); }

  // The value lasts until the next call.
  std::optional<JsonValue> Parse(Text text) {
    JsonValue root;
    if (text.empty()) return std::nullopt;
    if (parser_.parse(text.data(), text.size()).get(root) == simdjson::SUCCESS) return root;
    const std::string strict = StrictJson(text);
    const simdjson::error_code error = parser_.parse(strict.data(), strict.size()).get(root);
    if (error == simdjson::DEPTH_ERROR) {
      Fail(ErrorCode::kLimit, "JSON may nest at most {} levels", parser_.max_depth() - 1);
    }
    return error == simdjson::SUCCESS ? std::optional(root) : std::nullopt;
  }

 private:
  simdjson::dom::parser parser_;
};

// The last of that name, unless it is null.
std::optional<JsonValue> JsonMember(JsonValue object, Text name, bool ignore_case = false) {
  std::optional<JsonValue> found;
  if (!object.is_object()) return found;
  for (const auto [key, value] : simdjson::dom::object(object)) {
    if (ignore_case ? absl::EqualsIgnoreCase(key, name) : key == name) found = value;
  }
  return found && found->is_null() ? std::nullopt : found;
}

void AppendJson(std::string& out, JsonValue value);

template <typename Values>
void AppendJsonArray(std::string& out, const Values& values) {
  out += '[';
  for (const JsonValue element : values) {
    if (out.back() != '[') out += ',';
    AppendJson(out, element);
  }
  out += ']';
}

void AppendJson(std::string& out, JsonValue value) {
  if (value.is_array()) {
    AppendJsonArray(out, simdjson::dom::array(value));
  } else if (value.is_object()) {
    out += '{';
    for (const auto [key, member] : simdjson::dom::object(value)) {
      if (out.back() != '{') out += ',';
      AppendJsonString(out, key);
      out += ':';
      AppendJson(out, member);
    }
    out += '}';
  } else if (value.is_string()) {
    AppendJsonString(out, Text(value));
  } else if (value.type() == simdjson::dom::element_type::DOUBLE) {
    AppendFloating(out, double(value), kDouble);
  } else if (value.is_int64()) {
    out += fmt::format_int(int64_t(value)).c_str();
  } else {
    out += simdjson::minify(value);
  }
}

// A string loses its quotes. Fails for null.
bool AppendJsonAsText(std::string& out, JsonValue value) {
  if (value.is_string()) {
    out += Text(value);
  } else {
    AppendJson(out, value);
  }
  return !value.is_null();
}

// A path such as `$.a[0].b[*]`. One that Hive cannot read finds nothing.
class JsonPath {
 public:
  explicit JsonPath(Text path) {
    valid_ = absl::ConsumePrefix(&path, "$");
    if (path.empty()) return;
    valid_ = valid_ && (path.starts_with('[') || absl::ConsumePrefix(&path, "."));
    for (const Text part : absl::StrSplit(path, '.')) {
      Step& step = steps_.emplace_back();
      step.key.assign(part.begin(), std::ranges::find_if_not(part, [](char c) {
                        return absl::ascii_isalnum(c) || absl::ascii_isspace(c) || c == '_' ||
                               c == '-' || c == ':';
                      }));
      valid_ = valid_ && (!step.key.empty() || (steps_.size() == 1 && part.starts_with('[')));
      for (const Text piece : absl::StrSplit(part.substr(step.key.size()), '['))
        ReadIndex(piece, step);
    }
  }

  bool Append(std::string& out, JsonValue root) const {
    const bool wants_array = !steps_.empty() && steps_.front().key.empty();
    if (!valid_ || !(root.is_array() ? wants_array || steps_.empty() : root.is_object()))
      return false;
    thread_local Found found;
    found.values.assign(1, root);
    found.is_list = false;
    for (const Step& step : steps_) {
      if (!step.key.empty()) found.TakeMember(step.key);
      for (const size_t index : step.indexes) found.TakeElement(index);
      if (!step.indexes.empty()) found.is_list = found.values.size() > 1;
      if (found.values.empty()) return false;
    }
    if (!found.is_list) return AppendJsonAsText(out, found.values.front());
    AppendJsonArray(out, found.values);
    return true;
  }

 private:
  static constexpr size_t kEvery = SIZE_MAX;

  struct Step {
    std::string key;
    std::vector<size_t> indexes;
  };

  // One value, or those that a step gathered, which then count as an array.
  struct Found {
    void TakeMember(Text key) {
      if (!is_list && values.front().is_array()) {
        TakeElement(kEvery);
        is_list = true;
      }
      next.clear();
      for (const JsonValue value : values) {
        const std::optional<JsonValue> member = JsonMember(value, key);
        if (member && is_list && member->is_array()) {
          for (const JsonValue element : simdjson::dom::array(*member)) next.push_back(element);
        } else if (member) {
          next.push_back(*member);
        }
      }
      values.swap(next);
    }

    void TakeElement(size_t index) {
      next.clear();
      const auto pick = [&](const auto& elements) {
        size_t place = 0;
        for (const JsonValue element : elements) {
          if (place++ == index || index == kEvery) next.push_back(element);
        }
      };
      if (std::exchange(is_list, false)) {
        pick(values);
      } else {
        for (const JsonValue value : values) {
          if (value.is_array()) pick(simdjson::dom::array(value));
        }
      }
      values.swap(next);
    }

    std::vector<JsonValue> values;
    std::vector<JsonValue> next;
    bool is_list = false;
  };

  static void ReadIndex(Text piece, Step& step) {
    size_t index = 0;
    const auto [end, error] = std::from_chars(piece.begin(), piece.end(), index);
    if (piece.starts_with("*]")) step.indexes.push_back(kEvery);
    if (error == std::errc() && end != piece.end() && *end == ']') step.indexes.push_back(index);
  }

  std::vector<Step> steps_;
  bool valid_;
};

// Binds `append(out, root, second argument)`.
template <typename Append>
ExprPtr BindOfJson(Call& call, const Append& append) {
  call.CoerceAll(kString);
  return call.Finish(kString, [append](std::span<const Vector> args, size_t /*rows*/) {
    JsonRows rows;
    return Write(kString, args, [&](std::string& out, Text json, Text second) {
      const std::optional<JsonValue> root = rows.Parse(json);
      return root && append(out, *root, second);
    });
  });
}

ExprPtr BindJsonPath(Call& call) {
  return BindOfJson(
      call, [paths = Prepared<JsonPath>(call, 1)](std::string& out, JsonValue root, Text path) {
        return paths.Get(path)->Append(out, root);
      });
}

ExprPtr BindJsonMember(Call& call) {
  return BindOfJson(call, [](std::string& out, JsonValue root, Text key) {
    const std::optional<JsonValue> member = JsonMember(root, key);
    return member && AppendJsonAsText(out, *member);
  });
}

// Reads values as a column of `type`, a level at a time. Those of the wrong shape are NULL.
class JsonColumn {
 public:
  explicit JsonColumn(const Type& type) : type_(type), texts_(kString) {
    if (!type.is_nested()) return;
    for (const Field& field : *type.fields) children_.emplace_back(field.type);
    parts_.offsets.push_back(0);
  }

  void Add(std::optional<JsonValue> value) {
    if (!type_.is_nested()) {
      std::string text;
      if (value && AppendJsonAsText(text, *value)) {
        texts_.Append(Text(text));
      } else {
        texts_.AppendNull();
      }
      return;
    }
    const bool fits = value && (type_.id == kArray ? value->is_array() : value->is_object());
    nulls_.push_back(fits ? 0 : 1);
    if (type_.id == kStruct) {
      for (size_t i = 0; i < children_.size(); ++i) {
        children_[i].Add(fits ? JsonMember(*value, (*type_.fields)[i].name, true) : std::nullopt);
      }
    } else if (fits && type_.id == kArray) {
      for (const JsonValue element : simdjson::dom::array(*value)) children_[0].Add(element);
    } else if (fits) {
      for (const auto [key, member] : simdjson::dom::object(*value)) {
        children_[0].texts_.Append(key);
        children_[1].Add(member);
      }
    }
    parts_.offsets.push_back(static_cast<uint32_t>(children_[0].size()));
  }

  Vector Finish() {
    if (!type_.is_nested()) return ParseFields(texts_.Finish(), type_);
    for (JsonColumn& child : children_) parts_.children.push_back(child.Finish());
    return Nest(type_, parts_, nulls_.size(), nulls_.data());
  }

 private:
  size_t size() const { return type_.is_nested() ? nulls_.size() : texts_.size(); }

  Type type_;
  VectorBuilder texts_;
  std::vector<JsonColumn> children_;
  Unnested parts_;
  std::vector<uint8_t> nulls_;
};

ExprPtr BindJsonRead(Call& call) {
  const std::string* name = call.BindText();
  if (name == nullptr) call.Reject(1, "the name of a type");
  const Type type = ShownIn(*CallScope::Current().zone, ParseTypeName(*name));
  if (type.Contains(kUnion))
    Fail(ErrorCode::kUnsupported, "`json_read` of a uniontype is not supported");
  call.Coerce(0, kString);
  return call.Finish(type, [type](std::span<const Vector> args, size_t rows) {
    JsonRows parser;
    JsonColumn column(type);
    for (size_t row = 0; row < rows; ++row) {
      column.Add(args[0].IsNull(row) ? std::nullopt : parser.Parse(args[0].values<Text>()[row]));
    }
    return column.Finish();
  });
}

constexpr Function kJsonFunctions[] = {
    {"get_json_object", 2, 2, "get_json_object(json, path)",
     "What a path like '$.a[0].b' or '$.a[*]' finds, as text", BindJsonPath},
    {"json_member", 2, 2, "", "", BindJsonMember},
    {"json_read", 2, 2, "json_read(json, type)",
     "JSON as a value of a type like 'array<struct<a:int>>'", BindJsonRead},
};

}  // namespace

std::span<const Function> JsonFunctions() { return kJsonFunctions; }

}  // namespace colonnade
