#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <span>
#include <utility>

#include "base/error.h"
#include "filters/byte_test.h"
#include "hbase_rules/names.h"
#include "python/bindings.h"
#include "python/values.h"
#include "types/vector.h"

namespace colonnade::python {
namespace {

using OptionalTime = std::optional<int64_t>;

nb::bytes BytesOf(std::string_view bytes) { return nb::bytes(bytes.data(), bytes.size()); }

std::string KeyFromPython(nb::handle key) { return BytesFromPython(key, "A row's key"); }

std::string TableNameFromPython(nb::handle name) { return BytesFromPython(name, "A table's name"); }

std::vector<ColumnSelector> ColumnsFromPython(nb::handle columns) {
  std::vector<ColumnSelector> selectors;
  if (columns.is_none()) return selectors;
  if (PyUnicode_Check(columns.ptr()) || PyBytes_Check(columns.ptr())) {
    throw nb::type_error("columns must be a list of columns, not one string");
  }
  for (const nb::handle column : columns) {
    selectors.push_back(hbase::ParseColumn(BytesFromPython(column, "A column")));
  }
  return selectors;
}

// A change of the cell `family:qualifier`.
CellMutation ChangeOf(Op op, nb::handle column) {
  const std::string name = BytesFromPython(column, "A column");
  const size_t colon = name.find(':');
  if (colon == std::string::npos) {
    Fail(ErrorCode::kInvalid, "The column '{}' must be written as family:qualifier",
         hbase::Printable(name));
  }
  return {op, name.substr(0, colon), name.substr(colon + 1)};
}

ReadOptions ReadingOf(nb::handle columns, OptionalTime before) {
  ReadOptions options{.columns = ColumnsFromPython(columns)};
  if (before) options.max_time = *before;
  return options;
}

nb::object CellToPython(const Cell& cell, bool with_time) {
  if (!with_time) return BytesOf(cell.value);
  return nb::make_tuple(BytesOf(cell.value), cell.timestamp);
}

// Its members that Python calls need the GIL, and let go of it while the engine works.
class BoundTable {
 public:
  BoundTable(const LinkHandle& link, nb::handle name)
      : table_(link->Use([&, text = TableNameFromPython(name)](Database& database) {
          return Adopted<Table>(link.shared, database.OpenTable(text));
        })) {}

  const Adopted<Table>& table() const { return table_; }

  nb::dict GetRow(nb::handle key, nb::handle columns, OptionalTime before, bool with_times) {
    return ToDict(Get(key, ReadingOf(columns, before)).cells, with_times);
  }

  nb::list GetRows(nb::handle keys, nb::handle columns, OptionalTime before, bool with_times) {
    if (PyUnicode_Check(keys.ptr()) || PyBytes_Check(keys.ptr())) {
      throw nb::type_error("rows must be a list of keys, not one key");
    }
    std::vector<std::string> wanted;
    for (const nb::handle key : keys) wanted.push_back(KeyFromPython(key));
    const ReadOptions options = ReadingOf(columns, before);
    nb::list found;
    for (const Row& row :
         table_.Use([&](Table& table) { return table.MultiGet(wanted, options); })) {
      if (!row.cells.empty()) found.append(ToPair(row.cells, with_times));
    }
    return found;
  }

  nb::list GetVersions(nb::handle key, nb::handle column, uint32_t versions, OptionalTime before,
                       bool with_times) {
    CellMutation cell = ChangeOf(Op::kPut, column);
    ReadOptions options = ReadingOf(nb::none(), before);
    options.columns.push_back({std::move(cell.family), std::move(cell.qualifier)});
    options.versions = versions;
    const Row row = Get(key, options);
    nb::list found;
    for (const Cell& version : row.cells) found.append(CellToPython(version, with_times));
    return found;
  }

  int64_t Increment(nb::handle key, nb::handle column, int64_t amount) {
    const std::string row = KeyFromPython(key);
    const CellMutation cell = ChangeOf(Op::kIncrement, column);
    return table_.Use(
        [&](Table& table) { return table.Increment(row, cell.family, cell.qualifier, amount); });
  }

  nb::tuple ToPair(std::span<const Cell> cells, bool with_times) {
    return nb::make_tuple(BytesOf(cells.front().row), ToDict(cells, with_times));
  }

 private:
  static constexpr size_t kRememberedNames = 256;

  Row Get(nb::handle key, const ReadOptions& options) const {
    const std::string row = KeyFromPython(key);
    return table_.Use([&](Table& table) { return table.Get(row, options); });
  }

  nb::dict ToDict(std::span<const Cell> cells, bool with_times) {
    nb::dict row;
    for (size_t place = 0; const Cell& cell : cells) {
      const nb::object value = CellToPython(cell, with_times);
      if (PyDict_SetItem(row.ptr(), NameOf(cell, place++).ptr(), value.ptr()) != 0) {
        throw nb::python_error();
      }
    }
    return row;
  }

  // Rows mostly have the same columns, and a name that is used again needs no copy and no hashing.
  nb::object NameOf(const Cell& cell, size_t place) {
    nb::object& last = names_[place % kRememberedNames];
    if (last.is_valid()) {
      const std::string_view name(PyBytes_AS_STRING(last.ptr()), PyBytes_GET_SIZE(last.ptr()));
      if (name.size() == cell.family.size() + 1 + cell.qualifier.size() &&
          name[cell.family.size()] == ':' && name.starts_with(cell.family) &&
          name.ends_with(cell.qualifier)) {
        return last;
      }
    }
    return last = BytesOf(hbase::ColumnText(cell));
  }

  Adopted<Table> table_;
  std::vector<nb::object> names_{kRememberedNames};  // Guarded by the GIL.
};

// Changes that wait to be applied together. The GIL guards them.
class BoundBatch {
 public:
  // The table must outlive this. With `most_cells` above 0, so many are sent unasked.
  BoundBatch(const BoundTable& table, OptionalTime time, size_t most_cells, bool sync)
      : table_(table.table()),
        time_(time.value_or(kNow)),
        most_cells_(most_cells),
        durability_(sync ? Durability::kSynced : Durability::kRelaxed) {}

  void Put(nb::handle key, nb::handle data) {
    RowMutation row{KeyFromPython(key)};
    const nb::dict cells = PyDict_Check(data.ptr()) ? nb::borrow<nb::dict>(data) : DictOf(data);
    row.cells.reserve(cells.size());
    for (const auto [column, value] : cells) {
      CellMutation& cell = row.cells.emplace_back(ChangeOf(Op::kPut, column));
      cell.value = BytesFromPython(value, "A cell's value");
      cell.timestamp = time_;
    }
    Add(std::move(row));
  }

  void Delete(nb::handle key, nb::handle columns) {
    RowMutation row{KeyFromPython(key)};
    if (columns.is_none()) row.Delete(Op::kDeleteRow, {}, {}, time_);
    for (const auto& [family, qualifier] : ColumnsFromPython(columns)) {
      row.Delete(qualifier ? Op::kDeleteColumn : Op::kDeleteFamily, family, qualifier.value_or(""),
                 time_);
    }
    Add(std::move(row));
  }

  void Send() {
    std::vector<RowMutation> rows = std::exchange(rows_, {});
    cells_ = 0;
    table_.Use([&](Table& table) {
      if (!rows.empty()) table.Batch(rows, durability_);
      rows.clear();
    });
  }

  void Clear() {
    rows_.clear();
    cells_ = 0;
  }

 private:
  static nb::dict DictOf(nb::handle mapping) {
    if (!nb::hasattr(mapping, "keys")) throw nb::type_error("data must map columns to values");
    nb::dict copy;
    copy.update(mapping);
    return copy;
  }

  void Add(RowMutation row) {
    table_.link()->Check();
    if (row.cells.empty()) return;
    cells_ += row.cells.size();
    rows_.push_back(std::move(row));
    if (most_cells_ > 0 && cells_ >= most_cells_) Send();
  }

  const Adopted<Table>& table_;
  const int64_t time_;
  const size_t most_cells_;
  const Durability durability_;
  std::vector<RowMutation> rows_;
  size_t cells_ = 0;
};

// For one thread at a time, as the generator that holds it is.
class BoundScan {
 public:
  // The table must outlive this.
  BoundScan(BoundTable& table, const ScanOptions& options, bool with_times)
      : table_(table), with_times_(with_times), scanner_(table.table().Use([&](Table& open) {
          return Adopted<Scanner>(table.table().link(),
                                  std::make_shared<Scanner>(open.Scan(options)));
        })) {}

  // Up to `most` whole rows. Empty at the end.
  nb::list NextRows(size_t most) {
    StringHeap heap;
    std::vector<Cell> cells;
    scanner_.Use([&](Scanner& scanner) { Copy(scanner, most, heap, cells); });
    nb::list rows;
    for (auto begin = cells.begin(); begin != cells.end();) {
      const auto end = std::ranges::find(begin + 1, cells.end(), true, &Cell::starts_row);
      rows.append(table_.ToPair({begin, end}, with_times_));
      begin = end;
    }
    return rows;
  }

 private:
  static constexpr size_t kEnoughBytes = size_t{1} << 20;

  void Copy(Scanner& scanner, size_t most, StringHeap& heap, std::vector<Cell>& cells) {
    if (!std::exchange(started_, true)) next_ = scanner.Next();
    for (size_t rows = 0; next_ != nullptr; next_ = scanner.Next()) {
      if (next_->starts_row && (rows++ == most || heap.bytes() >= kEnoughBytes)) return;
      Cell& cell = cells.emplace_back(*next_);
      cell.row = cell.starts_row ? heap.Add(cell.row) : std::string_view();
      for (std::string_view* part : {&cell.family, &cell.qualifier, &cell.value}) {
        *part = heap.Add(*part);
      }
    }
  }

  BoundTable& table_;
  const bool with_times_;
  Adopted<Scanner> scanner_;
  bool started_ = false;
  const Cell* next_ = nullptr;
};

void StartScan(BoundScan* scan, BoundTable& table, nb::handle start, nb::handle stop,
               nb::handle prefix, nb::handle columns, nb::handle filter, OptionalTime before,
               bool with_times, bool reverse) {
  const auto text = [](nb::handle bytes, const char* what) {
    return bytes.is_none() ? std::string() : BytesFromPython(bytes, what);
  };
  ScanOptions options{.direction = reverse ? Direction::kReverse : Direction::kForward,
                      .cells = ReadingOf(columns, before),
                      .filter = text(filter, "A filter")};
  options.rows = prefix.is_none() ? hbase::RowsBetween(text(start, "row_start"),
                                                       text(stop, "row_stop"), options.direction)
                                  : KeysWithPrefix(text(prefix, "row_prefix"));
  std::construct_at(scan, table, options, with_times);
}

void BindCatalog(nb::module_& module) {
  nb::class_<FamilyOptions>(module, "Family")
      .def(nb::init<>())
      .def_rw("name", &FamilyOptions::name)
      .def_rw("max_versions", &FamilyOptions::max_versions)
      .def_rw("min_versions", &FamilyOptions::min_versions)
      .def_rw("time_to_live", &FamilyOptions::ttl_seconds)
      .def_rw("access_group", &FamilyOptions::access_group);
  module.def("create_table", [](const LinkHandle& link, nb::handle name,
                                std::vector<FamilyOptions> families, int64_t history_seconds) {
    const TableOptions options{.families = std::move(families), .history_seconds = history_seconds};
    link->Use([&, table = TableNameFromPython(name)](Database& database) {
      database.CreateTable(table, options);
    });
  });
  module.def("drop_table", [](const LinkHandle& link, nb::handle name) {
    link->Use(
        [table = TableNameFromPython(name)](Database& database) { database.DropTable(table); });
  });
  module.def("list_tables", [](const LinkHandle& link, const std::string& in_namespace) {
    return link->Use([&](Database& database) { return database.ListTables(in_namespace); });
  });
  module.def("families", [](const LinkHandle& link, nb::handle name) {
    return link->Use([table = TableNameFromPython(name)](Database& database) {
      return database.DescribeTable(table).families;
    });
  });
}

}  // namespace

// Python calls the quickest methods with no wrapper between, so their docstrings are here.
void BindWideTables(nb::module_& module) {
  BindCatalog(module);
  nb::class_<BoundTable>(module, "Table")
      .def(nb::init<const LinkHandle&, nb::handle>())
      .def("row", &BoundTable::GetRow, "row"_a.none(), "columns"_a = nb::none(),
           "timestamp"_a = nb::none(), "include_timestamp"_a = false,
           "Returns a row's newest cells by column. A missing row has none.")
      .def("rows", &BoundTable::GetRows, "rows"_a, "columns"_a = nb::none(),
           "timestamp"_a = nb::none(), "include_timestamp"_a = false,
           "Returns the key and cells of each row that exists, in that order, from one snapshot.")
      .def("_versions", &BoundTable::GetVersions, "row"_a, "column"_a, "versions"_a,
           "timestamp"_a.none(), "include_timestamp"_a)
      .def("counter_inc", &BoundTable::Increment, "row"_a, "column"_a, "value"_a = 1,
           "Atomically adds to a counter, which starts at 0, and returns its new value.");
  nb::class_<BoundBatch>(module, "Batch")
      .def(nb::init<const BoundTable&, OptionalTime, size_t, bool>(), "table"_a,
           "timestamp"_a.none(), "batch_size"_a, "sync"_a, nb::keep_alive<1, 2>())
      .def("put", &BoundBatch::Put, "row"_a.none(), "data"_a,
           "Adds a write of the cells in `data`, which maps `family:qualifier` to a value.")
      .def("delete", &BoundBatch::Delete, "row"_a.none(), "columns"_a = nb::none(),
           "Adds a delete of a row, or of all versions of some of its families or columns.")
      .def("send", &BoundBatch::Send,
           "Applies the changes so far, in order: all or none. Either way the batch is then empty.")
      .def("_clear", &BoundBatch::Clear);
  nb::class_<BoundScan>(module, "Scan")
      .def("__init__", StartScan, "table"_a, "start"_a.none(), "stop"_a.none(), "prefix"_a.none(),
           "columns"_a.none(), "filter"_a.none(), "timestamp"_a.none(), "include_timestamp"_a,
           "reverse"_a, nb::keep_alive<1, 2>())
      .def("next_rows", &BoundScan::NextRows);
}

}  // namespace colonnade::python
