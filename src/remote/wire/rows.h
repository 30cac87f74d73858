#pragma once

// SQL's parameters, types and rows, as they travel.

#include <string>
#include <tuple>

#include "colonnade/session.h"
#include "remote/wire/codec.h"
#include "sql/parse/position.h"
#include "types/vector.h"

namespace colonnade::remote {

template <>
inline constexpr std::tuple kMembersOf<TextPosition> = {&TextPosition::line, &TextPosition::column};

template <>
struct Codec<Parameter> {
  static void Put(std::string& out, const Parameter& parameter);
  static Parameter Get(Decoder& in);
};

template <>
struct Codec<Field> {
  static void Put(std::string& out, const Field& field);
  static Field Get(Decoder& in);
};

// Carries only each column's physical form: the reader gives it its type with Vector::As. Strings
// that are read share their frame's bytes.
template <>
struct Codec<Batch> {
  static void Put(std::string& out, const Batch& batch);
  static Batch Get(Decoder& in);
};

}  // namespace colonnade::remote
