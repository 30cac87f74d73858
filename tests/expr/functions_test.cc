#include "expr/functions.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/error.h"
#include "expr/aggregates.h"
#include "types/text.h"

namespace colonnade {
namespace {

using enum TypeId;

// An argument, written as a C++ literal where there is one.
struct Arg {
  Arg(ExprPtr value) : expr(std::move(value)) {}
  Arg(int value) : expr(MakeConstant(int64_t{value}, kInt)) {}
  Arg(double value) : expr(MakeConstant(value, kDouble)) {}
  Arg(const char* value) : expr(MakeConstant(std::string(value), kString)) {}
  Arg(std::nullptr_t) : expr(MakeConstant({}, kVoid)) {}

  ExprPtr expr;
};

ExprPtr As(const Type& type, const Arg& arg) { return MakeCast(arg.expr, type); }
ExprPtr Dec(const char* text, int precision, int scale) {
  return As(Type::Decimal(precision, scale), text);
}

ExprPtr Fn(std::string_view name, std::initializer_list<Arg> args) {
  std::vector<ExprPtr> exprs;
  for (const Arg& arg : args) exprs.push_back(arg.expr);
  return MakeCall(name, std::move(exprs));
}

std::string Show(const ExprPtr& expr) {
  const Vector value = Evaluate(*expr, Batch{.rows = 1});
  std::string text = value.IsNull(0) ? "NULL" : "";
  if (!value.IsNull(0)) AppendDisplayText(text, value, 0);
  return text;
}

struct Case {
  const char* name;
  std::initializer_list<Arg> args;
  const char* result;
  const char* type = nullptr;
};

void Expect(std::initializer_list<Case> cases) {
  for (const Case& c : cases) {
    const ExprPtr call = Fn(c.name, c.args);
    SCOPED_TRACE(testing::Message() << "case " << &c - cases.begin() << ": " << c.name);
    EXPECT_EQ(Show(call), c.result);
    if (c.type != nullptr) {
      EXPECT_EQ(call->type.ToString(), c.type);
    }
  }
}

std::string Failure(std::string_view name, std::initializer_list<Arg> args) {
  try {
    Fn(name, args);
  } catch (const Error& error) {
    return error.what();
  }
  return "no failure";
}

TEST(Functions, Arithmetic) {
  Expect({{"+", {2147483647, 1}, "-2147483648", "int"},
          {"+", {"98", 1}, "99.0"},
          {"+", {nullptr, 1}, "NULL", "int"},
          {"/", {3, 2}, "1.5"},
          {"/", {1.0, 0.0}, "NULL"},
          {"%", {-7, 3}, "-1"},
          {"pmod", {-7, 3}, "2", "int"},
          {"div", {3, 2}, "1", "bigint"},
          {"^", {3, 5}, "6"},
          {"shiftrightunsigned", {-1, 60}, "15"},
          {"-", {As(kTinyInt, -128)}, "-128", "tinyint"}});
}

TEST(Functions, DecimalArithmetic) {
  const ExprPtr huge = Dec("9e37", 38, 0);
  const ExprPtr fine = Dec("1.23456789012345678901234567890123456789", 38, 30);
  Expect({{"/", {Dec("1.5", 2, 1), Dec("7.5", 2, 1)}, "0.200000", "decimal(8,6)"},
          {"/", {Dec("-2", 1, 0), 3}, "-0.666667"},
          {"-", {1, Dec("0.05", 15, 2)}, "0.95", "decimal(16,2)"},
          {"*", {Dec("1.5", 10, 1), Dec("-1.25", 10, 2)}, "-1.875", "decimal(21,3)"},
          {"*", {fine, fine}, "1.524157875323883675050", "decimal(38,21)"},
          {"%", {Dec("-7.5", 2, 1), 2}, "-1.5"},
          {"%", {Dec("7.5", 2, 1), 0}, "NULL"},
          {"+", {huge, huge}, "NULL"},
          {">", {huge, fine}, "true"}});
}

TEST(Functions, RoundingAndMaths) {
  Expect({{"round", {2.5}, "3.0"},
          {"bround", {2.5}, "2.0"},
          {"round", {1.005, 2}, "1.01"},
          {"round", {-0.2}, "0.0"},
          {"round", {1.25e20, -19}, "1.3E20"},
          {"round", {1250, -2}, "1300", "int"},
          {"round", {Dec("9.95", 3, 2), 1}, "10.0", "decimal(3,1)"},
          {"bround", {Dec("-0.25", 2, 2), 1}, "-0.2"},
          {"floor", {-1.5}, "-2", "bigint"},
          {"ceil", {Dec("-1.5", 2, 1)}, "-1", "decimal(2,0)"},
          {"format_number", {-1234567.891, 2}, "-1,234,567.89"},
          {"format_number", {123456, 1}, "123,456.0"},
          {"ln", {0}, "NULL"},
          {"sqrt", {-1}, "NULL"},
          {"log", {2, 8}, "3.0"},
          {"rand", {3}, "0.731057369148862"}});
}

TEST(Functions, Conditions) {
  Expect({{"=", {"1.4", 1}, "false"},
          {"=", {"x", 1}, "NULL"},
          {"=", {As(kDate, "2020-01-02"), "2020-1-2"}, "true"},
          {"<=>", {nullptr, nullptr}, "true"},
          {"<=>", {1, nullptr}, "false"},
          {"in", {1, 2, nullptr}, "NULL"},
          {"in", {"b", "a", nullptr, "b"}, "true"},
          {"between", {2, 1, "2"}, "true"},
          {"if", {Fn("=", {1, 2}), 1, "ABC"}, "ABC", "string"},
          {"coalesce", {nullptr, 1, 2.5}, "1.0"},
          {"nullif", {1, 1}, "NULL", "int"},
          {"greatest", {1, nullptr}, "NULL"},
          {"least", {"b", "a", "c"}, "a"}});
}

TEST(Functions, Strings) {
  Expect({{"concat", {"a", 1, 2.0}, "a12.0"},
          {"concat", {"a", nullptr}, "NULL"},
          {"concat_ws", {"-", nullptr, "", "b"}, "-b"},
          {"substr", {"ABC", 0, 2}, "AB"},
          {"substr", {"ABC", -4}, ""},
          {"substr", {"éàü", -2, 1}, "à"},
          {"substring_index", {"a.b.c", ".", -2}, "b.c"},
          {"length", {"éa"}, "2"},
          {"upper", {"éaж\xff"}, "ÉAЖ\xff"},
          {"initcap", {"tHe sOap"}, "The Soap"},
          {"trim", {"  a b "}, "a b"},
          {"lpad", {"hi", 5, "é?"}, "é?éhi"},
          {"rpad", {"hi", 1, "?"}, "h"},
          {"reverse", {"éab"}, "baé"},
          {"replace", {"aba", "", "x"}, "aba"},
          {"translate", {"abcd", "abc", "é2"}, "é2d"},
          {"instr", {"éab", "b"}, "3"},
          {"locate", {"a", "aba", 2}, "3"},
          {"find_in_set", {"b", "a,b"}, "2"},
          {"field", {"b", "a", "b"}, "2"},
          {"elt", {3, "a", "b"}, "NULL"},
          {"levenshtein", {"kitten", "sitting"}, "3"},
          {"conv", {"-1", 10, 16}, "FFFFFFFFFFFFFFFF"},
          {"hex", {Fn("unhex", {"abc"})}, "0ABC"},
          {"chr", {233}, "é"}});
}

TEST(Functions, Patterns) {
  Expect({{"like", {"_", "\\_"}, "true"},
          {"like", {"a", "\\_"}, "false"},
          {"like", {"é", "_"}, "true"},
          {"like", {"", "%"}, "true"},
          {"like", {"abab", "%a_"}, "true"},
          {"like", {"abc", "a%b"}, "false"},
          {"like", {"abc", "%b%"}, "true"},
          {"rlike", {"afofo", "fo"}, "true"},
          {"regexp_extract", {"ab", "a(b)"}, "b"},
          {"regexp_extract", {"x", "a(b)"}, ""},
          {"regexp_replace", {"abab", "(a)b", "$1\\$"}, "a$a$"},
          {"regexp_replace", {"aé", "x*", "-"}, "-a-é-"},
          {"regexp_replace", {"", "^", "-"}, "-"}});
}

TEST(Functions, Dates) {
  Expect(
      {{"year", {"2015-04-08 13:00:00"}, "2015"},
       {"dayofweek", {"2017-01-01"}, "1"},
       {"weekofyear", {"2016-01-01"}, "53"},
       {"minute", {"1960-01-01 10:20:30"}, "20"},
       {"date_add", {"9999-12-31", 1}, "NULL", "date"},
       {"datediff", {"2016-03-01", "2016-02-01 23:00:00"}, "29"},
       {"add_months", {"2014-02-28", 2}, "2014-04-30", "string"},
       {"months_between", {"1997-02-28 10:30:00", "1996-10-30"}, "3.94959677"},
       {"next_day", {"2015-01-14", "tu"}, "2015-01-20"},
       {"trunc", {"2015-06-17", "Q"}, "2015-04-01"},
       {"date_format",
        {"2015-04-08 00:05:00.25", "EEE d MMM yy 'at' h:mm a SSS"},
        "Wed 8 Apr 15 at 12:05 AM 250"},
       {"from_unixtime", {Fn("unix_timestamp", {"20090320", "yyyyMMdd"})}, "2009-03-20 00:00:00"},
       {"unix_timestamp", {"2009-03-20"}, "NULL"},
       {"unix_timestamp", {"2009-02-30 00:00:00"}, "NULL"},
       {"from_utc_timestamp", {"2020-01-01 00:00:00.5", "GMT-3:30"}, "2019-12-31 20:30:00.5"}});
}

TEST(Functions, RefusalsNameTheCause) {
  using testing::HasSubstr;
  EXPECT_THAT(Failure("nope", {}), HasSubstr("Unknown function `nope`"));
  EXPECT_THAT(Failure("reflect", {"a"}), HasSubstr("not supported"));
  EXPECT_THAT(Failure("substr", {"a"}), HasSubstr("takes 2 to 3 arguments, not 1"));
  EXPECT_THAT(Failure("and", {1, 2}), HasSubstr("must be a boolean"));
  EXPECT_THAT(Failure("<", {As(kDate, "2020-01-01"), 1}), HasSubstr("compare date with int"));
  EXPECT_THAT(Failure("rlike", {"a", "("}), HasSubstr("regular expression '('"));
  EXPECT_THAT(Failure("space", {2000000000}), HasSubstr("at most 64 MiB"));
}

TEST(Functions, EachNameIsListedOnce) {
  const auto list = ListFunctions();
  EXPECT_EQ(std::ranges::adjacent_find(list, std::greater_equal(), &FunctionSummary::name),
            list.end());
  EXPECT_TRUE(std::ranges::binary_search(list, "stddev", {}, &FunctionSummary::name));
}

// Finishes an aggregate over a column of `type`, whose values add up to `sum` over 3 rows.
ExprPtr Finish(std::string_view name, const Type& type, const char* sum) {
  return MakeAggregateCall(name, {MakeColumn(0, type)}, {}, [sum](const Aggregate& primitive) {
    return As(primitive.type, primitive.name == "sum" ? sum : "3");
  });
}

TEST(Aggregates, FinishWithHiveTypes) {
  EXPECT_EQ(Finish("sum", kTinyInt, "300")->type, kBigInt);
  EXPECT_THROW(Finish("sum", kBigInt, "9223372036854775808"), Error);
  EXPECT_EQ(Show(Finish("sum", kString, "98")), "98.0");
  EXPECT_EQ(Finish("sum", Type::Decimal(5, 2), "1")->type, Type::Decimal(15, 2));
  EXPECT_EQ(Show(Finish("avg", kInt, "1")), "0.3333333333333333");
  EXPECT_EQ(Show(Finish("avg", Type::Decimal(5, 2), "2")), "0.666667");
}

}  // namespace
}  // namespace colonnade
