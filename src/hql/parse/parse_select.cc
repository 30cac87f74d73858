#include <limits>
#include <set>

#include "hql/parse/fault.h"
#include "hql/parse/grammar.h"

namespace colonnade::hql {
namespace {

std::vector<ColumnPattern> ParseColumns(Scanner& in) {
  std::vector<ColumnPattern> columns;
  if (in.Accept("*")) return columns;
  do {
    columns.push_back(ParseColumnPattern(in));
  } while (in.Accept(","));
  return columns;
}

class SelectOptionParser {
 public:
  SelectOptionParser(Scanner& in, Select& select) : in_(in), select_(select) {}

  void ParseAll() {
    while (in_.AtName()) {
      if (!AcceptLimit() && !AcceptOutputOption() && !AcceptReadOption()) {
        in_.Expected("an option (`help select` lists them)");
      }
    }
    select_.max_versions = static_cast<uint32_t>(versions_);
    if (select_.limits.row_offset != 0 && select_.limits.cell_offset != 0) {
      in_.Reject("OFFSET and CELL_OFFSET cannot be used together");
    }
  }

 private:
  bool AcceptCount(std::string_view keyword, uint64_t& count,
                   int64_t most = std::numeric_limits<int64_t>::max()) {
    if (!in_.Peek(keyword)) return false;
    if (!given_.insert(&count).second) in_.Reject(fmt::format("{} is given twice", keyword));
    in_.Expect(keyword);
    count = static_cast<uint64_t>(in_.Number(keyword, most));
    return true;
  }

  bool AcceptLimit() {
    constexpr int64_t kMaxVersions = std::numeric_limits<uint32_t>::max();
    ScanLimits& limits = select_.limits;
    return AcceptCount("MAX_VERSIONS", versions_, kMaxVersions) ||
           AcceptCount("REVS", versions_, kMaxVersions) || AcceptCount("LIMIT", limits.rows) ||
           AcceptCount("OFFSET", limits.row_offset) || AcceptCount("CELL_LIMIT", limits.cells) ||
           AcceptCount("CELL_OFFSET", limits.cell_offset) ||
           AcceptCount("CELL_LIMIT_PER_FAMILY", limits.cells_per_family);
  }

  bool AcceptOutputOption() {
    if (in_.Accept("DISPLAY_TIMESTAMPS")) {
      if (select_.times == Select::Times::kHidden) select_.times = Select::Times::kShown;
    } else if (in_.Accept("NO_TIMESTAMPS")) {
      select_.times = Select::Times::kHidden;
    } else if (in_.Accept("KEYS_ONLY")) {
      select_.keys_only = true;
    } else if (in_.Accept("INTO FILE")) {
      select_.file = in_.String("a file's name");
    } else if (in_.Accept("DISPLAY_REVISIONS")) {
      select_.revisions = true;
    } else {
      return AcceptFormatOption(in_, select_.format);
    }
    return true;
  }

  bool AcceptReadOption() {
    if (in_.Accept("RETURN_DELETES")) {
      select_.return_deletes = true;
    } else if (in_.Accept("SCAN_AND_FILTER_ROWS")) {
      select_.sort_rows = true;
    } else {
      return in_.Accept("NO_CACHE") || AcceptCount("BUCKETS", ignored_buckets_);
    }
    return true;
  }

  Scanner& in_;
  Select& select_;
  uint64_t versions_ = 0;
  uint64_t ignored_buckets_ = 0;
  std::set<const uint64_t*> given_;
};

void ParseWhereAndOptions(Scanner& in, Select& select) {
  if (in.Accept("WHERE")) select.where = ParseWhere(in);
  SelectOptionParser(in, select).ParseAll();
}

}  // namespace

Select ParseSelect(Scanner& in) {
  Select select;
  const bool cells_is_family = in.Peek("CELLS FROM") || in.Peek("CELLS ,") || in.Peek("CELLS :");
  if (!cells_is_family) in.Accept("CELLS");
  select.columns = ParseColumns(in);
  in.Expect("FROM");
  select.table = in.Name("a table's name");
  ParseWhereAndOptions(in, select);
  return select;
}

Select ParseDump(Scanner& in) {
  Select select;
  select.times = Select::Times::kNanoseconds;
  in.Expect("TABLE");
  select.table = in.Name("a table's name");
  if (in.Accept("COLUMNS")) select.columns = ParseColumns(in);
  ParseWhereAndOptions(in, select);
  return select;
}

}  // namespace colonnade::hql
