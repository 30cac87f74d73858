#include "load/type_inference.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "load/exact_values.h"
#include "types/text.h"

namespace colonnade {
namespace {

Vector Padded(const std::vector<std::string>& texts) {
  Vector fields(TypeId::kString, texts.size());
  for (size_t row = 0; row < texts.size(); ++row) {
    fields.mutable_values<std::string_view>()[row] =
        fields.heap().Add(texts[row] + "99999999").substr(0, texts[row].size());
  }
  return fields;
}

std::string Infer(const std::vector<std::string>& texts) {
  TypeInference whole;
  whole.Add(Padded(texts));
  TypeInference merged;
  for (const std::string& text : texts) {
    TypeInference one;
    one.Add(Padded({text}));
    merged.Merge(one);
  }
  EXPECT_EQ(whole.type(), merged.type());
  return whole.type().ToString();
}

bool Fits(const std::string& text, const Type& type) {
  const Vector fields = Padded({text});
  return !FindInexact(fields, ParseFields(fields, type));
}

TEST(TypeInference, PicksTheTypeThatHoldsEveryValue) {
  EXPECT_EQ(Infer({"0", "-1", "9223372036854775807", "-9223372036854775808"}), "bigint");
  EXPECT_EQ(Infer({"1", "2.50", ".5", "1e-7", "NaN", "10.357019999999999"}), "double");
  EXPECT_EQ(Infer({"0.5", "9007199254740993"}), "decimal(18,1)");
  EXPECT_EQ(Infer({"0.12345678901234567890"}), "decimal(38,20)");
  EXPECT_EQ(Infer({"true", "FALSE"}), "boolean");
  EXPECT_EQ(Infer({"2024-02-29"}), "date");
  EXPECT_EQ(Infer({"2024-02-29", "2024-03-01T10:00:00.123456789"}), "timestamp");
  EXPECT_EQ(Infer({"2024-01-02T03:04:05Z", "2024-01-02 03:04:05.123456789+02:00",
                   "2024-01-02T03:04-0330", "2024-01-02 03:04:05 UTC"}),
            "timestamp with local time zone");
  EXPECT_EQ(Infer({"2024-01-02T03:04:05Z", "2024-01-02T03:04:05"}), "string");
  EXPECT_EQ(Infer({"1", "true"}), "string");
  EXPECT_EQ(Infer({}), "string");
}

TEST(TypeInference, LeavesAsTextWhatATypeWouldDamage) {
  for (const char* text : {"007", "-01", "+1", "1.", "00.5", " 1", "1 ", "1,000", "-", "12E45",
                           "1e400", "1e-400", "1d", "0x1F", "9223372036854775808",
                           "12345678901234567890", "0.123456789012345678901234567890123456789"}) {
    EXPECT_EQ(Infer({"1", text}), "string") << text;
  }
  for (const char* text : {"2023-02-29", "2024-01-01Z", "2024-01-01 10:00:00 CST",
                           "2024-01-01 10:00:00+99:00", "2024-01-01T10:00:00.1234567891Z",
                           "2024-01-01 24:00:00", "2024-01-01 10:00:00.1234567891", "01/02/2024"}) {
    EXPECT_EQ(Infer({text}), "string") << text;
  }
}

TEST(TextShape, TheQuickIntegerTestAgreesWithTheFullOne) {
  const std::string alphabet = "-09/:\xB9";
  std::vector<std::string> texts = {"", "12345678", "-1234567", "1234567x", "123456789"};
  for (size_t i = 0; i < texts.size(); ++i) {
    const std::string text = texts[i];
    const bool expected = text.size() <= 8 && ShapeOf(text).kind == TextShape::kInteger;
    EXPECT_EQ(IsShortInteger(Padded({text}).values<std::string_view>()[0]), expected) << text;
    if (text.size() >= 4) continue;
    for (const char byte : alphabet) texts.push_back(text + byte);
  }
}

TEST(ExactValues, RefusesWhatHiveWouldRoundOrCut) {
  EXPECT_TRUE(Fits("007", TypeId::kInt));
  EXPECT_TRUE(Fits("1.00", TypeId::kInt));
  EXPECT_FALSE(Fits("1.5", TypeId::kInt));
  EXPECT_FALSE(Fits("128", TypeId::kTinyInt));
  EXPECT_TRUE(Fits("1.2300", Type::Decimal(5, 2)));
  EXPECT_FALSE(Fits("1.234", Type::Decimal(5, 2)));
  EXPECT_FALSE(Fits("1e-3", Type::Decimal(5, 2)));
  EXPECT_TRUE(Fits("2024-01-01 00:00:00", TypeId::kDate));
  EXPECT_FALSE(Fits("2024-01-01 10:00:00", TypeId::kDate));
  EXPECT_TRUE(Fits("éé", Type::Varchar(2)));
  EXPECT_FALSE(Fits("abc", Type::Varchar(2)));
}

}  // namespace
}  // namespace colonnade
