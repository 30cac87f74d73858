#include "duck/convert.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "types/map.h"

namespace colonnade {
namespace {

static_assert(sizeof(duckdb::hugeint_t) == sizeof(Int128) &&
              offsetof(duckdb::hugeint_t, lower) == 0);
static_assert(kBatchRows == STANDARD_VECTOR_SIZE);

class StringOwner final : public duckdb::VectorBuffer {
 public:
  explicit StringOwner(Vector strings)
      : VectorBuffer(duckdb::VectorBufferType::OPAQUE_BUFFER), strings_(std::move(strings)) {}

 private:
  Vector strings_;
};

bool HasSameLayout(const Type& type) {
  return type.id != TypeId::kBoolean && type.physical() != Physical::kBytes;
}

// Calls `visit` with a function from each row to the place of its value.
template <typename Visit>
void WithPlaces(const duckdb::UnifiedVectorFormat& from, const Visit& visit) {
  if (const duckdb::sel_t* places = from.sel->data()) {
    visit([places](size_t row) -> size_t { return places[row]; });
  } else {
    visit([](size_t row) { return row; });
  }
}

// A dictionary has a NULL entry even if no row uses it, and then `to` gets no flags.
void CopyNulls(const duckdb::UnifiedVectorFormat& from, Vector& to) {
  if (from.validity.AllValid()) return;
  WithPlaces(from, [&](auto place) {
    const auto is_null = [place, valid = from.validity.GetData()](size_t row) {
      return static_cast<int64_t>(~valid[place(row) / 64] >> (place(row) % 64) & 1);
    };
    if (OrOfRows(to.size(), is_null) != 0) Fill(to.mutable_nulls(), to.size(), is_null);
  });
}

template <typename In, typename Out>
void CopyValues(const duckdb::UnifiedVectorFormat& from, Vector& to) {
  const auto* in = reinterpret_cast<const In*>(from.data);
  Out* out = to.mutable_values<Out>();
  const uint8_t* nulls = to.nulls();
  if constexpr (std::is_arithmetic_v<In>) {
    WithPlaces(from, [&](auto place) {
      Fill(out, to.size(), [=](size_t row) { return in[place(row)]; });
    });
    if (nulls == nullptr) return;
    Fill(out, to.size(), [=](size_t row) {
      const Out value = out[row];
      return nulls[row] != 0 ? Out{} : value;
    });
  } else {
    for (size_t row = 0, rows = to.size(); row < rows; ++row) {
      const In& value = in[from.sel->get_index(row)];
      if (nulls != nullptr && nulls[row] != 0) {
        out[row] = Out{};
      } else if constexpr (std::is_same_v<In, duckdb::string_t>) {
        out[row] = to.heap().Add({value.GetData(), value.GetSize()});
      } else {
        out[row] = Int128{value.upper} << 64 | value.lower;
      }
    }
  }
}

using Copier = void (*)(const duckdb::UnifiedVectorFormat&, Vector&);

Copier CopierFor(const duckdb::LogicalType& type) {
  using enum duckdb::PhysicalType;
  switch (type.InternalType()) {
    case BOOL:
    case UINT8:
      return CopyValues<uint8_t, int64_t>;
    case UINT16:
      return CopyValues<uint16_t, int64_t>;
    case UINT32:
      return CopyValues<uint32_t, int64_t>;
    case UINT64:
      return CopyValues<uint64_t, Int128>;
    case INT8:
      return CopyValues<int8_t, int64_t>;
    case INT16:
      return CopyValues<int16_t, int64_t>;
    case INT32:
      return CopyValues<int32_t, int64_t>;
    case INT64:
      return CopyValues<int64_t, int64_t>;
    case INT128:
      return CopyValues<duckdb::hugeint_t, Int128>;
    case FLOAT:
      return CopyValues<float, double>;
    case DOUBLE:
      return CopyValues<double, double>;
    case VARCHAR:
      return CopyValues<duckdb::string_t, std::string_view>;
    default:
      Fail(ErrorCode::kUnsupported, "Cannot read DuckDB's type {}", type.ToString());
  }
}

}  // namespace

duckdb::LogicalType DuckTypeOf(const Type& type) {
  switch (type.physical()) {
    case Physical::kInt:
      return type.id == TypeId::kBoolean ? duckdb::LogicalTypeId::BOOLEAN
                                         : duckdb::LogicalTypeId::BIGINT;
    case Physical::kDouble:
      return duckdb::LogicalTypeId::DOUBLE;
    case Physical::kWide:
      return duckdb::LogicalTypeId::HUGEINT;
    case Physical::kBytes:
      break;
  }
  return duckdb::LogicalTypeId::BLOB;
}

void CopyNullsToDuck(const Vector& from, duckdb::Vector& to) {
  duckdb::ValidityMask& validity = duckdb::FlatVector::Validity(to);
  validity.Reset(std::max(from.size(), kBatchRows));
  const uint8_t* nulls = from.nulls();
  if (nulls == nullptr || std::memchr(nulls, 1, from.size()) == nullptr) return;
  validity.Initialize();
  auto* valid_bits = reinterpret_cast<uint8_t*>(validity.GetData());
  size_t row = 0;
  for (; row + 8 <= from.size(); row += 8) {
    uint64_t flags = 0;
    std::memcpy(&flags, nulls + row, sizeof(flags));
    // The product gathers the low bit of each byte into its top byte.
    valid_bits[row / 8] = ~static_cast<uint8_t>(flags * 0x0102040810204080 >> 56);
  }
  for (; row < from.size(); ++row) validity.Set(row, nulls[row] == 0);
}

void CopyToDuck(const Vector& from, duckdb::Vector& to) {
  to.SetVectorType(duckdb::VectorType::FLAT_VECTOR);
  CopyNullsToDuck(from, to);
  if (HasSameLayout(from.type())) {
    const size_t width = duckdb::GetTypeIdSize(to.GetType().InternalType());
    std::memcpy(to.GetData(), from.values<std::byte>(), from.size() * width);
  } else if (from.type().id == TypeId::kBoolean) {
    std::copy_n(from.values<int64_t>(), from.size(), duckdb::FlatVector::GetData<bool>(to));
  } else {
    std::ranges::transform(
        std::span(from.values<std::string_view>(), from.size()),
        duckdb::FlatVector::GetData<duckdb::string_t>(to), [](std::string_view text) {
          return duckdb::string_t(text.data(), static_cast<uint32_t>(text.size()));
        });
    duckdb::StringVector::AddBuffer(to, duckdb::make_buffer<StringOwner>(from));
  }
}

void LendToDuck(const Vector& from, duckdb::Vector& to) {
  if (!HasSameLayout(from.type())) {
    CopyToDuck(from, to);
    return;
  }
  CopyNullsToDuck(from, to);
  // DuckDB does not write to what a scan yields.
  duckdb::FlatVector::SetData(to, const_cast<uint8_t*>(from.values<uint8_t>()));
}

Vector CopyFromDuck(duckdb::Vector& from, size_t rows, const Type& type) {
  duckdb::UnifiedVectorFormat format;
  from.ToUnifiedFormat(rows, format);
  Vector result(type, rows);
  CopyNulls(format, result);
  CopierFor(from.GetType())(format, result);
  return result;
}

}  // namespace colonnade
