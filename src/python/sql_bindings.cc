#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <utility>

#include "api/result_set.h"
#include "python/arrow_in.h"
#include "python/arrow_out.h"
#include "python/bindings.h"
#include "python/values.h"
#include "types/text.h"
#include "types/type_parser.h"

namespace colonnade::python {
namespace {

bool OnlySetsSession(std::string_view statement) {
  const std::string_view text = absl::StripLeadingAsciiWhitespace(statement);
  return absl::StartsWithIgnoreCase(text, "set") || absl::StartsWithIgnoreCase(text, "reset") ||
         absl::StartsWithIgnoreCase(text, "use");
}

Handle<Rows> Execute(const LinkHandle& link, nb::handle statement, nb::handle values) {
  const std::string text = BytesFromPython(statement, "A statement");
  const std::vector<Parameter> parameters = ParametersFromPython(values);
  return {Rows::Of(link.shared, [&](Session& session) {
    Result result = TakeResult(session.Execute(text, parameters));
    if (result.columns.empty() && !OnlySetsSession(text)) link->written = true;
    return result;
  })};
}

Handle<Rows> ExecuteMany(const LinkHandle& link, nb::handle statement, nb::handle rows) {
  const std::string text = BytesFromPython(statement, "A statement");
  std::vector<std::vector<Parameter>> parameters;
  for (const nb::handle row : rows) {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    parameters.push_back(ParametersFromPython(row));
  }
  return {Rows::Of(link.shared, [&](Session& session) {
    Result result{.rows_affected = session.ExecuteMany(text, parameters)};
    link->written = true;
    return result;
  })};
}

void AppendRows(Rows& rows, size_t most, nb::list& fetched) {
  while (most > 0) {
    const std::optional<RowRun> run = rows.Take(most);
    if (!run) return;
    for (size_t i = 0; i < run->count; ++i)
      fetched.append(RowToPython(*run->batch, run->begin + i));
    most -= run->count;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }
}

nb::list Fetch(const Handle<Rows>& rows, std::optional<size_t> most) {
  rows->Check();
  nb::list fetched;
  try {
    AppendRows(*rows.shared, most.value_or(SIZE_MAX), fetched);
  } catch (const nb::python_error&) {
    rows->Abandon(std::make_exception_ptr(
        Error(ErrorCode::kCancelled, "Reading the result was interrupted. Run the query again")));
    throw;
  } catch (const std::exception&) {
    if (!fetched.empty()) rows->Abandon(std::current_exception());
    throw;
  }
  return fetched;
}

nb::object FetchOne(const Handle<Rows>& rows) {
  const std::optional<RowRun> run = rows->Take(1);
  return run ? RowToPython(*run->batch, run->begin) : nb::none();
}

// The first rows, as the shell prints them.
nb::list Preview(const Handle<Rows>& rows, size_t most) {
  nb::list shown;
  for (const Batch& batch : rows->Peek(most)) {
    for (size_t row = 0; row < batch.rows && shown.size() < most; ++row) {
      nb::list cells;
      for (const Vector& column : batch.columns) {
        std::string text;
        if (!column.IsNull(row)) AppendDisplayText(text, column, row);
        cells.append(column.IsNull(row) ? nb::none() : TextToPython(text));
      }
      shown.append(cells);
    }
  }
  return shown;
}

nb::list DescribeColumns(const std::vector<Field>& columns) {
  nb::list described;
  for (const auto& [name, type] : columns) {
    const auto if_decimal = [&](int size) {
      return type.id == TypeId::kDecimal ? std::optional(size) : std::nullopt;
    };
    described.append(nb::make_tuple(TextToPython(name), TextToPython(type.ToString()),
                                    if_decimal(type.precision), if_decimal(type.scale)));
  }
  return described;
}

void BindRows(nb::module_& module) {
  using Self = const Handle<Rows>&;
  nb::class_<Handle<Rows>>(module, "Rows")
      .def("columns", [](Self rows) { return DescribeColumns(rows->columns()); })
      .def("notices",
           [](Self rows) {
             nb::list notices;
             for (const std::string& notice : rows->notices()) notices.append(TextToPython(notice));
             return notices;
           })
      .def("count", [](Self rows) { return rows->Count(); })
      .def("taken", [](Self rows) { return rows->Taken(); })
      .def("claimed", [](Self rows) { return rows->claimed(); })
      .def("check", [](Self rows) { rows->Check(); })
      .def("uses", [](Self rows, const LinkHandle& link) { return rows->link() == link.shared; })
      .def("fetch", Fetch, "most"_a.none())
      .def("fetch_one", FetchOne)
      .def("preview", Preview)
      .def("hold", [](Self rows) { return rows->Hold(); })
      .def("close", [](Self rows) { rows->Close(); });

  nb::class_<HeldRows>(module, "HeldRows")
      .def("__init__",
           [](HeldRows* held, const nb::dict& types, nb::handle rows) {
             std::vector<Field> columns;
             for (const auto [name, type] : types) {
               columns.push_back({BytesFromPython(name, "A column's name"),
                                  ParseTypeName(BytesFromPython(type, "A column's type"))});
             }
             std::construct_at(held, RowsFromPython(std::move(columns), rows));
           })
      .def("columns", [](const HeldRows& held) { return DescribeColumns(held.columns); })
      .def("count",
           [](const HeldRows& held) {
             size_t rows = 0;
             for (const Batch& batch : held.batches) rows += batch.rows;
             return rows;
           })
      .def("read", [](const HeldRows& held) { return Handle<Rows>{std::make_shared<Rows>(held)}; });

  nb::enum_<ArrowTime>(module, "TimeUnit")
      .value("us", ArrowTime::kMicroseconds)
      .value("ns", ArrowTime::kNanoseconds);
  nb::class_<ArrowOffer>(module, "ArrowOffer")
      .def(
          "__init__",
          [](ArrowOffer* offer, Self rows, std::optional<ArrowTime> unit, bool watching,
             const std::vector<std::string>& names, bool string_views) {
            std::construct_at(offer, rows.shared, unit, watching, names, string_views);
          },
          "rows"_a, "unit"_a = nb::none(), "watching"_a = false, "names"_a = nb::tuple(),
          "string_views"_a = false)
      .def("__arrow_c_schema__", &ArrowOffer::Schema)
      .def(
          "__arrow_c_stream__", [](const ArrowOffer& offer, nb::handle) { return offer.Stream(); },
          "requested_schema"_a = nb::none())
      .def("failure", &ArrowOffer::failure);
}

void BindLink(nb::module_& module) {
  using Self = const LinkHandle&;
  nb::enum_<IngestMode>(module, "IngestMode")
      .value("create", IngestMode::kCreate)
      .value("append", IngestMode::kAppend)
      .value("create_append", IngestMode::kCreateOrAppend)
      .value("replace", IngestMode::kReplace);
  nb::class_<LinkHandle>(module, "Link")
      .def("__init__",
           [](LinkHandle* link, nb::handle location, nb::handle password, size_t threads,
              size_t memory_bytes) {
             const std::string where = BytesFromPython(location, "A database's location");
             const DatabaseOptions options{.threads = threads,
                                           .memory_bytes = memory_bytes,
                                           .password = BytesFromPython(password, "A password")};
             const GilReleased released;
             std::construct_at(link, Link::To(OpenShared(where, options)));
           })
      .def("duplicate", [](Self link) { return LinkHandle{link->Duplicate()}; })
      .def("label", [](Self link) { return TextToPython(link->label()); })
      .def("check", [](Self link) { link->Check(); })
      .def("closed", [](Self link) { return link->closed(); })
      .def("close", [](Self link) { link->Close(); })
      .def("interrupt", [](Self link) { link->Interrupt(); })
      .def("take_written",
           [](Self link) {
             link->Check();
             return link->written.exchange(false);
           })
      .def("no_rows", [](Self link) { return Handle<Rows>{std::make_shared<Rows>(link.shared)}; })
      .def("execute", Execute, "statement"_a.none(), "parameters"_a.none())
      .def("execute_many", ExecuteMany)
      .def("ingest", [](Self link, nb::handle table, nb::handle parts, IngestMode mode,
                        bool temporary, std::string key, std::vector<std::string> partition_by) {
        return IngestParts(*link.shared, BytesFromPython(table, "A table's name"), parts,
                           {mode, temporary, std::move(key), std::move(partition_by)});
      });
}

}  // namespace

void BindSql(nb::module_& module) {
  BindLink(module);
  BindRows(module);
}

}  // namespace colonnade::python
