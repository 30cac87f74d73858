// Keeps a database open for the benchmarks, and times requests inside this process.
//
// Usage: bench_driver FOLDER THREADS. Each request and each reply is one line of JSON, and the
// first failure ends the program.
//
//   action   with                       reply
//   sql      text                       seconds until the last row was fetched, and rows as text
//   compute  text                       those seconds, and as rows only their count
//   settle                              seconds
//   upsert   table, file, batch         seconds; a separator may be given in place of the comma
//   start    table, file, batch, rate   nothing; the upserts go on in the background
//   poll                                seconds that those took, or nothing while they run

#include <chrono>
#include <future>
#include <iostream>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "api/instance.h"
#include "api/sql_session.h"
#include "base/error.h"
#include "serving.h"
#include "types/text.h"
#include "upserts.h"

namespace colonnade {
namespace {

using nlohmann::json;

std::vector<std::string> TextOfRow(const Batch& batch, size_t row) {
  std::vector<std::string> texts;
  for (const Vector& column : batch.columns) {
    std::string& text = texts.emplace_back(column.IsNull(row) ? "NULL" : "");
    if (!column.IsNull(row)) AppendDisplayText(text, column, row);
  }
  return texts;
}

class Driver {
 public:
  Driver(const std::filesystem::path& folder, size_t threads)
      : database_(folder, {.threads = threads}),
        warehouse_(database_.warehouse()),
        session_(database_) {}

  json Answer(const json& request) {
    const std::string action = request.at("action");
    if (action == "sql" || action == "compute") return RunSql(request.at("text"), action == "sql");
    if (action == "settle") return {{"seconds", SecondsOf([&] { warehouse_.Settle({}); })}};
    if (action == "upsert") return {{"seconds", Upsert(request)}};
    if (action == "start") {
      background_ = std::async(std::launch::async, [this, request] { return Upsert(request); });
      return json::object();
    }
    if (action == "poll" && background_.valid()) {
      const bool done = background_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
      return done ? json{{"seconds", background_.get()}} : json::object();
    }
    Fail(ErrorCode::kInvalid, "Cannot {} now", action);
  }

 private:
  json RunSql(const std::string& statement, bool with_rows) {
    std::vector<Batch> batches;
    const double seconds = SecondsOf([&] {
      const Result result = session_.Execute(statement);
      while (std::optional<Batch> batch = result.Next()) batches.push_back(*std::move(batch));
    });
    json rows = json::array();
    size_t count = 0;
    for (const Batch& batch : batches) {
      count += batch.rows;
      for (size_t row = 0; with_rows && row < batch.rows; ++row) {
        rows.push_back(TextOfRow(batch, row));
      }
    }
    if (!with_rows) rows.push_back(json::array({std::to_string(count)}));
    return {{"seconds", seconds}, {"rows", std::move(rows)}};
  }

  double Upsert(const json& request) {
    const Upserts upserts{.table = request.at("table"),
                          .file = request.at("file").get<std::string>(),
                          .separator = request.value("separator", ","),
                          .batch_rows = request.at("batch"),
                          .rows_per_second = request.value("rate", 0.0)};
    return SecondsOf([&] { WriteUpserts(warehouse_, upserts); });
  }

  Instance database_;
  Warehouse& warehouse_;
  SqlSession session_;
  std::future<double> background_;
};

}  // namespace
}  // namespace colonnade

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "Usage: bench_driver FOLDER THREADS\n";
    return 2;
  }
  return colonnade::Serve([&] { return colonnade::Driver(argv[1], std::stoul(argv[2])); });
}
