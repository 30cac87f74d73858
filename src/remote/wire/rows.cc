#include "remote/wire/rows.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <variant>

#include "types/time_zone.h"

namespace colonnade::remote {

template <>
inline constexpr std::optional kLastOf<TypeId> = TypeId::kTimestampLocal;
template <>
inline constexpr std::optional kLastOf<Physical> = Physical::kBytes;

namespace {

using StringLength = uint32_t;

// One type of each physical form, in their order.
constexpr std::array kPlainTypes = {TypeId::kBigInt, TypeId::kDouble, TypeId::kTimestamp,
                                    TypeId::kBinary};

void PutParameter(std::string& /*out*/, std::nullptr_t) {}
void PutParameter(std::string& out, const Binary& value) { Encode(out, value.bytes); }
void PutParameter(std::string& out, const DecimalText& value) { Encode(out, value.text); }
void PutParameter(std::string& out, std::chrono::nanoseconds length) {
  Encode<int64_t>(out, length.count());
}
void PutParameter(std::string& out, const MicroTimestamp& value) {
  Encode<int64_t>(out, value.time.time_since_epoch().count());
  Encode(out, value.in_utc);
}
template <typename Unit>
void PutParameter(std::string& out, const std::chrono::sys_time<Unit>& time) {
  Encode<int64_t>(out, time.time_since_epoch().count());
}
template <typename T>
void PutParameter(std::string& out, const T& value) {
  Encode(out, value);
}

Field GetField(Decoder& in, int depth) {
  Field field{in.Get<std::string>(), in.Get<TypeId>()};
  Type& type = field.type;
  if (type.id == TypeId::kDecimal) {
    const auto precision = in.Get<uint8_t>();
    type = Type::Decimal(precision, in.Get<uint8_t>());
  } else if (type.is_text()) {
    type.length = in.Get<uint16_t>();
  } else if (type.id == TypeId::kTimestampLocal) {
    type.zone = TimeZone::Find(in.Sized());
  } else if (type.is_nested()) {
    Type::CheckDepth(depth);
    std::vector<Field> fields(in.Count());
    for (Field& inner : fields) inner = GetField(in, depth + 1);
    if (type.id <= TypeId::kMap && fields.size() != (type.id == TypeId::kMap ? 2 : 1)) {
      FailMalformed();
    }
    type = Type::Nested(type.id, std::move(fields));
  }
  return field;
}

char* Extend(std::string& out, size_t bytes) {
  out.resize(out.size() + bytes);
  return out.data() + out.size() - bytes;
}

// A NULL's slot may hold anything, such as another user's data, and so is sent as zeros.
template <typename T>
void PutValues(std::string& out, const Vector& column, size_t rows) {
  const size_t start = out.size();
  out.append(column.values<char>(), rows * sizeof(T));
  if (column.nulls() == nullptr) return;
  for (size_t row = 0; row < rows; ++row) {
    if (column.IsNull(row)) std::memset(&out[start + row * sizeof(T)], 0, sizeof(T));
  }
}

template <>
void PutValues<std::string_view>(std::string& out, const Vector& column, size_t rows) {
  const auto* values = column.values<std::string_view>();
  const uint8_t* nulls = column.nulls();
  const auto length_of = [=](size_t row) {
    return static_cast<StringLength>(nulls != nullptr && nulls[row] != 0 ? 0 : values[row].size());
  };
  size_t bytes = 0;
  for (size_t row = 0; row < rows; ++row) bytes += length_of(row);
  char* lengths = Extend(out, rows * sizeof(StringLength) + bytes);
  char* text = lengths + rows * sizeof(StringLength);
  for (size_t row = 0; row < rows; ++row) {
    const StringLength length = length_of(row);
    std::memcpy(lengths + row * sizeof(length), &length, sizeof(length));
    text = std::copy_n(values[row].data(), length, text);
  }
}

template <typename T>
void GetValues(Decoder& in, Vector& column) {
  std::ranges::copy(in.Bytes(column.size() * sizeof(T)), column.mutable_values<char>());
}

template <>
void GetValues<std::string_view>(Decoder& in, Vector& column) {
  ByteReader lengths(in.Bytes(column.size() * sizeof(StringLength)));
  ByteReader text(in.rest());
  for (std::string_view& value :
       std::span(column.mutable_values<std::string_view>(), column.size())) {
    value = text.Bytes(lengths.Raw<StringLength>());
  }
  in.Bytes(in.rest().size() - text.rest().size());
  column.Keep(in.owner());
}

}  // namespace

void Codec<Parameter>::Put(std::string& out, const Parameter& parameter) {
  AppendVarint(out, parameter.index());
  std::visit([&](const auto& value) { PutParameter(out, value); }, parameter);
}

Parameter Codec<Parameter>::Get(Decoder& in) {
  static_assert(std::variant_size_v<Parameter> == 11);
  switch (in.Varint()) {
    case 0:
      return nullptr;
    case 1:
      return in.Get<bool>();
    case 2:
      return in.Get<int64_t>();
    case 3:
      return in.Get<double>();
    case 4:
      return in.Get<std::string>();
    case 5:
      return Binary{in.Get<std::string>()};
    case 6:
      return std::chrono::sys_days(std::chrono::days(in.Get<int64_t>()));
    case 7:
      return Timestamp(std::chrono::nanoseconds(in.Get<int64_t>()));
    case 8:
      return MicroTimestamp{
          decltype(MicroTimestamp::time)(std::chrono::microseconds(in.Get<int64_t>())),
          in.Get<bool>()};
    case 9:
      return DecimalText{in.Get<std::string>()};
    case 10:
      return std::chrono::nanoseconds(in.Get<int64_t>());
    default:
      FailMalformed();
  }
}

void Codec<Field>::Put(std::string& out, const Field& field) {
  const Type& type = field.type;
  Encode(out, field.name);
  Encode(out, type.id);
  if (type.id == TypeId::kDecimal) {
    Encode(out, type.precision);
    Encode(out, type.scale);
  } else if (type.is_text()) {
    Encode(out, type.length);
  } else if (type.id == TypeId::kTimestampLocal) {
    Encode(out, TimeZone::Of(type).name());
  } else if (type.is_nested()) {
    Encode(out, *type.fields);
  }
}

Field Codec<Field>::Get(Decoder& in) { return GetField(in, 1); }

void Codec<Batch>::Put(std::string& out, const Batch& batch) {
  AppendVarint(out, batch.rows);
  AppendVarint(out, batch.columns.size());
  for (const Vector& column : batch.columns) {
    const Physical physical = column.type().physical();
    Encode(out, physical);
    Encode(out, column.nulls() != nullptr);
    if (column.nulls() != nullptr) {
      out.append(reinterpret_cast<const char*>(column.nulls()), batch.rows);
    }
    WithPhysical(physical, [&]<typename T>(T) { PutValues<T>(out, column, batch.rows); });
  }
}

Batch Codec<Batch>::Get(Decoder& in) {
  Batch batch{.rows = in.AtMost(kBatchRows)};
  if (batch.rows == 0) FailMalformed();
  for (size_t left = in.Count(); left > 0; --left) {
    const auto physical = in.Get<Physical>();
    Vector& column =
        batch.columns.emplace_back(kPlainTypes[static_cast<size_t>(physical)], batch.rows);
    if (in.Get<bool>()) {
      std::ranges::transform(in.Bytes(batch.rows), column.mutable_nulls(),
                             [](char flag) { return flag != 0; });
    }
    WithPhysical(physical, [&]<typename T>(T) { GetValues<T>(in, column); });
  }
  return batch;
}

}  // namespace colonnade::remote
