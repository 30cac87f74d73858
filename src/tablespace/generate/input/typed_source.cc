#include <algorithm>
#include <mutex>
#include <utility>

#include "base/error.h"
#include "formats/conform.h"
#include "load/utf8.h"
#include "tablespace/generate/input/source.h"
#include "types/mend_utf8.h"
#include "types/text.h"
#include "types/utf8.h"

namespace colonnade::tablespace::generate {
namespace {

Vector TextOf(const Vector& values, const Field& column, const Records& records, Losses& losses) {
  const bool has_bytes = values.type().is_text() || values.type().id == TypeId::kBinary;
  Vector texts = has_bytes ? values.As(TypeId::kString) : FormatFields(values);
  const auto* in = texts.values<std::string_view>();
  const auto is_sound = [&](size_t row) { return texts.IsNull(row) || IsUtf8(in[row]); };
  size_t sound = 0;
  while (sound < texts.size() && is_sound(sound)) ++sound;
  if (sound == texts.size()) return texts;
  VectorBuilder mended(TypeId::kString);
  for (size_t row = 0; row < texts.size(); ++row) {
    if (is_sound(row)) {
      mended.AppendRow(texts, row);
    } else {
      mended.Append<std::string_view>(MendUtf8(in[row]));
      losses.not_utf8.Add(records.PlaceOf(row), [&] { return ", column " + column.name; });
    }
  }
  return mended.Finish();
}

Vector NumbersOf(const Vector& values, const Field& column, const Records& records,
                 Losses& losses) {
  Vector numbers = Conform(values, column.type, /*by_position=*/false);
  for (size_t row = 0; numbers.nulls() != values.nulls() && row < values.size(); ++row) {
    if (!numbers.IsNull(row) || values.IsNull(row)) continue;
    losses.nulls.Add(records.PlaceOf(row), [&] {
      std::string text;
      AppendDisplayText(text, values, row);
      return fmt::format(": {} cannot hold {}", column.name, QuoteExcerpt(text));
    });
  }
  return numbers;
}

class TypedRows final : public Source {
 public:
  TypedRows(std::string name, std::unique_ptr<SourceFile> file)
      : name_(std::move(name)), file_(std::move(file)), stored_(*file_->columns()) {}

  std::vector<Field> columns() const override { return stored_; }
  void Check(std::span<const Field> columns) const override { PlacesOf(columns); }

  Losses Read(const Pass& pass) const override {
    const std::vector<size_t> places = PlacesOf(pass.columns);
    std::mutex mutex;
    Losses total;  // Guarded by mutex.
    const auto convert = [&](Records& records) {
      std::vector<uint64_t> lines;
      if (pass.wanted) {
        std::vector<uint32_t> rows;
        for (uint32_t row = 0; row < records.lines.size(); ++row) {
          if (!pass.wanted(records.lines[row])) continue;
          rows.push_back(row);
          lines.push_back(records.lines[row]);
        }
        if (rows.empty()) return;
        records.fields = records.fields.Take(rows);
        records.lines = lines;
      }
      Losses losses;
      std::vector<Vector> converted;
      for (size_t i = 0; i < places.size(); ++i) {
        const Vector& values = records.fields.columns[places[i]];
        const Field& column = pass.columns[i];
        converted.push_back(column.type.is_text() ? TextOf(values, column, records, losses)
                                                  : NumbersOf(values, column, records, losses));
      }
      records.fields.columns = std::move(converted);
      pass.consume(records);
      const std::scoped_lock lock(mutex);
      total.Merge(losses, Losses::Origin::kSameFile);
    };
    file_->Read(pass.context, convert, pass.on_read);
    return total;
  }

 private:
  std::vector<size_t> PlacesOf(std::span<const Field> columns) const {
    std::vector<size_t> places;
    for (const Field& column : columns) {
      const std::optional<size_t> place =
          FindStored(stored_, ColumnNameOf(column.name), places.size(), /*by_position=*/false);
      if (!place) Fail(ErrorCode::kInvalid, "There is no column {} in {}", column.name, name_);
      const Type& type = stored_[*place].type;
      if (!column.type.is_text() && !CanConform(type, column.type, /*by_position=*/false)) {
        Fail(ErrorCode::kInvalid, "The column {} of {} is {}. Call it a string in the schema",
             column.name, name_, type.ToString());
      }
      places.push_back(*place);
    }
    return places;
  }

  const std::string name_;
  const std::unique_ptr<SourceFile> file_;
  const std::vector<Field> stored_;
};

}  // namespace

std::unique_ptr<Source> TypedSource(std::string name, std::unique_ptr<SourceFile> file) {
  return std::make_unique<TypedRows>(std::move(name), std::move(file));
}

}  // namespace colonnade::tablespace::generate
