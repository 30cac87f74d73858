#include "types/nested.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "base/coding.h"
#include "base/error.h"

namespace colonnade {
namespace {

constexpr uint8_t kEndMark = 0x00;
constexpr char kEscapeMark = 0x01;
constexpr uint8_t kFloatingMark = 0x10;
constexpr uint8_t kTextMark = 0x20;
constexpr uint8_t kNestedMark = 0x30;
constexpr uint8_t kZeroMark = 0x80;
constexpr uint8_t kNullMark = 0xff;
constexpr uint64_t kSignBit = uint64_t{1} << 63;

[[noreturn]] void FailDamagedItem() { Fail(ErrorCode::kDamaged, "A nested value is damaged"); }

// What lies between an item's mark and its last `tail` bytes.
std::string_view Payload(Item item, uint8_t mark, size_t tail) {
  if (item.size() <= tail || static_cast<uint8_t>(item.front()) != mark) FailDamagedItem();
  return {item.data() + 1, item.size() - 1 - tail};
}

// The size of the item at `at`, or of just the mark that opens or closes a nested one.
size_t StepAt(std::string_view value, size_t at) {
  const auto mark = static_cast<uint8_t>(value[at]);
  if (mark == kTextMark) return std::min(value.find('\0', at), value.size()) + 1 - at;
  if (mark == kFloatingMark) return 1 + sizeof(double);
  if (mark == kNullMark || mark <= kNestedMark) return 1;
  return 1 + (mark >= kZeroMark ? mark - kZeroMark : kZeroMark - 1 - mark);
}

// Each byte becomes one or two, without a branch on where the pieces end.
template <typename IsSeparator>
void AppendPieces(std::string& value, std::string_view bytes, const IsSeparator& is_separator) {
  const size_t start = value.size();
  value.resize(start + 2 * bytes.size() + 2);
  char* out = value.data() + start;
  *out++ = kTextMark;
  for (const char byte : bytes) {
    const int separates = is_separator(byte) ? 1 : 0;
    if (static_cast<uint8_t>(byte) <= kEscapeMark && separates == 0) [[unlikely]] {
      *out++ = kEscapeMark;
      *out++ = static_cast<char>(byte + 1);
      continue;
    }
    out[0] = static_cast<char>(byte & (separates - 1));
    out[1] = kTextMark;
    out += 1 + separates;
  }
  *out++ = kEndMark;
  value.resize(out - value.data());
}

bool HasEntries(const Type& type) { return type.id == TypeId::kArray || type.id == TypeId::kMap; }

}  // namespace

void AppendIntegerItem(std::string& value, Int128 integer) {
  const auto magnitude = static_cast<UInt128>(integer < 0 ? ~integer : integer);
  const auto high = static_cast<uint64_t>(magnitude >> 64);
  const size_t bits =
      high != 0 ? 64 + std::bit_width(high) : std::bit_width(static_cast<uint64_t>(magnitude));
  const size_t bytes = (bits + 7) / 8;
  value += static_cast<char>(integer < 0 ? kZeroMark - 1 - bytes : kZeroMark + bytes);
  if (bytes > 8) AppendBigEndian(value, static_cast<uint64_t>(integer >> 64), bytes - 8);
  AppendBigEndian(value, static_cast<uint64_t>(integer), std::min<size_t>(bytes, 8));
}

void AppendFloatingItem(std::string& value, double number) {
  const auto bits = std::bit_cast<uint64_t>(
      std::isnan(number) ? std::numeric_limits<double>::quiet_NaN() : number + 0.0);
  value += static_cast<char>(kFloatingMark);
  AppendBigEndian(value, (bits & kSignBit) != 0 ? ~bits : bits | kSignBit);
}

void AppendTextItem(std::string& value, std::string_view bytes) {
  AppendPieces(value, bytes, [](char /*byte*/) { return false; });
}

void AppendTextItems(std::string& value, std::string_view bytes, char separator) {
  AppendPieces(value, bytes, [separator](char byte) { return byte == separator; });
}

void AppendNestedItem(std::string& value, std::string_view nested) {
  value += static_cast<char>(kNestedMark);
  value += nested;
  value += static_cast<char>(kEndMark);
}

void AppendItem(std::string& value, const Vector& from, size_t row) {
  const Physical physical = from.type().physical();
  if (from.IsNull(row)) {
    value += kNullItem;
  } else if (physical == Physical::kInt) {
    AppendIntegerItem(value, from.values<int64_t>()[row]);
  } else if (physical == Physical::kWide) {
    AppendIntegerItem(value, from.values<Int128>()[row]);
  } else if (physical == Physical::kDouble) {
    AppendFloatingItem(value, from.values<double>()[row]);
  } else if (from.type().is_nested()) {
    AppendNestedItem(value, from.values<std::string_view>()[row]);
  } else {
    AppendTextItem(value, from.values<std::string_view>()[row]);
  }
}

void SortMapEntries(std::string& value) {
  std::string_view rest = value;
  bool ascends = true;
  for (Item previous; ascends && !rest.empty(); TakeItem(rest)) {
    const Item key = TakeItem(rest);
    ascends = std::exchange(previous, key) < key;
  }
  if (ascends) return;
  std::vector<std::pair<Item, Item>> entries;
  for (rest = value; !rest.empty();) {
    const Item key = TakeItem(rest);
    entries.emplace_back(key, TakeItem(rest));
  }
  std::ranges::stable_sort(entries, {}, &std::pair<Item, Item>::first);
  std::string sorted;
  sorted.reserve(value.size());
  for (size_t i = 0; i < entries.size(); ++i) {
    if (i + 1 < entries.size() && entries[i + 1].first == entries[i].first) continue;
    sorted.append(entries[i].first).append(entries[i].second);
  }
  value = std::move(sorted);
}

Item TakeItem(std::string_view& value) {
  if (value.empty()) return kNullItem;
  size_t end = 0;
  int64_t depth = 0;
  do {
    depth += (value[end] == kNestedMark ? 1 : 0) - (value[end] == kEndMark ? 1 : 0);
    end += StepAt(value, end);
  } while (depth > 0 && end < value.size());
  if (depth != 0 || end > value.size()) FailDamagedItem();
  const Item item(value.data(), end);
  value.remove_prefix(end);
  return item;
}

void SplitItems(std::string_view value, std::vector<Item>& items) {
  items.clear();
  while (!value.empty()) items.push_back(TakeItem(value));
}

Int128 IntegerOf(Item item) {
  const auto mark = static_cast<uint8_t>(item.front());
  if (mark <= kNestedMark) FailDamagedItem();
  UInt128 bits = mark < kZeroMark ? ~UInt128{0} : 0;
  for (const char byte : item.substr(1)) bits = bits << 8 | static_cast<uint8_t>(byte);
  return static_cast<Int128>(bits);
}

double FloatingOf(Item item) {
  const uint64_t bits = ByteReader(Payload(item, kFloatingMark, 0)).BigEndian();
  return std::bit_cast<double>((bits & kSignBit) != 0 ? bits ^ kSignBit : ~bits);
}

std::string_view TextOf(Item item, std::string& scratch) {
  const std::string_view escaped = Payload(item, kTextMark, 1);
  if (escaped.find(kEscapeMark) == std::string_view::npos) return escaped;
  scratch.clear();
  for (size_t i = 0; i < escaped.size(); ++i) {
    const bool is_escape = escaped[i] == kEscapeMark && i + 1 < escaped.size();
    scratch += is_escape ? static_cast<char>(escaped[++i] - 1) : escaped[i];
  }
  return scratch;
}

std::string_view NestedOf(Item item) { return Payload(item, kNestedMark, 1); }

Vector DecodeItems(const Type& type, std::span<const Item> items, const Vector& source) {
  Vector result(type, items.size());
  std::string scratch;
  WithPhysical(type.physical(), [&]<typename T>(T zero) {
    T* out = result.mutable_values<T>();
    for (size_t i = 0; i < items.size(); ++i) {
      if (items[i] == kNullItem) {
        out[i] = zero;
        result.mutable_nulls()[i] = 1;
      } else if constexpr (std::is_same_v<T, double>) {
        out[i] = FloatingOf(items[i]);
      } else if constexpr (std::is_same_v<T, std::string_view>) {
        out[i] = type.is_nested() ? NestedOf(items[i]) : TextOf(items[i], scratch);
        if (out[i].data() == scratch.data()) out[i] = result.heap().Add(scratch);
      } else {
        out[i] = static_cast<T>(IntegerOf(items[i]));
      }
    }
  });
  if (type.physical() == Physical::kBytes) result.KeepStringsOf(source);
  return result;
}

Unnested Unnest(const Vector& values) {
  const Type& type = values.type();
  Unnested parts;
  std::vector<std::vector<Item>> columns(type.fields->size());
  if (HasEntries(type)) parts.offsets.push_back(0);
  for (size_t row = 0; row < values.size(); ++row) {
    std::string_view rest = values.IsNull(row) ? "" : values.values<std::string_view>()[row];
    if (HasEntries(type)) {
      while (!rest.empty()) {
        for (std::vector<Item>& column : columns) column.push_back(TakeItem(rest));
      }
      if (columns[0].size() > UINT32_MAX) Fail(ErrorCode::kLimit, "Too many elements at once");
      parts.offsets.push_back(static_cast<uint32_t>(columns[0].size()));
    } else if (type.id == TypeId::kStruct) {
      for (std::vector<Item>& column : columns) column.push_back(TakeItem(rest));
    } else {
      const auto tag = static_cast<uint8_t>(rest.empty() ? 0 : IntegerOf(TakeItem(rest)));
      if (tag >= columns.size()) FailDamagedItem();
      parts.tags.push_back(tag);
      for (std::vector<Item>& column : columns) column.push_back(kNullItem);
      columns[tag].back() = TakeItem(rest);
    }
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    parts.children.push_back(DecodeItems(type.field(i), columns[i], values));
  }
  return parts;
}

Vector Nest(const Type& type, const Unnested& parts, size_t rows, const uint8_t* nulls) {
  Vector result(type, rows);
  if (nulls != nullptr) std::copy_n(nulls, rows, result.mutable_nulls());
  std::string value;
  for (size_t row = 0; row < rows; ++row) {
    result.mutable_values<std::string_view>()[row] = {};
    if (result.IsNull(row)) continue;
    value.clear();
    if (HasEntries(type)) {
      for (size_t entry = parts.offsets[row]; entry < parts.offsets[row + 1]; ++entry) {
        for (const Vector& child : parts.children) AppendItem(value, child, entry);
      }
      if (type.id == TypeId::kMap) SortMapEntries(value);
    } else if (type.id == TypeId::kStruct) {
      for (const Vector& child : parts.children) AppendItem(value, child, row);
    } else {
      AppendIntegerItem(value, parts.tags[row]);
      AppendItem(value, parts.children[parts.tags[row]], row);
    }
    result.mutable_values<std::string_view>()[row] = result.heap().Add(value);
  }
  return result;
}

}  // namespace colonnade
