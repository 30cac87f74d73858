#include "python/values.h"

// It needs Python.h first.
#include <datetime.h>

#include <algorithm>

#include "types/calendar.h"
#include "types/decimal.h"
#include "types/nested.h"

namespace colonnade::python {
namespace {

constexpr int64_t kNanosPerMicro = 1000;
constexpr int64_t kMicrosPerSecond = 1'000'000;

// Python's own times stop at microseconds.
nb::object WithNanos(nb::object time, int64_t nanos) {
  if (nanos == 0) return time;
  return nb::module_::import_("colonnade.times").attr("with_nanoseconds")(time, nanos);
}

nb::object TimeToPython(TypeId type, Int128 nanos) {
  const int64_t days = DateOf(nanos);
  const int64_t of_day = NanosOfDay(nanos);
  const auto seconds = static_cast<int>(of_day / kNanosPerSecond);
  const auto micros = static_cast<int>(of_day / kNanosPerMicro % kMicrosPerSecond);
  if (type == TypeId::kIntervalDayTime) {
    // Python refuses what is past its range, which is less than an int's.
    const auto clamped = static_cast<int>(std::clamp<int64_t>(days, INT32_MIN + 1, INT32_MAX - 1));
    return WithNanos(Checked(PyDelta_FromDSU(clamped, seconds, micros)), of_day % kNanosPerMicro);
  }
  const std::chrono::year_month_day date = CivilOf(days);
  return WithNanos(Checked(PyDateTimeAPI->DateTime_FromDateAndTime(
                       int{date.year()}, unsigned{date.month()}, unsigned{date.day()},
                       seconds / 3600, seconds / 60 % 60, seconds % 60, micros,
                       type == TypeId::kTimestampLocal ? PyDateTime_TimeZone_UTC : Py_None,
                       PyDateTimeAPI->DateTimeType)),
                   of_day % kNanosPerMicro);
}

nb::object IntegerToPython(const Type& type, Int128 value) {
  switch (type.id) {
    case TypeId::kBoolean:
      return nb::bool_(value != 0);
    case TypeId::kDecimal: {
      std::string digits;
      AppendDecimal(digits, value, type.scale);
      return DecimalClass()(TextToPython(digits));
    }
    case TypeId::kDate: {
      const std::chrono::year_month_day date = CivilOf(static_cast<int64_t>(value));
      return Checked(
          PyDate_FromDate(int{date.year()}, unsigned{date.month()}, unsigned{date.day()}));
    }
    case TypeId::kTimestamp:
    case TypeId::kTimestampLocal:
    case TypeId::kIntervalDayTime:
      return TimeToPython(type.id, value);
    default:
      return Checked(PyLong_FromLongLong(static_cast<int64_t>(value)));
  }
}

nb::object ItemToPython(const Type& type, Item item);

nb::object NestedToPython(const Type& type, std::string_view items) {
  if (type.id == TypeId::kArray) {
    nb::list elements;
    while (!items.empty()) elements.append(ItemToPython(type.field(0), TakeItem(items)));
    return elements;
  }
  nb::dict entries;
  const auto add = [&](const nb::object& key, const Type& value) {
    entries[key] = ItemToPython(value, TakeItem(items));
  };
  if (type.id == TypeId::kMap) {
    while (!items.empty()) add(ItemToPython(type.field(0), TakeItem(items)), type.field(1));
  } else if (type.id == TypeId::kStruct) {
    for (const Field& field : *type.fields) add(TextToPython(field.name), field.type);
  } else {
    const auto tag = static_cast<size_t>(IntegerOf(TakeItem(items)));
    add(nb::int_(tag), type.fields->at(tag).type);
  }
  return entries;
}

nb::object BytesToPython(const Type& type, std::string_view bytes) {
  if (type.is_text()) return TextToPython(bytes);
  if (type.is_nested()) return NestedToPython(type, bytes);
  return nb::bytes(bytes.data(), bytes.size());
}

nb::object ItemToPython(const Type& type, Item item) {
  if (item == kNullItem) return nb::none();
  if (type.physical() == Physical::kDouble) return nb::float_(FloatingOf(item));
  if (type.physical() != Physical::kBytes) return IntegerToPython(type, IntegerOf(item));
  std::string scratch;
  return BytesToPython(type, type.is_nested() ? NestedOf(item) : TextOf(item, scratch));
}

nb::object ValueToPython(const Vector& values, size_t row) {
  const Type& type = values.type();
  if (values.IsNull(row) || type.id == TypeId::kVoid) return nb::none();
  switch (type.physical()) {
    case Physical::kInt:
      return IntegerToPython(type, values.values<int64_t>()[row]);
    case Physical::kWide:
      return IntegerToPython(type, values.values<Int128>()[row]);
    case Physical::kDouble:
      return nb::float_(values.values<double>()[row]);
    case Physical::kBytes:
      break;
  }
  return BytesToPython(type, values.values<std::string_view>()[row]);
}

}  // namespace

void PrepareToPython() {
  PyDateTime_IMPORT;
  if (PyDateTimeAPI == nullptr) throw nb::python_error();
}

nb::handle DecimalClass() {
  // Importing lets go of the GIL, so it must not happen inside a static's guard.
  static constinit PyObject* decimal = nullptr;
  if (decimal == nullptr) {
    decimal = nb::object(nb::module_::import_("decimal").attr("Decimal")).release().ptr();
  }
  return decimal;
}

nb::object TextToPython(std::string_view bytes) {
  return Checked(
      PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "surrogateescape"));
}

nb::object RowToPython(const Batch& batch, size_t row) {
  nb::object tuple = Checked(PyTuple_New(static_cast<Py_ssize_t>(batch.columns.size())));
  // Other threads must not find it half filled, and without a list or a dict it is in no cycle.
  PyObject_GC_UnTrack(tuple.ptr());
  bool has_container = false;
  for (Py_ssize_t index = 0; const Vector& column : batch.columns) {
    PyTuple_SET_ITEM(tuple.ptr(), index++, ValueToPython(column, row).release().ptr());
    has_container |= column.type().is_nested();
  }
  if (has_container) PyObject_GC_Track(tuple.ptr());
  return tuple;
}

}  // namespace colonnade::python
