// The quick way through Hustle's `insert`: JSON objects whose values need no conversion. Any other
// line is handed back, so python/colonnade/hustle/records.py alone says what it means.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/set.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <simdjson.h>

#include <set>
#include <tuple>
#include <unordered_map>

#include "python/bindings.h"
#include "python/rows.h"
#include "types/type_parser.h"

namespace colonnade::python {
namespace {

// Its name, its SQL type, whether a missing value is 0 or '' and not NULL, and an integer's bounds.
using JsonColumn = std::tuple<std::string, std::string, bool, int64_t, int64_t>;
using Partitions = std::set<std::string>;

// For one thread at a time.
class JsonReader {
 public:
  JsonReader(const std::vector<JsonColumn>& columns, std::optional<size_t> partition,
             std::optional<Partitions> wanted)
      : partition_(partition), wanted_(std::move(wanted)) {
    for (const auto& [name, type, fills, low, high] : columns) {
      fields_.push_back({name, ParseTypeName(type)});
      slots_.push_back({fields_.back().type.physical(), fills, low, high});
      builders_.emplace_back(fields_.back().type);
    }
    for (size_t i = 0; i < fields_.size(); ++i) index_by_name_[fields_[i].name] = i;
  }

  // Returns the rows, and the positions of the lines that it leaves to Python.
  std::tuple<HeldRows, std::vector<size_t>> Read(const nb::tuple& lines) {
    std::vector<std::string_view> texts;
    for (const nb::handle line : lines) texts.push_back(BytesOrNothing(line.ptr()));
    const GilReleased released;
    HeldRows rows{fields_, {}};
    std::vector<size_t> others;
    for (size_t i = 0; i < texts.size(); ++i) {
      if (!Parse(texts[i])) {
        others.push_back(i);
      } else if (NotePartition()) {
        AppendRow();
      }
      if (builders_.front().size() == kBatchRows) rows.batches.push_back(TakeBatch());
    }
    if (builders_.front().size() > 0) rows.batches.push_back(TakeBatch());
    return {std::move(rows), std::move(others)};
  }

  // Those of all the rows so far, as text.
  const Partitions& partitions() const { return seen_; }

 private:
  // A column, and its value in the current line.
  struct Slot {
    Physical physical;
    bool fills;
    int64_t low;
    int64_t high;
    bool present = false;
    int64_t number = 0;
    std::string_view text = {};
  };

  static std::string_view BytesOrNothing(PyObject* line) {
    if (PyBytes_Check(line))
      return {PyBytes_AsString(line), static_cast<size_t>(PyBytes_Size(line))};
    Py_ssize_t size = 0;
    const char* text = PyUnicode_AsUTF8AndSize(line, &size);
    if (text != nullptr) return {text, static_cast<size_t>(size)};
    PyErr_Clear();
    return "";
  }

  static bool Store(simdjson::dom::element value, Slot& slot) {
    slot.present = !value.is_null();
    slot.number = 0;
    slot.text = "";
    if (!slot.present) return true;
    if (slot.physical == Physical::kBytes) return value.get(slot.text) == simdjson::SUCCESS;
    if (bool truth = false; value.get(truth) == simdjson::SUCCESS) {
      slot.number = truth ? 1 : 0;
      return true;
    }
    return value.get(slot.number) == simdjson::SUCCESS && slot.low <= slot.number &&
           slot.number <= slot.high;
  }

  bool Parse(std::string_view line) {
    simdjson::dom::object object;
    if (parser_.parse(line.data(), line.size()).get(object) != simdjson::SUCCESS) return false;
    for (Slot& slot : slots_) slot = {slot.physical, slot.fills, slot.low, slot.high};
    for (const auto [key, value] : object) {
      const auto found = index_by_name_.find(key);
      if (found != index_by_name_.end() && !Store(value, slots_[found->second])) return false;
    }
    if (!partition_) return true;
    // Python names a partition that is missing or empty.
    const Slot& key = slots_[*partition_];
    return key.physical == Physical::kBytes ? !key.text.empty() : key.present;
  }

  // Returns whether the row is wanted.
  bool NotePartition() {
    if (!partition_) return true;
    const Slot& slot = slots_[*partition_];
    std::string text =
        slot.physical == Physical::kBytes ? std::string(slot.text) : std::to_string(slot.number);
    if (wanted_ && !wanted_->contains(text)) return false;
    seen_.insert(std::move(text));
    return true;
  }

  void AppendRow() {
    for (size_t i = 0; i < slots_.size(); ++i) {
      const Slot& slot = slots_[i];
      if (!slot.present && !slot.fills) {
        builders_[i].AppendNull();
      } else if (slot.physical == Physical::kBytes) {
        builders_[i].Append(slot.text);
      } else if (slot.physical == Physical::kWide) {
        builders_[i].Append<Int128>(slot.number);
      } else {
        builders_[i].Append(slot.number);
      }
    }
  }

  Batch TakeBatch() {
    Batch batch{{}, builders_.front().size()};
    for (VectorBuilder& builder : builders_) batch.columns.push_back(builder.Finish());
    return batch;
  }

  const std::optional<size_t> partition_;
  const std::optional<Partitions> wanted_;
  Partitions seen_;
  std::vector<Field> fields_;
  std::unordered_map<std::string_view, size_t> index_by_name_;  // Views of `fields_`.
  std::vector<Slot> slots_;
  std::vector<VectorBuilder> builders_;
  simdjson::dom::parser parser_;
};

}  // namespace

void BindJsonRows(nb::module_& module) {
  nb::class_<JsonReader>(module, "JsonReader")
      .def(nb::init<const std::vector<JsonColumn>&, std::optional<size_t>,
                    std::optional<Partitions>>(),
           "columns"_a, "partition"_a.none(), "wanted"_a.none())
      .def("read", &JsonReader::Read)
      .def("partitions", &JsonReader::partitions);
}

}  // namespace colonnade::python
