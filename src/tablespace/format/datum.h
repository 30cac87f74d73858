#pragma once

// Values as SQLite has them, and their order.

#include <array>
#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/coding.h"

namespace colonnade::tablespace {

// The numbers of both are stored.
enum class StorageClass : uint8_t { kNull, kInteger, kReal, kText, kBlob };
enum class Collation : uint8_t { kBinary, kNoCase, kRTrim };

// One value. It does not own the bytes that it is given.
class Datum {
 public:
  Datum() = default;
  static Datum Integer(int64_t value) {
    Datum datum(StorageClass::kInteger);
    datum.integer_ = value;
    return datum;
  }
  // NaN is NULL.
  static Datum Real(double value) {
    Datum datum(value == value ? StorageClass::kReal : StorageClass::kNull);
    datum.real_ = value;
    return datum;
  }
  static Datum Text(std::string_view text) { return {StorageClass::kText, text}; }
  static Datum Blob(std::string_view bytes) { return {StorageClass::kBlob, bytes}; }
  // The text that spells `value`. Its bytes lie in the Datum itself.
  static Datum Spelling(int64_t value) {
    Datum datum(StorageClass::kText);
    datum.spelt_ = true;
    datum.digits_ = {};
    char* first = datum.digits_.data();
    datum.size_ = std::to_chars(first, first + datum.digits_.size(), value).ptr - first;
    return datum;
  }

  StorageClass kind() const { return kind_; }
  bool is_null() const { return kind_ == StorageClass::kNull; }
  bool is_number() const { return kind_ == StorageClass::kInteger || kind_ == StorageClass::kReal; }
  bool is_text() const { return kind_ == StorageClass::kText; }
  bool has_bytes() const { return kind_ >= StorageClass::kText; }
  bool holds_own_bytes() const { return spelt_; }

  int64_t integer() const { return integer_; }
  double real() const { return real_; }
  std::string_view bytes() const& { return {spelt_ ? digits_.data() : data_, size_}; }
  void bytes() const&& = delete;

 private:
  explicit Datum(StorageClass kind) : kind_(kind) {}
  Datum(StorageClass kind, std::string_view bytes)
      : data_(bytes.empty() ? "" : bytes.data()), size_(bytes.size()), kind_(kind) {}

  union {
    int64_t integer_ = 0;
    double real_;
    const char* data_;
    std::array<char, 20> digits_;
  };
  uint32_t size_ = 0;
  StorageClass kind_ = StorageClass::kNull;
  bool spelt_ = false;
};

// These return a number below, at or above zero. NULL comes first, then numbers, texts and blobs.
int CompareText(std::string_view a, std::string_view b, Collation collation);
int CompareAny(const Datum& a, const Datum& b, Collation collation);
inline int Compare(const Datum& a, const Datum& b, Collation collation = Collation::kBinary) {
  if (a.kind() == StorageClass::kInteger && b.kind() == StorageClass::kInteger) {
    return (a.integer() > b.integer()) - (a.integer() < b.integer());
  }
  if (a.is_text() && b.is_text() && collation == Collation::kBinary) {
    return a.bytes().compare(b.bytes());
  }
  return CompareAny(a, b, collation);
}

// Whether SQLite takes both for one name.
inline bool SameName(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CompareText(a, b, Collation::kNoCase) == 0;
}

// Appends the shortest text that reads back as the same number. That of a real has `.` or `e`.
void AppendNumber(std::string& out, const Datum& number);

// A byte for the storage class, then 8 bytes for a number, or sized bytes.
void AppendDatum(std::string& out, const Datum& value);
Datum ReadDatum(ByteReader& in);

// Appends bytes that sort as Compare does, also when further keys follow them.
void AppendSortKey(std::string& out, const Datum& value, Collation collation, bool descending);

}  // namespace colonnade::tablespace
