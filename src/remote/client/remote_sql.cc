#include "remote/client/remote_sql.h"

#include <filesystem>
#include <utility>
#include <variant>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "remote/client/file_sender.h"
#include "remote/wire/row_pager.h"
#include "sql/parse/parser.h"
#include "sql/statements/files.h"
#include "sql/statements/statement_text.h"
#include "tables/sql_table.h"

namespace colonnade::remote {
namespace {

std::string WorkingFolder(const Pool& pool) {
  std::error_code ignored;
  return pool.through_folder() ? std::filesystem::current_path(ignored).string() : "";
}

class DecodedFeed final : public BatchSource {
 public:
  DecodedFeed(RowFeed& feed, const CancelToken& cancel) : feed_(feed), cancel_(cancel) {}

  std::optional<Batch> Next() override {
    const std::optional<RowFeed::Piece> piece = feed_.Next();
    // Ctrl-C may also end the stream, which must not pass for its true end.
    cancel_.ThrowIfCancelled();
    return piece ? std::optional(piece->decode()) : std::nullopt;
  }

 private:
  RowFeed& feed_;
  const CancelToken& cancel_;
};

}  // namespace

class RemoteSql::Rows final : public BatchSource {
 public:
  Rows(std::shared_ptr<RemoteSql> session, std::vector<Field> columns, RowPage page)
      : session_(std::move(session)),
        number_(session_->conversation_.statement()),
        columns_(std::move(columns)),
        page_(std::move(page)) {}

  ~Rows() override {
    if (page_.sequel.more) session_->Close(number_);
  }

  std::optional<Batch> Next() override {
    while (taken_ == page_.batches.size()) {
      if (page_.sequel.failure) page_.sequel.failure->Throw();
      if (!page_.sequel.more) return std::nullopt;
      session_->conversation_.cancel().ThrowIfCancelled();
      // A reader that wants a third page will probably want the rest.
      page_ = session_->Fetch(number_, /*read_ahead=*/++fetches_ > 1);
      taken_ = 0;
    }
    session_->conversation_.cancel().ThrowIfCancelled();
    return WithTypes(std::move(page_.batches[taken_++]), columns_);
  }

 private:
  const std::shared_ptr<RemoteSql> session_;
  const StatementNumber number_;
  const std::vector<Field> columns_;
  RowPage page_;
  size_t taken_ = 0;
  size_t fetches_ = 0;
};

RemoteSql::RemoteSql(Pool& pool)
    : conversation_(pool, kOpenSql, WorkingFolder(pool)), current_database_(kDefaultDatabase) {}

Result RemoteSql::Execute(std::string_view statement, TextPosition origin,
                          std::span<const Parameter> parameters) {
  FileSender files(conversation_, FileSender::Folders::kForLoadData, [&](const std::string& path) {
    return FindNamedFile(path, statement, parameters);
  });
  ResultHead head = Use([&](Channel&) {
    return conversation_.Run(
        kRunSql, [&](const Frame& request) { files.Answer(request); }, statement, origin,
        parameters);
  });
  current_database_ = std::move(head.current_database);
  Result result;
  result.columns = head.columns;
  result.rows_affected = head.rows_affected;
  result.notices = std::move(head.notices);
  if (!head.columns.empty()) {
    result.rows = std::make_unique<Rows>(shared_from_this(), std::move(head.columns),
                                         std::move(head.first_page));
  } else if (!head.rows_affected) {
    FollowSettings(statement, parameters);
  }
  return result;
}

uint64_t RemoteSql::ExecuteMany(std::string_view statement,
                                std::span<const std::vector<Parameter>> rows) {
  return Use([&](Channel&) { return conversation_.Run(kRunMany, {}, statement, rows); });
}

StatementShape RemoteSql::Describe(std::string_view statement,
                                   std::span<const Parameter> parameters) {
  Described described =
      Use([&](Channel&) { return conversation_.Run(kDescribeSql, {}, statement, parameters); });
  return {std::move(described.columns), described.parameters};
}

uint64_t RemoteSql::Ingest(std::string_view table, RowFeed& rows, const IngestOptions& options) {
  return Use([&](Channel& channel) {
    RowPager pager(channel, std::make_unique<DecodedFeed>(rows, conversation_.cancel()));
    const auto send_page = [&](const Frame& request) {
      if (!request.Is(kReadRows)) request.Reject();
      feeding_ = true;
      const absl::Cleanup done = [this] { feeding_ = false; };
      channel.Answer(kReadRows, request, [&] { return pager.NextPage(); });
    };
    return conversation_.Run(kIngest, send_page, table, rows.columns(), options);
  });
}

RowPage RemoteSql::Fetch(StatementNumber result, bool read_ahead) {
  return Use([&](Channel& channel) {
    auto early = early_pages_.extract(result);
    RowPage page = early ? std::move(early.mapped()) : channel.Call(kFetchRows, result);
    if (read_ahead && page.sequel.more) {
      channel.Send(kFetchRows, result);
      reading_ahead_ = result;
    }
    return page;
  });
}

void RemoteSql::Close(StatementNumber result) try {
  const std::scoped_lock lock(mutex_);
  early_pages_.erase(result);
  if (reading_ahead_ == result) reading_ahead_.reset();
  if (feeding_) {
    closed_meanwhile_.push_back(result);
  } else {
    conversation_.channel().Send(kCloseResult, result);
  }
} catch (const net::Disconnected&) {
  // The result has gone with the connection.
}

void RemoteSql::Settle() {
  conversation_.Use([&](Channel& channel) {
    for (const StatementNumber result : std::exchange(closed_meanwhile_, {})) {
      channel.Send(kCloseResult, result);
    }
    if (channel.settled()) return;
    RowPage page;
    try {
      page = channel.Await(kFetchRows);
    } catch (const Error& error) {
      page.sequel.failure = Failure::Of(error);
    }
    if (reading_ahead_) early_pages_[*reading_ahead_] = std::move(page);
    reading_ahead_.reset();
  });
}

InputPlace RemoteSql::FindNamedFile(const std::string& path, std::string_view statement,
                                    std::span<const Parameter> parameters) const {
  const StatementText text(statement, settings_);
  const ast::Statement parsed = ParseStatement(text.text(), parameters);
  const auto* load = std::get_if<ast::LoadData>(&parsed.body);
  if (load == nullptr || !load->local || PlainPath(load->path.text).native() != path) {
    RefuseUnnamedFile(path);
  }
  return {path, path};
}

void RemoteSql::FollowSettings(std::string_view statement,
                               std::span<const Parameter> parameters) try {
  const StatementText text(statement, settings_);
  const ast::Statement parsed = ParseStatement(text.text(), parameters);
  if (const auto* set = std::get_if<ast::Set>(&parsed.body); set != nullptr && set->value) {
    settings_.Set(set->name.text, *set->value);
  } else if (std::holds_alternative<ast::Reset>(parsed.body)) {
    settings_.Reset();
  }
} catch (const Error&) {
  // A newer server knows statements and settings that this client does not.
}

}  // namespace colonnade::remote
