// Queries that only DuckDB runs, against nested loops over seeded rows.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <random>

#include "database/test_database.h"

namespace colonnade {
namespace {

using Nullable = std::optional<int>;

struct Item {
  int id;
  Nullable k;
  Nullable g;
};

using Items = std::vector<Item>;
using Match = std::function<bool(const Item& a, const Item& b)>;

std::string Text(Nullable value) { return value ? std::to_string(*value) : "NULL"; }
bool Equal(Nullable a, Nullable b) { return a && a == b; }

class DuckModel : public testing::TestWithParam<int>, public TestDatabase {
 protected:
  Items Create(std::string_view table, int rows) {
    const auto draw = [&](unsigned values) {
      return random_() % 6 == 0 ? Nullable() : static_cast<int>(random_() % values);
    };
    Items items;
    Lines values;
    for (int id = 0; id < rows; ++id) {
      items.push_back({id, draw(12), draw(5)});
      values.push_back(fmt::format("({}, {}, {})", id, Text(items.back().k), Text(items.back().g)));
    }
    Rows(fmt::format("CREATE TABLE {} (id int, k int, g int)", table));
    Rows(fmt::format("INSERT INTO {} VALUES {}", table, fmt::join(values, ", ")));
    return items;
  }

  void ExpectRows(const std::string& sql, Lines expected) {
    std::ranges::sort(expected);
    for (Lines rows : {Rows(sql), RowsFromDuck(sql)}) {
      std::ranges::sort(rows);
      EXPECT_EQ(rows, expected) << sql;
    }
  }

  Items Matches(const Item& ours, const Match& match) const { return MatchesIn(b, ours, match); }
  static Items MatchesIn(const Items& items, const Item& ours, const Match& match) {
    Items found;
    for (const Item& theirs : items) {
      if (match(ours, theirs)) found.push_back(theirs);
    }
    return found;
  }

  // `condition` must keep the rows of a that match no row of b.
  void ExpectUnmatched(const std::string& condition, const Match& match) {
    Lines ids;
    for (const Item& item : a) {
      if (Matches(item, match).empty()) ids.push_back(Text(item.id));
    }
    ExpectRows("SELECT id FROM a WHERE " + condition, ids);
  }

  void ExpectJoins(const std::string& condition, const Match& match) {
    std::map<std::string, Lines> by_kind;
    const auto add = [&](std::initializer_list<const char*> kinds, const std::string& row) {
      for (const char* kind : kinds) by_kind[kind].push_back(row);
    };
    for (const Item& ours : a) {
      const Items found = Matches(ours, match);
      if (found.empty()) add({"LEFT", "FULL"}, Text(ours.id) + " | NULL");
      add({found.empty() ? "LEFT ANTI" : "LEFT SEMI"}, Text(ours.id));
      for (const Item& theirs : found) {
        add({"INNER", "LEFT", "RIGHT", "FULL"}, Text(ours.id) + " | " + Text(theirs.id));
      }
    }
    for (const Item& theirs : b) {
      if (std::ranges::none_of(a, [&](const Item& ours) { return match(ours, theirs); })) {
        add({"RIGHT", "FULL"}, "NULL | " + Text(theirs.id));
      }
    }
    for (const std::string kind : {"INNER", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI"}) {
      ExpectRows(fmt::format("SELECT a.id{} FROM a {} JOIN b ON {}",
                             kind.starts_with("LEFT ") ? "" : ", b.id", kind, condition),
                 by_kind[kind]);
    }
  }

  std::mt19937 random_{static_cast<unsigned>(GetParam())};
  const Items a = Create("a", 40);
  const Items b = Create("b", 9);
};

TEST_P(DuckModel, NotInIsUnknownBesideANull) {
  const auto may_equal = [](const Item& x, const Item& y) { return !x.k || !y.k || x.k == y.k; };
  ExpectUnmatched("k NOT IN (SELECT k FROM b)", may_equal);
  ExpectUnmatched("k NOT IN (SELECT k FROM b WHERE k IS NOT NULL)",
                  [&](const Item& x, const Item& y) { return y.k && may_equal(x, y); });
  ExpectUnmatched("k NOT IN (SELECT k FROM b WHERE b.g = a.g)",
                  [&](const Item& x, const Item& y) { return Equal(x.g, y.g) && may_equal(x, y); });
}

TEST_P(DuckModel, SubqueriesSeeTheOuterRow) {
  ExpectUnmatched("NOT EXISTS (SELECT 1 FROM b WHERE b.k + 1 = a.k * 2 AND b.id < a.id)",
                  [](const Item& x, const Item& y) {
                    return x.k && y.k && *y.k + 1 == *x.k * 2 && y.id < x.id;
                  });
  Lines rows;
  for (const Item& ours : a) {
    const auto below = [](const Item& x, const Item& y) { return y.k && y.k < x.k; };
    Nullable most;
    for (const Item& theirs : b) {
      if (Equal(ours.g, theirs.g) && ours.k && theirs.k) {
        most = std::max(most, Nullable(*ours.k + *theirs.k));
      }
    }
    rows.push_back(
        fmt::format("{} | {} | {}", ours.id, Matches(ours, below).size() + 1, Text(most)));
  }
  ExpectRows(
      "SELECT id, (SELECT count(*) FROM b WHERE b.k < a.k) + 1, "
      "(SELECT max(b.k + a.k) FROM b WHERE b.g = a.g) FROM a",
      rows);
}

TEST_P(DuckModel, JoinsTakeAnyCondition) {
  ExpectJoins("a.k < b.k - 6",
              [](const Item& x, const Item& y) { return x.k && y.k && *x.k < *y.k - 6; });
  ExpectJoins("a.k = b.k AND a.id > 20 OR a.id = b.id", [](const Item& x, const Item& y) {
    return (Equal(x.k, y.k) && x.id > 20) || x.id == y.id;
  });
  ExpectJoins("(a.k = b.k OR b.g = a.g OR a.id = b.id + 1) AND a.id > b.id",
              [](const Item& x, const Item& y) {
                return (Equal(x.k, y.k) || Equal(x.g, y.g) || x.id == y.id + 1) && x.id > y.id;
              });
  ExpectJoins("a.k = b.k OR a.g = b.g",
              [](const Item& x, const Item& y) { return Equal(x.k, y.k) || Equal(x.g, y.g); });
  ExpectJoins("a.g = b.g AND (a.k = b.k OR a.id + b.id < 20)", [](const Item& x, const Item& y) {
    return Equal(x.g, y.g) && (Equal(x.k, y.k) || x.id + y.id < 20);
  });
}

TEST_P(DuckModel, JoinsWithAlternativesNest) {
  Lines expected;
  for (const Item& first : a) {
    Items seconds = Matches(
        first, [](const Item& x, const Item& y) { return Equal(x.k, y.k) || x.id == y.id; });
    if (seconds.empty()) expected.push_back(fmt::format("{} | NULL | NULL", first.id));
    for (const Item& second : seconds) {
      for (const Item& third : a) {
        if (third.id != second.id && !Equal(third.k, second.g)) continue;
        expected.push_back(fmt::format("{} | {} | {}", first.id, second.id, third.id));
      }
    }
  }
  ExpectRows(
      "SELECT a.id, b.id, c.id FROM a LEFT JOIN b ON a.k = b.k OR a.id = b.id "
      "LEFT JOIN a c ON c.id = b.id OR c.k = b.g",
      expected);
}

TEST_P(DuckModel, FirstRanksNeedFewRows) {
  Create("big", 6000);
  Rows("DELETE FROM big WHERE id % 7 = 0");
  const Lines keys = {"k",
                      "id % 500 - 250",
                      "(k - 5) * -0.0d",
                      "sqrt(id % 300 - 3)",
                      "concat('long head', k)",
                      "concat(id % 90, 'x')",
                      "cast(id % 200 - k AS decimal(38, 20))"};
  const Lines groups = {"", "PARTITION BY g", "PARTITION BY g, concat('n', id % 9)"};
  const Lines orders = {"", "DESC", "NULLS FIRST", "DESC NULLS LAST"};
  const Lines ranks = {"row_number", "rank", "dense_rank"};
  const Lines tests = {"n = 1", "n < 4", "2 >= n AND id > 9", "n IN (2, 5)", "n > 590"};
  const auto any = [&](const Lines& choices) { return choices[random_() % choices.size()]; };
  for (int round = 0; round < 40; ++round) {
    const std::string rank = any(ranks);
    const std::string sql = fmt::format(
        "SELECT id, {}() OVER ({} ORDER BY {} {}{}) n FROM big WHERE id > 50 QUALIFY {} ORDER BY "
        "id",
        rank, any(groups), any(keys), any(orders),
        rank == "row_number" || round % 2 == 0 ? ", id DESC" : "", any(tests));
    EXPECT_EQ(Rows(sql), RowsFromDuck(sql)) << sql;
  }
  EXPECT_THAT(Rows("EXPLAIN ANALYZE SELECT id FROM big QUALIFY rank() OVER (PARTITION BY g ORDER "
                   "BY id) < 3"),
              testing::Contains(testing::HasSubstr("12 kept for the window")));
}

TEST_P(DuckModel, OrderSurvivesTheStepsAboveIt) {
  Items sorted = Create("big", 10'000);
  std::ranges::stable_sort(sorted, std::greater(), [](const Item& x) { return x.k.value_or(99); });
  Lines all;
  Lines picked;
  for (const Item& item : sorted) {
    if (all.size() < 5000 && item.g == 1) picked.push_back(Text(item.id));
    all.push_back(Text(item.id + 1));
  }
  EXPECT_EQ(RowsFromDuck("SELECT id + 1 FROM big ORDER BY k DESC, id"), all);
  EXPECT_EQ(RowsFromDuck("SELECT id FROM (SELECT * FROM big ORDER BY k DESC, id LIMIT 5000) top "
                         "WHERE g = 1"),
            picked);
}

// Every frame with ends within two rows or values of the current row, in both directions.
TEST_P(DuckModel, WindowFrames) {
  const std::vector<Nullable> ends = {std::nullopt, -2, 0, 1};
  const auto bound = [](Nullable end, const char* unbounded) {
    if (!end) return fmt::format("UNBOUNDED {}", unbounded);
    return fmt::format("{} {}", std::abs(*end), *end < 0 ? "PRECEDING" : "FOLLOWING");
  };
  for (const Nullable start : ends) {
    for (const Nullable end : ends) {
      if (start && end && *start > *end) continue;
      const auto within = [&](int distance) {
        return (!start || distance >= *start) && (!end || distance <= *end);
      };
      Lines expected;
      for (const Item& ours : a) {
        const Items partition =
            MatchesIn(a, ours, [](const Item& x, const Item& y) { return x.g == y.g; });
        const auto place = std::ranges::find(partition, ours.id, &Item::id) - partition.begin();
        Lines rows;
        int ascending = 0;
        int descending = 0;
        for (int i = 0; const Item& theirs : partition) {
          if (within(static_cast<int>(i++ - place))) rows.push_back(Text(theirs.id));
          const int distance = theirs.k.value_or(1000) - ours.k.value_or(1000);
          // At any distance from a NULL are just the NULLs.
          const bool both_null = !ours.k && !theirs.k;
          ascending += both_null || within(distance) ? 1 : 0;
          descending += both_null || within(-distance) ? 1 : 0;
        }
        expected.push_back(fmt::format("{} | [{}] | {} | {}", ours.id, fmt::join(rows, ","),
                                       ascending, descending));
      }
      ExpectRows(
          fmt::format(
              "SELECT id, collect_list(id) OVER (w ORDER BY id ROWS {0}), "
              "count(*) OVER (w ORDER BY k RANGE {0}), count(*) OVER (w ORDER BY k DESC RANGE {0}) "
              "FROM a WINDOW w AS (PARTITION BY g)",
              fmt::format("BETWEEN {} AND {}", bound(start, "PRECEDING"), bound(end, "FOLLOWING"))),
          expected);
    }
  }
}

// DuckDB turns this into an aggregate, which must keep the rows whose key is NULL.
TEST_P(DuckModel, FirstRowsOfEachGroup) {
  for (const size_t wanted : {1, 3}) {
    Lines expected;
    for (const Item& ours : a) {
      const Items before = MatchesIn(a, ours, [](const Item& x, const Item& y) {
        return x.g == y.g && y.k.value_or(1000) * 1000 + y.id > x.k.value_or(1000) * 1000 + x.id;
      });
      if (before.size() < wanted)
        expected.push_back(
            fmt::format("{} | {} | {}", Text(ours.g), Text(ours.k), before.size() + 1));
    }
    ExpectRows(fmt::format("SELECT g, k, row_number() OVER (PARTITION BY g ORDER BY k DESC) n FROM "
                           "a QUALIFY n <= {}",
                           wanted),
               expected);
  }
}

TEST_P(DuckModel, SubqueriesThatTestForInequality) {
  const auto differ = [](Nullable x, Nullable y) { return x && y && x != y; };
  ExpectUnmatched(
      "NOT EXISTS (SELECT 1 FROM b WHERE b.g = a.g AND b.k <> a.k)",
      [&](const Item& x, const Item& y) { return Equal(x.g, y.g) && differ(x.k, y.k); });
  ExpectUnmatched("NOT EXISTS (SELECT 1 FROM b WHERE b.k <> a.k AND b.id > a.id)",
                  [&](const Item& x, const Item& y) { return differ(x.k, y.k) && y.id > x.id; });
}

TEST_P(DuckModel, AllOfASubquery) {
  ExpectUnmatched("k > ALL (SELECT k FROM b WHERE b.g = a.g AND b.id < 9)",
                  [](const Item& x, const Item& y) {
                    return Equal(x.g, y.g) && y.id < 9 && !(x.k && y.k && x.k > y.k);
                  });
}

INSTANTIATE_TEST_SUITE_P(Seeds, DuckModel, testing::Values(1, 2, 3));

}  // namespace
}  // namespace colonnade
