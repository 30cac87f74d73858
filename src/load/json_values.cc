#include "load/json_values.h"

#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "base/error.h"
#include "formats/conform.h"
#include "load/chunk_reader.h"
#include "load/exact_values.h"
#include "types/delimited.h"
#include "types/text.h"

namespace colonnade {
namespace {

namespace json = simdjson::ondemand;

// Numbers are kept as text, so they are checked here and not by converting them.
bool IsJsonNumber(std::string_view text) {
  const auto take = [&](std::string_view bytes) {
    const bool found = !text.empty() && bytes.find(text.front()) != std::string_view::npos;
    if (found) text.remove_prefix(1);
    return found;
  };
  const auto take_digits = [&] {
    const size_t before = text.size();
    while (!text.empty() && absl::ascii_isdigit(text.front())) text.remove_prefix(1);
    return text.size() < before;
  };
  take("-");
  if (!take("0") && !take_digits()) return false;
  if (take(".") && !take_digits()) return false;
  if (take("eE")) {
    take("+-");
    if (!take_digits()) return false;
  }
  return text.empty();
}

void RefuseUnion(const Type& type) {
  if (type.id == TypeId::kUnion) Fail(ErrorCode::kUnsupported, "JSON cannot hold a UNIONTYPE");
}

// Splits JSON values, one row at a time, into the texts of their children.
class JsonNester {
 public:
  explicit JsonNester(const Type& type)
      : type_(type), children_(type.fields->size(), VectorBuilder(TypeId::kString)) {}

  void Add(std::optional<std::string_view> text) {
    const size_t row = nulls_.size();
    const auto members = text ? MembersOf(*text) : std::nullopt;
    nulls_.push_back(members ? 0 : 1);
    if (text && !members) NoteMisfit(row);
    fields_.assign(children_.size(), {});
    for (const JsonReader::Member& member : members.value_or(Members())) {
      if (type_.id != TypeId::kStruct) {
        if (type_.id == TypeId::kMap) children_.front().Append(member.key);
        AddText(children_.back(), member.text);
      } else if (const auto field = FindStored(*type_.fields, member.key, SIZE_MAX, false)) {
        fields_[*field] = member.text;
      } else if (member.text.data() != nullptr) {
        NoteMisfit(row);
      }
    }
    if (type_.id == TypeId::kStruct) {
      for (size_t i = 0; i < fields_.size(); ++i) AddText(children_[i], fields_[i]);
    }
    parts_.offsets.push_back(children_.front().size());
  }

  Vector Finish(std::optional<size_t>* misfit) {
    for (size_t i = 0; i < children_.size(); ++i) {
      std::optional<size_t> entry;
      parts_.children.push_back(
          ParseJson(children_[i].Finish(), type_.field(i), misfit != nullptr ? &entry : nullptr));
      if (!entry) continue;
      NoteMisfit(std::ranges::upper_bound(parts_.offsets, *entry) - parts_.offsets.begin() - 1);
    }
    if (misfit != nullptr) *misfit = misfit_;
    return NestRead(type_, std::move(parts_), nulls_.size(), nulls_.data());
  }

 private:
  using Members = std::span<const JsonReader::Member>;

  static void AddText(VectorBuilder& texts, std::string_view text) {
    if (text.data() == nullptr) {
      texts.AppendNull();
    } else {
      texts.Append(text);
    }
  }

  std::optional<Members> MembersOf(std::string_view text) {
    text = absl::StripAsciiWhitespace(text);
    if (!text.starts_with(type_.id == TypeId::kArray ? '[' : '{')) return std::nullopt;
    try {
      return reader_.Split(text);
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  void NoteMisfit(size_t row) { misfit_ = std::min(misfit_.value_or(row), row); }

  const Type& type_;
  JsonReader reader_;
  std::vector<VectorBuilder> children_;
  std::vector<std::string_view> fields_;
  Unnested parts_{.offsets = {0}};
  std::vector<uint8_t> nulls_;
  std::optional<size_t> misfit_;
};

// A STRING vector of what `append` writes for each value that is not NULL.
Vector JsonTexts(const Vector& values, const std::function<void(std::string&, size_t)>& append) {
  Vector result(TypeId::kString, values.size());
  result.AddNulls(values);
  std::string text;
  for (size_t row = 0; row < values.size(); ++row, text.clear()) {
    if (!values.IsNull(row)) append(text, row);
    result.mutable_values<std::string_view>()[row] = result.heap().Add(text);
  }
  return result;
}

std::string_view JsonAt(const Vector& texts, size_t row) {
  return texts.IsNull(row) ? "null" : texts.values<std::string_view>()[row];
}

Vector FormatNestedJson(const Vector& values) {
  const Type& type = values.type();
  Unnested parts = Unnest(values);
  for (Vector& child : parts.children) {
    const bool is_key = type.id == TypeId::kMap && &child == parts.children.data();
    child = is_key ? FormatFields(child) : FormatJson(child);
  }
  return JsonTexts(values, [&](std::string& out, size_t row) {
    const bool is_struct = type.id == TypeId::kStruct;
    const size_t begin = is_struct ? 0 : parts.offsets[row];
    const size_t end = is_struct ? parts.children.size() : parts.offsets[row + 1];
    out += type.id == TypeId::kArray ? '[' : '{';
    for (size_t i = begin; i < end; ++i) {
      if (i > begin) out += ',';
      if (type.id != TypeId::kArray) {
        AppendJsonString(out, is_struct ? std::string_view((*type.fields)[i].name)
                                        : JsonAt(parts.children[0], i));
        out += ':';
      }
      out += is_struct ? JsonAt(parts.children[i], row) : JsonAt(parts.children.back(), i);
    }
    out += type.id == TypeId::kArray ? ']' : '}';
  });
}

}  // namespace

class JsonReader::Parser {
 public:
  explicit Parser(StringHeap& heap) : heap_(heap) {}

  std::span<const Member> Split(std::string_view text) {
    input_ = text;
    padded_.assign(text).append(simdjson::SIMDJSON_PADDING, ' ');
    members_.clear();
    json::document document = parser_.iterate(padded_.data(), text.size(), padded_.size());
    if (text.starts_with('[')) {
      for (json::value element : document.get_array()) Add({}, element);
    } else {
      for (json::field field : document.get_object()) {
        const std::string_view key = field.unescaped_key();
        Add(key, field.value());
      }
    }
    if (!document.at_end()) Fail(ErrorCode::kInvalid, "text follows the JSON object");
    return members_;
  }

 private:
  std::string_view InInput(std::string_view part) const {
    return input_.substr(part.data() - padded_.data(), part.size());
  }

  void Add(std::string_view key, json::value value) {
    const std::string_view token = absl::StripTrailingAsciiWhitespace(value.raw_json_token());
    if (token.starts_with('"')) {
      const std::string_view text = value.get_string();
      const bool has_escapes = text.size() + 2 != token.size();
      members_.push_back(
          {key, has_escapes ? Kept(text) : InInput(token.substr(1, text.size())), true});
    } else if (token.starts_with('{') || token.starts_with('[')) {
      const std::string_view text = absl::StripTrailingAsciiWhitespace(value.raw_json().value());
      const simdjson::error_code error = checker_.parse(text.data(), text.size(), false).error();
      if (error != simdjson::SUCCESS && error != simdjson::BIGINT_ERROR) {
        throw simdjson::simdjson_error(error);
      }
      members_.push_back({key, InInput(text), true});
    } else if (token == "null") {
      members_.push_back({key});
    } else if (IsJsonNumber(token) || token == "true" || token == "false" || token == "NaN" ||
               token == "Infinity" || token == "-Infinity") {
      // Python writes NaN and Infinity, though JSON has neither.
      members_.push_back({key, InInput(token)});
    } else {
      Fail(ErrorCode::kInvalid, "{} is not a JSON value", QuoteExcerpt(token));
    }
  }

  std::string_view Kept(std::string_view text) {
    char* copy = heap_.Allocate(text.size() + Chunk::kPaddingBytes);
    std::fill_n(std::ranges::copy(text, copy).out, Chunk::kPaddingBytes, 0);
    return {copy, text.size()};
  }

  StringHeap& heap_;
  std::string_view input_;
  std::string padded_;
  json::parser parser_;
  simdjson::dom::parser checker_;
  std::vector<Member> members_;
};

JsonReader::JsonReader() : parser_(std::make_unique<Parser>(*heap_)) {}

JsonReader::~JsonReader() = default;

std::span<const JsonReader::Member> JsonReader::Split(std::string_view json) {
  try {
    return parser_->Split(json);
  } catch (const simdjson::simdjson_error& error) {
    Fail(ErrorCode::kInvalid, "expected one JSON object on the line. {}", error.what());
  }
}

std::span<const JsonReader::Member> JsonReader::SplitLine(std::string_view line,
                                                          const FileLine& place) {
  if (!line.starts_with('{')) {
    place.Reject(line.starts_with('[')
                     ? "this is a JSON array, not an object a line. Convert it: jq -c '.[]'"
                     : "expected one JSON object on the line");
  }
  try {
    return Split(line);
  } catch (const Error& error) {
    place.Reject(error.what());
  }
}

Vector ParseJson(const Vector& texts, const Type& type, std::optional<size_t>* misfit) {
  if (!type.is_nested()) {
    Vector values = ParseFields(texts, type);
    if (misfit != nullptr) *misfit = FindInexact(texts, values);
    return values;
  }
  RefuseUnion(type);
  JsonNester nester(type);
  for (size_t row = 0; row < texts.size(); ++row) {
    nester.Add(texts.IsNull(row) ? std::nullopt
                                 : std::optional(texts.values<std::string_view>()[row]));
  }
  return nester.Finish(misfit);
}

Vector FormatJson(const Vector& values) {
  const Type& type = values.type();
  RefuseUnion(type);
  if (type.is_nested()) return FormatNestedJson(values);
  Vector texts = FormatFields(values);
  const bool is_floating = type.physical() == Physical::kDouble;
  if (type.id == TypeId::kBoolean || (type.is_numeric() && !is_floating)) return texts;
  return JsonTexts(values, [&](std::string& out, size_t row) {
    const std::string_view text = texts.values<std::string_view>()[row];
    if (is_floating && std::isfinite(values.values<double>()[row])) {
      out += text;
    } else if (simdjson::validate_utf8(text)) {
      AppendJsonString(out, text);
    } else {
      Fail(ErrorCode::kInvalid, "JSON cannot hold a string that is not UTF-8. Cast it to BINARY");
    }
  });
}

}  // namespace colonnade
