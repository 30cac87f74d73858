#include "types/cast.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

#include "base/error.h"
#include "types/calendar.h"
#include "types/text.h"

namespace colonnade {
namespace {

using enum TypeId;

Vector Text(const std::string& text) { return Vector::Repeat(kString, text, 1); }

std::string Show(const Vector& values, size_t row = 0) {
  if (values.IsNull(row)) return "NULL";
  std::string text;
  AppendDisplayText(text, values, row);
  return text;
}

// Casts `text` to each type in turn.
std::string Through(const std::string& text, std::initializer_list<Type> types) {
  Vector value = Text(text);
  for (const Type& type : types) value = Cast(value, type);
  return Show(value);
}

using Cases = std::initializer_list<std::pair<const char*, const char*>>;

void ExpectCasts(std::initializer_list<Type> types, Cases cases) {
  for (const auto& [text, expected] : cases) EXPECT_EQ(Through(text, types), expected) << text;
}

TEST(Type, PrintsAndChecksItsSizes) {
  const Type map = Type::Nested(kMap, {{"", kString}, {"", Type::Decimal(10, 2)}});
  EXPECT_EQ(Type::Nested(kStruct, {{"a", Type::Char(3)}, {"b", map}}).ToString(),
            "struct<a:char(3),b:map<string,decimal(10,2)>>");
  EXPECT_THROW(Type::Decimal(39, 0), Error);
  EXPECT_THROW(Type::Decimal(5, 6), Error);
  EXPECT_THROW(Type::Char(256), Error);
  EXPECT_THROW(Type::Varchar(0), Error);
}

TEST(Cast, TextToIntegers) {
  ExpectCasts({kInt}, {{"2.7", "2"},
                       {" -7 ", "-7"},
                       {"+007", "7"},
                       {"x", "NULL"},
                       {"", "NULL"},
                       {"-", "NULL"},
                       {".", "NULL"},
                       {"1e3", "NULL"},
                       {"1.2.3", "NULL"},
                       {"-2147483648", "-2147483648"},
                       {"2147483648", "NULL"}});
  ExpectCasts({kBigInt}, {{"-9223372036854775808", "-9223372036854775808"},
                          {"9223372036854775808", "NULL"},
                          {"000000000000000000000001", "1"}});
}

TEST(Fields, AnyByteThatIsNotADigitSpoilsAnInteger) {
  for (size_t size = 1; size <= 18; ++size) {
    for (size_t at = 0; at < size; ++at) {
      for (const char byte : {'/', ':', '\0', '\xb0', '\xff'}) {
        const std::string text = std::string(size, '9').replace(at, 1, 1, byte);
        ASSERT_EQ(Show(ParseFields(Text(text), kBigInt)), "NULL") << text;
      }
    }
  }
}

TEST(Cast, NarrowingWrapsSaturatesOrFails) {
  ExpectCasts({kInt, kTinyInt}, {{"-129", "127"}, {"128", "-128"}});
  ExpectCasts({kDouble, kInt}, {{"1e10", "2147483647"}, {"-2.7", "-2"}, {"NaN", "0"}});
  ExpectCasts({kDouble, kBigInt}, {{"-1e30", "-9223372036854775808"}});
  ExpectCasts({Type::Decimal(20, 1), kInt}, {{"1e10", "NULL"}, {"-2.7", "-2"}});
}

TEST(Cast, DoublesPrintAsInJava) {
  ExpectCasts({kDouble}, {{"-7", "-7.0"},
                          {"3.14e8", "3.14E8"},
                          {"9999999", "9999999.0"},
                          {"1e7", "1.0E7"},
                          {".001", "0.001"},
                          {"0.00099", "9.9E-4"},
                          {"-0", "-0.0"},
                          {"1e999", "Infinity"},
                          {"1e100", "1.0E100"},
                          {"2.5d", "2.5"},
                          {"-Infinity", "-Infinity"},
                          {"inf", "NULL"},
                          {"1e", "NULL"},
                          {"", "NULL"}});
  ExpectCasts({kFloat}, {{"0.1", "0.1"}, {"16777217", "1.6777216E7"}});
  ExpectCasts({kFloat, kDouble}, {{"0.1", "0.10000000149011612"}});
}

TEST(Cast, DecimalsRoundHalfUp) {
  ExpectCasts({Type::Decimal(4, 2)}, {{"1.005", "1.01"},
                                      {"-1.005", "-1.01"},
                                      {"99.994", "99.99"},
                                      {"99.995", "NULL"},
                                      {"5e-3", "0.01"},
                                      {"1E1", "10.00"},
                                      {"0e999999999", "0.00"},
                                      {"1e99", "NULL"},
                                      {"-0.001", "0.00"},
                                      {"1e", "NULL"},
                                      {"1 2", "NULL"}});
  ExpectCasts({kDouble, Type::Decimal(4, 2)}, {{"1.005", "1.01"}, {"NaN", "NULL"}});
  ExpectCasts({kInt, Type::Decimal(4, 2)}, {{"-99", "-99.00"}, {"100", "NULL"}});
  const std::string nines(38, '9');
  EXPECT_EQ(Through(nines, {Type::Decimal(38, 0)}), nines);
  EXPECT_EQ(Through(nines, {Type::Decimal(38, 0), Type::Decimal(38, 1)}), "NULL");
  EXPECT_EQ(Through("." + nines, {Type::Decimal(38, 38), Type::Decimal(1, 0)}), "1");
}

TEST(Cast, BooleansAndSizedText) {
  ExpectCasts({kBoolean}, {{"Foo", "true"}, {"OFF", "false"}, {"", "false"}, {"0", "false"}});
  ExpectCasts({kBoolean, kString}, {{"true", "TRUE"}});
  ExpectCasts({Type::Varchar(2)}, {{"éàü", "éà"}, {"a", "a"}});
  ExpectCasts({Type::Char(3)}, {{"é", "é  "}});
  ExpectCasts({Type::Char(5), kString}, {{"abc ", "abc"}});
  EXPECT_FALSE(CanCast(kInt, kBinary));
  EXPECT_FALSE(CanCast(kInt, kDate));
}

TEST(Cast, DatesAndTimestamps) {
  ExpectCasts({kDate}, {{"2015-4-8 10:00", "2015-04-08"},
                        {"2015-02-29", "NULL"},
                        {"1", "NULL"},
                        {"0000-01-01", "NULL"},
                        {"2015-04-081", "NULL"}});
  ExpectCasts({kTimestamp}, {{"9999-12-31 23:59:59.999999999", "9999-12-31 23:59:59.999999999"},
                             {"0001-01-01T00:00:00.10", "0001-01-01 00:00:00.1"},
                             {"2015-04-08", "2015-04-08 00:00:00"},
                             {"2013-06-03 02:01:00.5+07:00", "2013-06-03 02:01:00.5"},
                             {"2013-06-03 02:01:00 GMT-5", "2013-06-03 02:01:00"},
                             {"2013-06-03 02:01:00 Europe/Paris", "2013-06-03 02:01:00"},
                             {"2013-06-03 02:01:00 PM", "2013-06-03 00:00:00"},
                             {"2013-06-03 02:01", "2013-06-03 00:00:00"},
                             {"2013-06-03T02:01", "2013-06-03 02:01:00"},
                             {"2015-04-08 24:00:00", "2015-04-08 00:00:00"}});
  ExpectCasts({kBigInt, kTimestamp},
              {{"-36", "1969-12-31 23:59:59.964"}, {"9000000000000000000", "NULL"}});
  ExpectCasts({kDouble, kTimestamp}, {{"1.1", "1970-01-01 00:00:01.1"}});
  ExpectCasts({kTimestamp, kInt}, {{"2011-01-01 01:01:01.9", "1293843661"}});
  ExpectCasts({kTimestamp, kDate}, {{"1969-12-31 23:59:59", "1969-12-31"}});
  EXPECT_EQ(ParseDate("0001-01-01"), kFirstDay);
  EXPECT_EQ(ParseDate("9999-12-31"), kLastDay);
}

TEST(Fields, DifferFromCasts) {
  EXPECT_EQ(Show(ParseFields(Text("TRUE"), kBoolean)), "true");
  EXPECT_EQ(Show(ParseFields(Text("1"), kBoolean)), "NULL");
  EXPECT_EQ(Show(ParseFields(Text("YWI="), kBinary)), "ab");
  EXPECT_EQ(Show(FormatFields(Cast(Text("ab"), kBinary))), "YWI=");
  EXPECT_EQ(Show(FormatFields(Cast(Text("yes"), kBoolean))), "true");
}

// Scans store the text of an integer as the integer, and rely on this.
TEST(Cast, AnIntegerAndItsTextConvertAlike) {
  std::mt19937_64 random(1);
  VectorBuilder builder(kBigInt);
  for (int i = 0; i < 3000; ++i) builder.Append(static_cast<int64_t>(random()) >> random() % 64);
  const Vector numbers = builder.Finish();
  const Vector texts = FormatFields(numbers);
  for (const Type& type : {Type(kBigInt), Type(kFloat), Type(kDouble), Type::Decimal(9, 2),
                           Type::Decimal(18, 0), Type::Decimal(38, 10), Type::Decimal(38, 30)}) {
    const Vector from_number = Cast(numbers, type);
    const Vector from_text = Cast(texts, type);
    for (size_t i = 0; i < numbers.size(); ++i) {
      ASSERT_EQ(Show(from_number, i), Show(from_text, i)) << type.ToString();
    }
  }
}

TEST(Fields, DoublesAndTimestampsReadBack) {
  std::mt19937_64 random(2);
  VectorBuilder doubles(kDouble);
  VectorBuilder times(kTimestamp);
  for (int i = 0; i < 3000; ++i) {
    const auto number = std::bit_cast<double>(random());
    doubles.Append(std::isnan(number) ? 0.0 : number);
    const int64_t day = std::uniform_int_distribution(kFirstDay, kLastDay)(random);
    times.Append(Int128{day} * kNanosPerDay + random() % kNanosPerDay);
  }
  for (const Vector& values : {doubles.Finish(), times.Finish()}) {
    const Vector read = ParseFields(FormatFields(values), values.type());
    for (size_t i = 0; i < values.size(); ++i) {
      ASSERT_TRUE(read.Get(i) == values.Get(i)) << Show(values, i);
    }
  }
}

}  // namespace
}  // namespace colonnade
