#include "python/values.h"

// It needs Python.h first.
#include <datetime.h>

#include <cstdlib>
#include <span>
#include <utility>

#include "base/error.h"
#include "types/decimal.h"
#include "types/nested.h"

namespace colonnade::python {
namespace {

std::string_view ClassOf(nb::handle object) { return Py_TYPE(object.ptr())->tp_name; }

bool IsBinary(nb::handle object) {
  return PyBytes_Check(object.ptr()) || PyByteArray_Check(object.ptr()) ||
         PyMemoryView_Check(object.ptr());
}

bool IsMissing(nb::handle object) {
  return object.is_none() || ClassOf(object).ends_with("NAType") ||
         ClassOf(object).ends_with("NaTType");
}

// A copy, since converting an item can run code that changes a list.
nb::tuple ItemsOf(nb::handle sequence) {
  return nb::steal<nb::tuple>(Checked(PySequence_Tuple(sequence.ptr())).release());
}

bool IsRow(nb::handle object) {
  return PySequence_Check(object.ptr()) != 0 && !PyUnicode_Check(object.ptr()) && !IsBinary(object);
}

std::chrono::sys_days DayFromPython(PyObject* date) {
  return std::chrono::year(PyDateTime_GET_YEAR(date)) / PyDateTime_GET_MONTH(date) /
         PyDateTime_GET_DAY(date);
}

std::chrono::microseconds SpanFromPython(PyObject* delta) {
  return std::chrono::days(PyDateTime_DELTA_GET_DAYS(delta)) +
         std::chrono::seconds(PyDateTime_DELTA_GET_SECONDS(delta)) +
         std::chrono::microseconds(PyDateTime_DELTA_GET_MICROSECONDS(delta));
}

// The subclasses of pandas and of colonnade.times have them.
int NanosOf(nb::handle time, const char* attribute) {
  return nb::cast<int>(nb::getattr(time, attribute, nb::int_(0)));
}

Parameter TimeFromPython(nb::handle object) {
  PyObject* time = object.ptr();
  MicroTimestamp micros{DayFromPython(time) + std::chrono::hours(PyDateTime_DATE_GET_HOUR(time)) +
                        std::chrono::minutes(PyDateTime_DATE_GET_MINUTE(time)) +
                        std::chrono::seconds(PyDateTime_DATE_GET_SECOND(time)) +
                        std::chrono::microseconds(PyDateTime_DATE_GET_MICROSECOND(time))};
  if (PyDateTime_DATE_GET_TZINFO(time) != Py_None) {
    const nb::object offset = object.attr("utcoffset")();
    micros.in_utc = PyDelta_Check(offset.ptr());
    if (micros.in_utc) micros.time -= SpanFromPython(offset.ptr());
  }
  const int nanos = PyDateTime_CheckExact(time) ? 0 : NanosOf(object, "nanosecond");
  if (nanos == 0) return micros;
  const Int128 exact = Int128{micros.time.time_since_epoch().count()} * 1000 + nanos;
  if (micros.in_utc || exact != static_cast<int64_t>(exact)) {
    Fail(ErrorCode::kLimit,
         "a time with nanoseconds must have no zone, and lie in the years 1678 to 2261. Pass its "
         "text to a CAST");
  }
  return Timestamp(std::chrono::nanoseconds(static_cast<int64_t>(exact)));
}

std::chrono::nanoseconds IntervalFromPython(nb::handle object) {
  constexpr int kMostDays = 106'750;
  if (std::abs(PyDateTime_DELTA_GET_DAYS(object.ptr())) > kMostDays) {
    Fail(ErrorCode::kLimit, "a timedelta may have at most {} days", kMostDays);
  }
  return SpanFromPython(object.ptr()) + std::chrono::nanoseconds(NanosOf(object, "nanoseconds"));
}

Parameter ScalarFromPython(nb::handle object) {
  PyObject* value = object.ptr();
  if (PyUnicode_Check(value)) return BytesFromPython(object, "A string");
  if (PyBool_Check(value)) return value == Py_True;
  if (PyLong_Check(value)) {
    int overflow = 0;
    const int64_t integer = PyLong_AsLongLongAndOverflow(value, &overflow);
    if (overflow == 0) return integer;
    return DecimalText{BytesFromPython(Checked(PyNumber_ToBase(value, 10)), "A number")};
  }
  if (PyFloat_Check(value)) return PyFloat_AS_DOUBLE(value);
  if (IsMissing(object)) return nullptr;
  if (IsBinary(object)) return Binary{BytesFromPython(object, "A value")};
  if (PyDateTime_Check(value)) return TimeFromPython(object);
  if (PyDate_Check(value)) return DayFromPython(value);
  if (PyDelta_Check(value)) return IntervalFromPython(object);
  if (nb::isinstance(object, DecimalClass())) {
    return DecimalText{BytesFromPython(nb::str(object), "A number")};
  }
  for (const std::string_view kind : {"numpy.bool", "numpy.int", "numpy.uint", "numpy.float"}) {
    if (ClassOf(object).starts_with(kind)) return ScalarFromPython(object.attr("item")());
  }
  Fail(
      ErrorCode::kInvalid,
      "a value of type {} cannot be passed. Use None, bool, int, float, Decimal, str, bytes, date, "
      "datetime or timedelta",
      ClassOf(object));
}

[[noreturn]] void RejectValue(const Type& type, nb::handle object) {
  Fail(ErrorCode::kLimit, "{} cannot hold the {} {:.80}", type.ToString(), ClassOf(object),
       nb::repr(object).c_str());
}

// The physical value of a parameter in a column of `type`, if that holds it.
struct ValueAs {
  using Held = std::optional<Value>;

  Held operator()(std::nullptr_t) const { return Value(); }
  Held operator()(bool truth) const { return If(TypeId::kBoolean, int64_t{truth}); }
  Held operator()(int64_t integer) const {
    if (type.id == TypeId::kDecimal) return (*this)(DecimalText{std::to_string(integer)});
    if (!type.is_integer()) return (*this)(static_cast<double>(integer));
    const int unused_bits =
        64 - (8 << (static_cast<int>(type.id) - static_cast<int>(TypeId::kTinyInt)));
    return (integer << unused_bits) >> unused_bits == integer ? Held(integer) : std::nullopt;
  }
  Held operator()(double number) const {
    if (type.id == TypeId::kFloat) return double{static_cast<float>(number)};
    return If(TypeId::kDouble, number);
  }
  Held operator()(std::string& text) const {
    return type.is_text() ? Held(std::move(text)) : If(TypeId::kBinary, std::move(text));
  }
  Held operator()(Binary& binary) const { return (*this)(binary.bytes); }
  Held operator()(std::chrono::sys_days day) const {
    return If(TypeId::kDate, int64_t{day.time_since_epoch().count()});
  }
  Held operator()(Timestamp time) const {
    return If(TypeId::kTimestamp, Int128{time.time_since_epoch().count()});
  }
  Held operator()(std::chrono::nanoseconds span) const {
    return If(TypeId::kIntervalDayTime, Int128{span.count()});
  }
  Held operator()(MicroTimestamp micros) const {
    return If(micros.in_utc ? TypeId::kTimestampLocal : TypeId::kTimestamp,
              Int128{micros.time.time_since_epoch().count()} * 1000);
  }
  Held operator()(const DecimalText& decimal) const {
    const auto digits =
        type.id == TypeId::kDecimal ? ParseDecimal(decimal.text, type) : std::nullopt;
    if (!digits) return std::nullopt;
    return type.physical() == Physical::kWide ? Value(*digits) : static_cast<int64_t>(*digits);
  }

  Held If(TypeId wanted, Value value) const {
    return type.id == wanted ? Held(std::move(value)) : std::nullopt;
  }

  const Type& type;
};

Vector VectorFromPython(const Type& type, std::span<const nb::object> objects);

Vector NestedFromPython(const Type& type, std::span<const nb::object> objects) {
  std::vector<std::vector<nb::object>> parts(type.fields->size());
  std::vector<uint8_t> nulls;
  Unnested unnested{.offsets = {0}};
  for (const nb::object& object : objects) {
    const bool null = nulls.emplace_back(IsMissing(object)) != 0;
    const bool suits = type.id == TypeId::kArray ? IsRow(object) : PyDict_Check(object.ptr());
    if (type.id == TypeId::kUnion || (!null && !suits)) RejectValue(type, object);
    if (type.id == TypeId::kStruct) {
      for (size_t i = 0; i < parts.size(); ++i) {
        parts[i].push_back(null ? nb::none()
                                : object.attr("get")(TextToPython((*type.fields)[i].name)));
      }
    } else if (!null && type.id == TypeId::kArray) {
      for (const nb::handle element : ItemsOf(object)) parts[0].push_back(nb::borrow(element));
    } else if (!null) {
      for (const auto [key, value] : nb::borrow<nb::dict>(object)) {
        parts[0].push_back(nb::borrow(key));
        parts[1].push_back(nb::borrow(value));
      }
    }
    unnested.offsets.push_back(static_cast<uint32_t>(parts[0].size()));
  }
  for (size_t i = 0; i < parts.size(); ++i) {
    unnested.children.push_back(VectorFromPython(type.field(i), parts[i]));
  }
  return Nest(type, unnested, objects.size(), nulls.data());
}

Vector VectorFromPython(const Type& type, std::span<const nb::object> objects) {
  if (type.is_nested()) return NestedFromPython(type, objects);
  VectorBuilder builder(type);
  for (const nb::object& object : objects) {
    Parameter scalar = ScalarFromPython(object);
    const std::optional<Value> value = std::visit(ValueAs{type}, scalar);
    if (!value) RejectValue(type, object);
    builder.AppendValue(*value);
  }
  return builder.Finish();
}

}  // namespace

void PrepareFromPython() {
  PyDateTime_IMPORT;
  if (PyDateTimeAPI == nullptr) throw nb::python_error();
}

std::string BytesFromPython(nb::handle object, const char* what) {
  PyObject* value = object.ptr();
  if (PyBytes_Check(value)) {
    return {PyBytes_AS_STRING(value), static_cast<size_t>(PyBytes_GET_SIZE(value))};
  }
  if (PyUnicode_Check(value)) {
    if (PyUnicode_IS_COMPACT_ASCII(value)) {
      return {static_cast<const char*>(PyUnicode_DATA(value)),
              static_cast<size_t>(PyUnicode_GET_LENGTH(value))};
    }
    return BytesFromPython(Checked(PyUnicode_AsEncodedString(value, "utf-8", "surrogateescape")),
                           what);
  }
  if (IsBinary(object)) return BytesFromPython(Checked(PyBytes_FromObject(value)), what);
  nb::raise_type_error("%s must be bytes or str, not %s", what, Py_TYPE(value)->tp_name);
}

std::vector<Parameter> ParametersFromPython(nb::handle sequence) {
  std::vector<Parameter> parameters;
  if (sequence.is_none()) return parameters;
  if (!IsRow(sequence)) {
    Fail(ErrorCode::kInvalid, "Parameters must be a tuple or a list, with one for each ?, not {}",
         ClassOf(sequence));
  }
  for (const nb::handle value : ItemsOf(sequence)) {
    try {
      parameters.push_back(ScalarFromPython(value));
    } catch (const Error& error) {
      Fail(error.code(), "In parameter {}, {}", parameters.size() + 1, error.what());
    }
  }
  return parameters;
}

HeldRows RowsFromPython(std::vector<Field> columns, nb::handle rows) {
  HeldRows held{std::move(columns), {}};
  std::vector<std::vector<nb::object>> pending(held.columns.size());
  const auto flush = [&] {
    Batch& batch = held.batches.emplace_back(Batch{.rows = pending[0].size()});
    for (size_t i = 0; i < pending.size(); ++i) {
      try {
        batch.columns.push_back(VectorFromPython(held.columns[i].type, pending[i]));
      } catch (const Error& error) {
        Fail(ErrorCode::kLimit, "In column '{}', {}", held.columns[i].name, error.what());
      }
      pending[i].clear();
    }
  };
  if (pending.empty()) Fail(ErrorCode::kInvalid, "Rows need at least one column");
  for (const nb::handle row : rows) {
    const nb::tuple values = IsRow(row) ? ItemsOf(row) : nb::tuple();
    if (values.size() != pending.size()) {
      Fail(ErrorCode::kInvalid, "Each row must be a tuple or a list of {} values, not {:.80}",
           pending.size(), nb::repr(row).c_str());
    }
    for (size_t i = 0; i < pending.size(); ++i) pending[i].emplace_back(values[i]);
    if (pending[0].size() == kBatchRows) flush();
  }
  if (!pending[0].empty()) flush();
  return held;
}

}  // namespace colonnade::python
