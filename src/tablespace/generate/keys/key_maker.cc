#include "tablespace/generate/keys/key_maker.h"

#include <absl/strings/match.h>

#include <utility>

#include "base/error.h"
#include "tablespace/generate/rows/row_datum.h"
#include "tablespace/sqlite/database.h"
#include "types/mend_utf8.h"
#include "types/number.h"
#include "types/text.h"

namespace colonnade::tablespace::generate {
namespace {

class JoinedColumns final : public KeyMaker {
 public:
  explicit JoinedColumns(std::vector<size_t> columns) : columns_(std::move(columns)) {}

  Vector KeysOf(const Records& rows) override {
    std::vector<Vector> parts;
    for (const size_t column : columns_) parts.push_back(FormatFields(rows.fields.columns[column]));
    if (parts.size() == 1) return parts.front();
    VectorBuilder keys(TypeId::kString);
    std::string key;
    for (size_t row = 0; row < rows.fields.rows; ++row) {
      key.clear();
      for (const Vector& part : parts) key += KeyAt(part, row);
      keys.Append<std::string_view>(key);
    }
    return keys.Finish();
  }

 private:
  const std::vector<size_t> columns_;
};

class SqliteExpression final : public KeyMaker {
 public:
  SqliteExpression(const std::string& expression, std::span<const Field> columns) {
    std::string names = "\"(key)\"";
    std::string values = "NULL";
    for (size_t i = 0; i < columns.size(); ++i) {
      // Binding is most of the cost, so columns that it cannot be using are left out.
      if (!absl::StrContainsIgnoreCase(expression, columns[i].name)) continue;
      bound_.push_back(i);
      names += ", " + QuoteName(columns[i].name);
      values += ", ? AS " + QuoteName(columns[i].name);
    }
    // An index takes only an expression of one row that always gives the same value.
    database_.Execute(fmt::format("CREATE TABLE t ({})", names));
    const SqliteStatement check(database_,
                                fmt::format("CREATE INDEX i ON t (({}\n) IS NULL)", expression));
    statement_.emplace(database_,
                       fmt::format("SELECT ({}\n) FROM (SELECT {})", expression, values));
  }

  Vector KeysOf(const Records& rows) override {
    VectorBuilder keys(TypeId::kString);
    for (size_t row = 0; row < rows.fields.rows; ++row) {
      try {
        keys.Append<std::string_view>(KeyOf(rows.fields, row));
      } catch (const Error& error) {
        rows.PlaceOf(row).Reject(fmt::format("partitionExpression: {}", error.what()));
      }
    }
    return keys.Finish();
  }

 private:
  std::string KeyOf(const Batch& rows, size_t row) {
    statement_->Reset();
    int parameter = 0;
    for (const size_t i : bound_) statement_->Bind(++parameter, DatumAt(rows.columns[i], row));
    statement_->Step();
    const Datum value = statement_->Column(0);
    if (value.kind() != StorageClass::kReal) return MendUtf8(statement_->Text(0));
    std::string key;
    AppendFloating(key, value.real(), TypeId::kDouble);
    return key;
  }

  SqliteDatabase database_;
  std::optional<SqliteStatement> statement_;
  std::vector<size_t> bound_;
};

}  // namespace

std::unique_ptr<KeyMaker> ColumnKeys(std::vector<size_t> columns) {
  return std::make_unique<JoinedColumns>(std::move(columns));
}

std::unique_ptr<KeyMaker> ExpressionKeys(const std::string& expression,
                                         std::span<const Field> columns) {
  return std::make_unique<SqliteExpression>(expression, columns);
}

KeyMakers::KeyMakers(Factory factory) : factory_(std::move(factory)) {
  idle_.push_back(factory_());
}

Vector KeyMakers::KeysOf(const Records& rows) {
  std::unique_lock lock(mutex_);
  if (idle_.empty()) idle_.push_back(factory_());
  std::unique_ptr<KeyMaker> maker = std::move(idle_.back());
  idle_.pop_back();
  lock.unlock();
  Vector keys = maker->KeysOf(rows);
  lock.lock();
  idle_.push_back(std::move(maker));
  return keys;
}

}  // namespace colonnade::tablespace::generate
