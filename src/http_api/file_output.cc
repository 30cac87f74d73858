#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <array>
#include <fstream>

#include "base/file.h"
#include "duck/parquet.h"
#include "formats/printers.h"
#include "http_api/replies.h"
#include "http_api/script_output.h"
#include "load/source_file.h"
#include "sql/statements/result.h"
#include "store/scratch_dir.h"

namespace colonnade::http_api {
namespace {

// In the order of ResultFormat.
constexpr std::array<std::string_view, 3> kContentTypes = {kJsonType, "text/csv; charset=utf-8",
                                                           "application/vnd.apache.parquet"};

net::HttpHeaders SaveAs(std::string_view name, ResultFormat format) {
  if (name.empty()) return {};
  std::string escaped;
  for (const char byte : name) {
    const bool is_plain = absl::ascii_isalnum(byte) || byte == '-' || byte == '_';
    escaped += is_plain ? std::string(1, byte) : fmt::format("%{:02X}", static_cast<uint8_t>(byte));
  }
  return {{"Content-Disposition", fmt::format("attachment; filename*=UTF-8''{}.{}", escaped,
                                              kResultFormatNames[static_cast<size_t>(format)])}};
}

// Objects and Parquet files cannot have two columns of one name.
std::vector<Field> WithUniqueNames(std::span<const Field> columns) {
  std::vector<std::string> names;
  for (const Field& column : columns) names.push_back(column.name);
  NumberRepeats(names);
  std::vector<Field> unique;
  for (size_t i = 0; i < columns.size(); ++i) unique.push_back({names[i], columns[i].type});
  return unique;
}

class FileOutput final : public ScriptOutput {
 public:
  FileOutput(const HttpCall& call, const SessionState& session, ResultFormat format,
             std::string_view file_name)
      : call_(call),
        session_(session),
        format_(format),
        body_(call, kContentTypes.at(static_cast<size_t>(format)), SaveAs(file_name, format)) {
    if (format != ResultFormat::kParquet) call.http.OfferGzip();
  }

  void Answer(const std::function<void()>& script) override {
    script();
    if (parquet_) SendParquetFile();
    if (has_columns()) return body_.Finish();
    net::HttpHeaders headers;
    if (rows_affected_) headers = {{"Colonnade-Rows-Affected", fmt::to_string(*rows_affected_)}};
    ReplyDone(call_, headers);
  }

  void Begin(const ScriptStatement& /*statement*/, Activity::Statement& listed,
             bool is_last) override {
    last_ = is_last ? &listed : nullptr;
  }

  void Columns(std::span<const Field> columns) override {
    if (last_ == nullptr) return;
    if (format_ == ResultFormat::kParquet) {
      folder_.emplace(session_.resources.temp_dir);
      parquet_ = NewParquetWriter(
          session_.duck, ParquetPath(), WithUniqueNames(columns),
          {.nanoseconds = session_.settings.Is("hive.parquet.timestamp.time.unit", "nanos")});
    } else if (format_ == ResultFormat::kCsv) {
      printer_ = NewCsvPrinter(columns, Formulas::kDefused, text_);
    } else {
      printer_ = NewJsonPrinter(WithUniqueNames(columns));
    }
  }

  void Rows(const Batch& batch) override {
    if (parquet_) parquet_->Append(batch);
    if (!printer_) return;
    printer_->Add(batch, text_);
    body_.Append(text_);
    text_.clear();
    if (body_.full()) last_->WaitForClient([this] { body_.Flush(); });
  }

  void Text(std::string_view lines) override {
    const Result result =
        TextResult({"line"}, absl::StrSplit(absl::StripSuffix(lines, "\n"), '\n'));
    if (!has_columns()) Columns(result.columns);
    while (const std::optional<Batch> batch = result.Next()) Rows(*batch);
  }

  void Done(const Summary& summary) override {
    rows_affected_ = summary.rows_affected;
    if (parquet_) parquet_->Close();
    if (printer_) printer_->Finish(text_);
    body_.Append(text_);
  }

 private:
  bool has_columns() const { return printer_ || parquet_; }
  std::filesystem::path ParquetPath() const { return folder_->path() / "result"; }

  void SendParquetFile() {
    std::ifstream file(ParquetPath(), std::ios::binary);
    std::string part(size_t{256} << 10, '\0');
    while (file.read(part.data(), std::ssize(part))) {
      body_.Append(part);
      body_.Flush();
    }
    if (!file.eof()) FailWithErrno("read", ParquetPath());
    body_.Append(std::string_view(part).substr(0, file.gcount()));
  }

  const HttpCall& call_;
  const SessionState& session_;
  const ResultFormat format_;
  ReplyStream body_;
  Activity::Statement* last_ = nullptr;  // Set once the last statement has begun.
  std::optional<uint64_t> rows_affected_;
  std::unique_ptr<Printer> printer_;
  std::string text_;
  std::optional<ScratchDir> folder_;
  std::unique_ptr<FileWriter> parquet_;
};

}  // namespace

std::unique_ptr<ScriptOutput> NewFileOutput(const HttpCall& call, const SessionState& session,
                                            ResultFormat format, std::string_view file_name) {
  return std::make_unique<FileOutput>(call, session, format, file_name);
}

}  // namespace colonnade::http_api
