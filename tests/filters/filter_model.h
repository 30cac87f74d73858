#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "support/cell_model.h"

namespace colonnade {

// HBase's filters at their plainest: every cell is offered, and nothing is skipped or bounded.
struct ModelFilter {
  enum Answer { kReject, kKeep, kKeepNoValue, kKeepLength };

  struct Offer {
    const ModelCell& cell;
    const std::vector<ModelCell>& row;
    size_t rows_given;
    uint32_t versions;
    bool reversed;
    std::string pass;  // Changes whenever a row is started again.
  };

  std::string text;
  std::function<Answer(const Offer&)> judge;
};

inline bool SameColumn(const ModelCell& a, const ModelCell& b) {
  return a.family == b.family && a.qualifier == b.qualifier;
}

inline std::vector<ModelCell> RunModel(const ModelFilter& filter,
                                       const std::vector<std::vector<ModelCell>>& rows,
                                       uint32_t versions, bool reversed) {
  std::vector<ModelCell> result;
  size_t rows_given = 0;
  for (const std::vector<ModelCell>& row : rows) {
    const size_t before = result.size();
    uint32_t kept = 0;
    for (size_t i = 0; i < row.size(); ++i) {
      if (i == 0 || !SameColumn(row[i], row[i - 1])) kept = 0;
      if (kept == versions) continue;
      const auto answer = filter.judge({row[i], row, rows_given, versions, reversed, row[i].row});
      if (answer == ModelFilter::kReject) continue;
      ++kept;
      std::string& value = result.emplace_back(row[i]).value;
      if (answer == ModelFilter::kKeepNoValue) value.clear();
      if (answer == ModelFilter::kKeepLength) value = {0, 0, 0, static_cast<char>(value.size())};
    }
    if (result.size() > before) ++rows_given;
  }
  return result;
}

// Makes filters as text, each with its model.
class RandomFilters {
 public:
  explicit RandomFilters(unsigned seed) : random_(seed) {}

  size_t Below(size_t count) { return random_() % count; }

  // Few and short, so that tests often hold.
  std::string Bytes(size_t least = 0) {
    std::string bytes;
    for (size_t size = least + Below(3); size > 0; --size) bytes += "aab'B\xFF"[Below(6)];
    return bytes;
  }
  std::string Family() { return Below(2) == 0 ? "a" : "b"; }

  ModelFilter Make(int depth) {
    switch (depth == 0 ? 9 : Below(9)) {
      case 0:
      case 1:
      case 2:
        return Both(Make(depth - 1), Make(depth - 1));
      case 3:
      case 4:
        return Either(Make(depth - 1), Make(depth - 1));
      case 5:
        return Skip(Make(depth - 1));
      case 6:
        return While(Make(depth - 1));
      default:
        return Below(3) == 0 ? RowLeaf() : CellLeaf();
    }
  }

 private:
  using Offer = ModelFilter::Offer;
  using Test = std::function<bool(const std::string&)>;

  static std::string Quoted(const std::string& bytes) {
    std::string text = "'";
    for (const char byte : bytes) text.append(byte == '\'' ? 2 : 1, byte);
    return text + "'";
  }

  static ModelFilter Leaf(std::string text, const std::function<bool(const Offer&)>& keeps) {
    return {std::move(text), [=](const Offer& offer) {
              return keeps(offer) ? ModelFilter::kKeep : ModelFilter::kReject;
            }};
  }

  static ModelFilter Both(const ModelFilter& a, const ModelFilter& b) {
    return {"(" + a.text + " AND " + b.text + ")", [=](const Offer& offer) {
              const auto first = a.judge(offer);
              if (first == ModelFilter::kReject) return first;
              const auto second = b.judge(offer);
              return second == ModelFilter::kKeep ? first : second;
            }};
  }

  static ModelFilter Either(const ModelFilter& a, const ModelFilter& b) {
    return {"(" + a.text + " OR " + b.text + ")", [=](const Offer& offer) {
              const auto first = a.judge(offer);
              const auto second = b.judge(offer);
              return second > ModelFilter::kKeep ? second : std::max(first, second);
            }};
  }

  static ModelFilter While(const ModelFilter& inner) {
    return {"WHILE " + inner.text, [=, stopped = false](const Offer& offer) mutable {
              const auto answer = stopped ? ModelFilter::kReject : inner.judge(offer);
              stopped = answer == ModelFilter::kReject;
              return answer;
            }};
  }

  static ModelFilter Skip(const ModelFilter& inner) {
    return {"SKIP " + inner.text,
            [=, key = std::string(), passes = false](const Offer& offer) mutable {
              if (std::exchange(key, offer.cell.row) != offer.cell.row) {
                passes = true;
                for (size_t i = 0; passes && i < offer.row.size(); ++i) {
                  const ModelCell& cell = offer.row[i];
                  if (i > offer.versions && SameColumn(cell, offer.row[i - offer.versions - 1]))
                    continue;
                  passes = inner.judge({cell, offer.row, offer.rows_given, offer.versions,
                                        offer.reversed, offer.pass + "+"}) != ModelFilter::kReject;
                }
              }
              return passes ? inner.judge(offer) : ModelFilter::kReject;
            }};
  }

  static ModelFilter Slice(std::string text, size_t limit, size_t offset) {
    using Columns = std::set<std::pair<std::string, std::string>>;
    return {std::move(text),
            [=, pass = std::string(), seen = Columns()](const Offer& offer) mutable {
              if (std::exchange(pass, offer.pass) != offer.pass) seen.clear();
              const bool is_new = seen.emplace(offer.cell.family, offer.cell.qualifier).second;
              return is_new && seen.size() > offset && seen.size() <= offset + limit
                         ? ModelFilter::kKeep
                         : ModelFilter::kReject;
            }};
  }

  std::pair<std::string, Test> Comparison() {
    const std::string operand = Bytes();
    const size_t op = Below(6);
    const size_t type = Below(5);
    if (type < 3) {
      const size_t cut = type == 0 ? operand.size() : std::string::npos;
      return {fmt::format("{}, {}", std::array{"<", "<=", "=", "!=", ">=", ">"}[op],
                          Quoted((type == 0 ? "binaryprefix:" : "binary:") + operand)),
              [=](const std::string& bytes) {
                const int order = bytes.compare(0, cut, operand);
                return std::array{order < 0,  order <= 0, order == 0,
                                  order != 0, order >= 0, order > 0}[op];
              }};
    }
    const bool wanted = op > 1;
    const std::string equals = wanted ? "=" : "!=";
    if (type == 3) {
      return {equals + ", 'substring:b'", [=](const std::string& bytes) {
                return (bytes.find_first_of("bB") != std::string::npos) == wanted;
              }};
    }
    return {equals + ", 'regexstring:^a[ab]'", [=](const std::string& bytes) {
              return (bytes.starts_with("aa") || bytes.starts_with("ab")) == wanted;
            }};
  }

  ModelFilter CellLeaf() {
    const auto [comparison, test] = Comparison();
    const std::string a = Bytes();
    const std::string b = Bytes() + "a";
    const size_t m = Below(4);
    const size_t n = Below(3);
    const bool flag = Below(2) == 0;
    const auto on = [&](const char* name, std::string ModelCell::* field) {
      return Leaf(fmt::format("{}({})", name, comparison),
                  [=](const Offer& offer) { return test(offer.cell.*field); });
    };
    switch (Below(12)) {
      case 0:
        return on("FamilyFilter", &ModelCell::family);
      case 1:
        return on("QualifierFilter", &ModelCell::qualifier);
      case 2:
        return on("ValueFilter", &ModelCell::value);
      case 3:
        return on("RowFilter", &ModelCell::row);
      case 4:
        return Leaf(fmt::format("MultipleColumnPrefixFilter({}, {})", Quoted(a + "b"), Quoted(b)),
                    [=](const Offer& offer) {
                      return offer.cell.qualifier.starts_with(a + "b") ||
                             offer.cell.qualifier.starts_with(b);
                    });
      case 5:
        return Leaf(
            fmt::format("ColumnRangeFilter({}, {}, {}, {})", Quoted(a), flag, Quoted(b), n > 0),
            [=](const Offer& offer) {
              const std::string& name = offer.cell.qualifier;
              return (a.empty() || name > a || (flag && name == a)) &&
                     (name < b || (n > 0 && name == b));
            });
      case 6:
        return Leaf(fmt::format("TimestampsFilter({}, {})", m, n), [=](const Offer& offer) {
          return offer.cell.timestamp == int64_t(m) || offer.cell.timestamp == int64_t(n);
        });
      case 7:
        return Slice(fmt::format("ColumnPaginationFilter({}, {})", m, n), m, n);
      case 8:
        return flag ? Slice("FirstKeyOnlyFilter()", 1, 0)
                    : Slice(fmt::format("ColumnCountGetFilter({})", m), m, 0);
      case 9:
        return {fmt::format("KeyOnlyFilter({})", flag), [=](const Offer&) {
                  return flag ? ModelFilter::kKeepLength : ModelFilter::kKeepNoValue;
                }};
      case 10:
        return Leaf("ColumnPrefixFilter(" + Quoted(a) + ")",
                    [=](const Offer& offer) { return offer.cell.qualifier.starts_with(a); });
      default:
        return Leaf(fmt::format("ColumnValueFilter('a', {}, {})", Quoted(a), comparison),
                    [=](const Offer& offer) {
                      return SameColumn(offer.cell, {"", "a", a}) && test(offer.cell.value);
                    });
    }
  }

  ModelFilter RowLeaf() {
    const auto [comparison, test] = Comparison();
    const std::string bytes = Bytes();
    const ModelCell column = {"", Family(), Below(2) == 0 ? "a" : ""};
    const std::string names = Quoted(column.family) + ", " + Quoted(column.qualifier);
    const size_t count = Below(6);
    const bool drop = Below(2) == 0;
    const bool latest = Below(2) == 0;
    const bool exclude = Below(2) == 0;
    switch (Below(6)) {
      case 0:
        return Leaf("PrefixFilter(" + Quoted(bytes) + ")",
                    [=](const Offer& offer) { return offer.cell.row.starts_with(bytes); });
      case 1:
        return Leaf("InclusiveStopFilter(" + Quoted(bytes) + ")", [=](const Offer& offer) {
          return offer.reversed ? offer.cell.row >= bytes : offer.cell.row <= bytes;
        });
      case 2:
        return Leaf(fmt::format("PageFilter({})", count),
                    [=](const Offer& offer) { return offer.rows_given < count; });
      case 3:
        return Leaf(fmt::format("DependentColumnFilter({}, {}, {})", names, drop, comparison),
                    [=](const Offer& offer) {
                      if (drop && SameColumn(offer.cell, column)) return false;
                      return std::ranges::any_of(offer.row, [&](const ModelCell& cell) {
                        return cell.timestamp == offer.cell.timestamp && SameColumn(cell, column) &&
                               test(cell.value);
                      });
                    });
      default:
        return Leaf(fmt::format("SingleColumnValue{}Filter({}, {}, {}, {})",
                                exclude ? "Exclude" : "", names, comparison, drop, latest),
                    [=](const Offer& offer) {
                      if (exclude && SameColumn(offer.cell, column)) return false;
                      bool missing = true;
                      for (const ModelCell& cell : offer.row) {
                        if (!SameColumn(cell, column)) continue;
                        if (test(cell.value)) return true;
                        if (latest) return false;
                        missing = false;
                      }
                      return missing && !drop;
                    });
    }
  }

  std::mt19937 random_;
};

}  // namespace colonnade
