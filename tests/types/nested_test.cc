// The encoding of nested values, against a plain tree.

#include "types/nested.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <random>

#include "base/error.h"
#include "types/type_parser.h"

namespace colonnade {
namespace {

struct Tree {
  bool is_null = false;
  Value leaf;
  std::vector<Tree> parts;
};

// As ORDER BY does: negative, zero or positive.
int CompareTrees(const Tree& a, const Tree& b) {
  if (a.is_null || b.is_null) return int{a.is_null} - int{b.is_null};
  if (const auto* x = std::get_if<double>(&a.leaf)) {
    const double y = std::get<double>(b.leaf);
    return int{SqlLess(y, *x)} - int{SqlLess(*x, y)};
  }
  if (a.leaf != b.leaf) return a.leaf < b.leaf ? -1 : 1;
  for (size_t i = 0; i < std::min(a.parts.size(), b.parts.size()); ++i) {
    if (const int order = CompareTrees(a.parts[i], b.parts[i]); order != 0) return order;
  }
  return static_cast<int>(a.parts.size()) - static_cast<int>(b.parts.size());
}

class TreeMaker {
 public:
  Tree Make(const Type& type, bool may_be_null) {
    if (may_be_null && random_() % 6 == 0) return {.is_null = true};
    if (!type.is_nested()) return {.leaf = Leaf(type)};
    Tree tree;
    if (type.id == TypeId::kStruct) {
      for (const Field& field : *type.fields) tree.parts.push_back(Make(field.type, true));
    } else if (type.id == TypeId::kUnion) {
      const size_t tag = random_() % type.fields->size();
      tree.parts = {{.leaf = static_cast<Int128>(tag)}, Make(type.field(tag), true)};
    } else {
      for (size_t count = random_() % 4; count > 0; --count) {
        tree.parts.push_back(Make(type.field(0), true));
      }
    }
    return tree;
  }

 private:
  Value Leaf(const Type& type) {
    using Limits = std::numeric_limits<double>;
    constexpr double kDoubles[] = {0.0,
                                   -0.0,
                                   1.5,
                                   -1.5,
                                   Limits::denorm_min(),
                                   Limits::infinity(),
                                   -Limits::infinity(),
                                   Limits::quiet_NaN(),
                                   -Limits::quiet_NaN()};
    if (type.id == TypeId::kDouble) return kDoubles[random_() % std::size(kDoubles)];
    if (type.id == TypeId::kString) {
      std::string text(random_() % 4, '\0');
      for (char& byte : text) byte = "\0\1\2\x20\x30\xff"[random_() % 6];
      return text;
    }
    // Around each power of 256, where the width changes.
    const Int128 edge = Int128{1} << 8 * (random_() % (type.id == TypeId::kBigInt ? 8 : 16));
    return (random_() % 2 == 0 ? edge : -edge) + static_cast<int>(random_() % 3) - 1;
  }

  std::mt19937_64 random_{11};
};

std::string EncodeTree(const Tree& tree) {
  std::string value;
  for (const Tree& part : tree.parts) {
    if (part.is_null) {
      value += kNullItem;
    } else if (const auto* integer = std::get_if<Int128>(&part.leaf)) {
      AppendIntegerItem(value, *integer);
    } else if (const auto* number = std::get_if<double>(&part.leaf)) {
      AppendFloatingItem(value, *number);
    } else if (const auto* text = std::get_if<std::string>(&part.leaf)) {
      AppendTextItem(value, *text);
    } else {
      AppendNestedItem(value, EncodeTree(part));
    }
  }
  return value;
}

// Takes the values apart down to their leaves, and puts them together again.
Vector Rebuilt(const Vector& values) {
  if (!values.type().is_nested()) return values;
  Unnested parts = Unnest(values);
  for (Vector& child : parts.children) child = Rebuilt(child);
  return Nest(values.type(), parts, values.size(), values.nulls());
}

TEST(Nested, BytesKeepOrderAndEquality) {
  TreeMaker maker;
  for (const char* name :
       {"array<bigint>", "array<decimal(38,0)>", "array<double>", "array<string>",
        "array<array<string>>", "struct<a:array<struct<b:string,c:double>>,d:bigint>",
        "uniontype<string,array<bigint>>"}) {
    const Type type = ParseTypeName(name);
    ASSERT_EQ(type.ToString(), name);
    std::vector<Tree> trees;
    VectorBuilder builder(type);
    for (int i = 0; i < 150; ++i) {
      builder.Append(std::string_view(EncodeTree(trees.emplace_back(maker.Make(type, false)))));
    }
    const Vector values = builder.Finish();
    const auto* bytes = values.values<std::string_view>();
    const Vector rebuilt = Rebuilt(values);
    for (size_t i = 0; i < trees.size(); ++i) {
      ASSERT_EQ(rebuilt.values<std::string_view>()[i], bytes[i]) << name;
      for (size_t j = 0; j < i; ++j) {
        ASSERT_TRUE((bytes[i] <=> bytes[j]) == (CompareTrees(trees[i], trees[j]) <=> 0)) << name;
      }
    }
  }
}

TEST(Nested, StoredBytesDoNotChange) {
  const Tree inner = {.parts = {{.leaf = Int128{-257}}}};
  const Tree tree = {.parts = {{.leaf = Int128{0}},
                               {.leaf = Int128{256}},
                               {.leaf = 1.0},
                               {.leaf = std::string("a\1")},
                               {.is_null = true},
                               inner}};
  using namespace std::string_literals;
  EXPECT_EQ(EncodeTree(tree),
            "\x80"
            "\x82\x01\x00"
            "\x10\xbf\xf0\0\0\0\0\0\0"
            "\x20\x61\x01\x02\x00"
            "\xff"
            "\x30\x7d\xfe\xff\x00"s);
}

TEST(Nested, PiecesAreItems) {
  std::string split;
  AppendTextItems(split, std::string_view("\1,,a\0", 5), ',');
  EXPECT_EQ(split, EncodeTree({.parts = {{.leaf = std::string("\1")},
                                         {.leaf = std::string()},
                                         {.leaf = std::string("a\0", 2)}}}));
}

TEST(Nested, AMapKeepsTheLastOfEqualKeys) {
  const auto map = [](std::initializer_list<int> items) {
    std::string value;
    for (const int item : items) AppendIntegerItem(value, item);
    return value;
  };
  std::string value = map({5, 1, -1, 2, 5, 3});
  SortMapEntries(value);
  EXPECT_EQ(value, map({-1, 2, 5, 3}));
}

TEST(Nested, AnItemThatIsCutShortIsRefused) {
  const std::string whole =
      EncodeTree({.parts = {{.parts = {{.leaf = std::string("ab")}, {.leaf = 1.0}}}}});
  for (size_t size = 1; size < whole.size(); ++size) {
    std::string_view cut(whole.data(), size);
    EXPECT_THROW(TakeItem(cut), Error) << size;
  }
}

TEST(Nested, TypeNamesAreChecked) {
  EXPECT_EQ(ParseTypeName(" MAP< int , Struct<`a``b`:timestamp with local time zone> >").ToString(),
            "map<int,struct<`a``b`:timestamp with local time zone>>");
  std::string deep;
  for (int i = 0; i < 100'000; ++i) deep += "array<";
  for (const char* bad :
       {"array<int", "array<int,int>", "int x", "struct<int>", "", deep.c_str()}) {
    EXPECT_THROW(ParseTypeName(bad), Error);
  }
}

}  // namespace
}  // namespace colonnade
