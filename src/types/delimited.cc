#include "types/delimited.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "base/error.h"
#include "types/number.h"
#include "types/text.h"

namespace colonnade {
namespace {

// Hive reads a number from -128 to 127 as the byte with that code.
std::optional<char> ByteNamed(std::optional<std::string_view> text) {
  if (!text || text->empty()) return std::nullopt;
  int code = 0;
  const bool is_code = absl::SimpleAtoi(*text, &code) && code >= INT8_MIN && code <= INT8_MAX;
  return is_code ? static_cast<char>(code) : text->front();
}

size_t LevelsTakenBy(const Type& type) { return type.id == TypeId::kMap ? 2 : 1; }

char SeparatorAt(const Delimiters& delimiters, size_t level) {
  if (level >= delimiters.separators.size()) {
    Fail(ErrorCode::kLimit,
         "Delimited text has at most {} levels of separators. Use JSON or Parquet",
         delimiters.separators.size());
  }
  return delimiters.separators[level];
}

// Steps through the parts of one text. Even an empty text has one.
class Parts {
 public:
  Parts(std::string_view text, char separator, std::optional<char> escape)
      : rest_(text), separator_(separator), escape_(escape) {}

  // Nothing after the last part.
  const std::optional<std::string_view>& rest() const { return rest_; }

  std::optional<std::string_view> Next() {
    if (!rest_) return std::nullopt;
    const std::string_view text = *rest_;
    size_t end = 0;
    while (end < text.size() && text[end] != separator_) end += text[end] == escape_ ? 2 : 1;
    rest_ = end < text.size() ? std::optional(text.substr(end + 1)) : std::nullopt;
    return text.substr(0, end);
  }

 private:
  std::optional<std::string_view> rest_;
  char separator_;
  std::optional<char> escape_;
};

Vector Unescaped(const Vector& texts, char escape) {
  Vector result(TypeId::kString, texts.size());
  result.AddNulls(texts);
  result.KeepStringsOf(texts);
  for (size_t row = 0; row < texts.size(); ++row) {
    std::string_view text = texts.values<std::string_view>()[row];
    if (text.find(escape) != std::string_view::npos) {
      char* const begin = result.heap().Allocate(text.size());
      char* out = begin;
      for (size_t i = 0; i < text.size(); ++i) {
        const bool escaped = text[i] == escape && i + 1 < text.size();
        const char byte = text[escaped ? ++i : i];
        *out++ = escaped && byte == 'n' ? '\n' : escaped && byte == 'r' ? '\r' : byte;
      }
      text = {begin, out};
    }
    result.mutable_values<std::string_view>()[row] = text;
  }
  return result;
}

// Splits nested values, one row at a time, into the texts of their children.
class NestedSplitter {
 public:
  NestedSplitter(const Type& type, const Delimiters& delimiters, size_t level)
      : type_(type),
        delimiters_(delimiters),
        level_(level),
        separator_(SeparatorAt(delimiters, level)),
        children_(type.fields->size(), VectorBuilder(TypeId::kString)) {}

  void Add(std::optional<std::string_view> text) {
    Parts parts(text.value_or(""), separator_, delimiters_.escape);
    nulls_.push_back(text ? 0 : 1);
    if (type_.id == TypeId::kStruct) {
      for (size_t i = 0; i < children_.size(); ++i) AddChild(i, parts.Next());
    } else if (type_.id == TypeId::kUnion) {
      const int64_t tag = ParseInteger(*parts.Next()).value_or(-1);
      if (tag < 0 || tag >= std::ssize(children_)) nulls_.back() = 1;
      parts_.tags.push_back(static_cast<uint8_t>(tag));
      for (size_t i = 0; i < children_.size(); ++i) {
        AddChild(i, std::cmp_equal(i, tag) ? parts.rest() : std::nullopt);
      }
    } else {
      if (text && !text->empty()) AddEntries(parts);
      parts_.offsets.push_back(children_[0].size());
    }
  }

  Vector Finish() {
    for (size_t i = 0; i < children_.size(); ++i) {
      parts_.children.push_back(ParseDelimited(children_[i].Finish(), type_.field(i), delimiters_,
                                               level_ + LevelsTakenBy(type_)));
    }
    return NestRead(type_, std::move(parts_), nulls_.size(), nulls_.data());
  }

 private:
  void AddChild(size_t child, std::optional<std::string_view> text) {
    if (text && *text != delimiters_.null_text) {
      children_[child].Append(*text);
    } else {
      children_[child].AppendNull();
    }
  }

  void AddEntries(Parts& parts) {
    entries_.clear();
    while (const std::optional<std::string_view> entry = parts.Next()) entries_.push_back(*entry);
    if (type_.id == TypeId::kArray) {
      for (const std::string_view entry : entries_) AddChild(0, entry);
      return;
    }
    // Of equal keys Hive keeps the first, and Nest the last.
    std::ranges::reverse(entries_);
    for (const std::string_view entry : entries_) {
      Parts pair(entry, SeparatorAt(delimiters_, level_ + 1), delimiters_.escape);
      AddChild(0, pair.Next());
      AddChild(1, pair.rest());
    }
  }

  const Type& type_;
  const Delimiters& delimiters_;
  const size_t level_;
  const char separator_;
  std::vector<VectorBuilder> children_;
  Unnested parts_{.offsets = {0}};
  std::vector<uint8_t> nulls_;
  std::vector<std::string_view> entries_;
};

class DelimitedFormatter {
 public:
  DelimitedFormatter(const Delimiters& delimiters, Within within)
      : delimiters_(delimiters), within_(within) {}

  // `enclosing` are the bytes that would end the text too early.
  Vector Format(const Vector& values, size_t level, const std::string& enclosing) const {
    const Type& type = values.type();
    if (!type.is_nested()) return Escaped(FormatFields(values), enclosing);
    const char separator = SeparatorAt(delimiters_, level);
    const char inner = type.id == TypeId::kMap ? SeparatorAt(delimiters_, level + 1) : separator;
    Unnested parts = Unnest(values);
    for (size_t i = 0; i < parts.children.size(); ++i) {
      parts.children[i] = Format(parts.children[i], level + LevelsTakenBy(type),
                                 enclosing + separator + (i == 0 ? inner : separator));
    }
    Vector result(TypeId::kString, values.size());
    result.AddNulls(values);
    std::string text;
    for (size_t row = 0; row < values.size(); ++row, text.clear()) {
      if (!values.IsNull(row)) Join(text, type, parts, row, separator, inner);
      result.mutable_values<std::string_view>()[row] = result.heap().Add(text);
    }
    return result;
  }

 private:
  void Join(std::string& out, const Type& type, const Unnested& parts, size_t row, char separator,
            char inner) const {
    if (type.id == TypeId::kStruct) {
      for (const Vector& field : parts.children) {
        if (&field != parts.children.data()) out += separator;
        AppendPart(out, field, row);
      }
    } else if (type.id == TypeId::kUnion) {
      out += std::to_string(parts.tags[row]) + separator;
      AppendPart(out, parts.children[parts.tags[row]], row);
    } else {
      for (size_t entry = parts.offsets[row]; entry < parts.offsets[row + 1]; ++entry) {
        if (entry > parts.offsets[row]) out += separator;
        AppendPart(out, parts.children[0], entry);
        if (type.id == TypeId::kArray) continue;
        if (within_ == Within::kLine || !parts.children[1].IsNull(entry)) out += inner;
        AppendPart(out, parts.children[1], entry);
      }
    }
  }

  void AppendPart(std::string& out, const Vector& texts, size_t row) const {
    if (!texts.IsNull(row)) {
      out += texts.values<std::string_view>()[row];
    } else if (within_ == Within::kLine) {
      out += delimiters_.null_text;
    }
  }

  Vector Escaped(const Vector& texts, const std::string& enclosing) const {
    const std::optional<char> escape = delimiters_.escape;
    std::array<bool, 256> special{};
    for (const char byte : escape ? enclosing + delimiters_.separators + *escape : enclosing) {
      special[static_cast<uint8_t>(byte)] = true;
    }
    const auto is_special = [&](char byte) { return special[static_cast<uint8_t>(byte)]; };
    Vector result(TypeId::kString, texts.size());
    result.AddNulls(texts);
    result.KeepStringsOf(texts);
    std::string escaped;
    for (size_t row = 0; row < texts.size(); ++row) {
      std::string_view& text = result.mutable_values<std::string_view>()[row];
      text = texts.IsNull(row) ? "" : texts.values<std::string_view>()[row];
      const auto* found = std::ranges::find_if(text, is_special);
      if (found == text.end()) continue;
      if (!escape) {
        Fail(ErrorCode::kInvalid,
             "The value {:?} holds the separator {:?}, and would not read back. Declare "
             "ESCAPED BY '\\\\', or another separator",
             text.substr(0, 60), *found);
      }
      escaped.clear();
      for (const char byte : text) {
        if (is_special(byte)) escaped += *escape;
        escaped += !is_special(byte) ? byte : byte == '\n' ? 'n' : byte == '\r' ? 'r' : byte;
      }
      text = result.heap().Add(escaped);
    }
    return result;
  }

  const Delimiters& delimiters_;
  const Within within_;
};

}  // namespace

Delimiters Delimiters::From(const Properties& properties) {
  Delimiters delimiters;
  // Of two names for a level, the later counts. Hive misspelt one until version 3.
  constexpr std::pair<const char*, size_t> kLevels[] = {{"serialization.format", 0},
                                                        {"field.delim", 0},
                                                        {"colelction.delim", 1},
                                                        {"collection.delim", 1},
                                                        {"mapkey.delim", 2}};
  for (const auto& [name, level] : kLevels) {
    char& separator = delimiters.separators[level];
    separator = ByteNamed(properties(name)).value_or(separator);
  }
  delimiters.escape = ByteNamed(properties("escape.delim"));
  if (const auto text = properties("serialization.null.format")) delimiters.null_text = *text;
  return delimiters;
}

Vector ParseDelimited(const Vector& texts, const Type& type, const Delimiters& delimiters,
                      size_t level) {
  if (!type.is_nested()) {
    return ParseFields(delimiters.escape ? Unescaped(texts, *delimiters.escape) : texts, type);
  }
  NestedSplitter splitter(type, delimiters, level);
  for (size_t row = 0; row < texts.size(); ++row) {
    splitter.Add(texts.IsNull(row) ? std::nullopt
                                   : std::optional(texts.values<std::string_view>()[row]));
  }
  return splitter.Finish();
}

Vector FormatDelimited(const Vector& values, const Delimiters& delimiters, Within within,
                       size_t level) {
  const std::string enclosing =
      within == Within::kLine ? std::string{'\n', '\r', delimiters.separators[0]} : "";
  return DelimitedFormatter(delimiters, within).Format(values, level, enclosing);
}

Vector NestRead(const Type& type, Unnested parts, size_t rows, const uint8_t* nulls) {
  if (type.id == TypeId::kMap && parts.children[0].nulls() != nullptr) {
    std::vector<uint32_t> kept;
    uint32_t entry = 0;
    for (uint32_t& end : parts.offsets) {
      for (; entry < end; ++entry) {
        if (!parts.children[0].IsNull(entry)) kept.push_back(entry);
      }
      end = kept.size();
    }
    for (Vector& child : parts.children) child = child.Take(kept);
  }
  return Nest(type, parts, rows, nulls);
}

}  // namespace colonnade
