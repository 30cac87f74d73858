#include <algorithm>
#include <atomic>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "base/error.h"
#include "load/field_batch.h"
#include "load/json_values.h"
#include "load/source_file.h"
#include "load/utf8.h"

namespace colonnade {
namespace {

// Gathers the objects of one chunk into columns, which appear as their keys do.
class JsonSplitter {
 public:
  JsonSplitter(const Chunk& chunk, std::string_view file, const SourceFile::Consume& consume)
      : chunk_(chunk), consume_(consume), place_{file, chunk.first_line} {}

  // Returns how many blank lines there were.
  uint64_t Split() {
    uint64_t blank_lines = 0;
    for (std::string_view rest = chunk_.text(); !rest.empty(); ++place_.number) {
      const size_t length = rest.find('\n');
      const std::string_view line = absl::StripAsciiWhitespace(rest.substr(0, length));
      rest.remove_prefix(length + 1);
      if (line.empty()) {
        ++blank_lines;
        continue;
      }
      AddObject(line);
      if (lines_.size() >= RowsPerBatch(names_.size())) Flush();
    }
    Flush();
    return blank_lines;
  }

 private:
  void AddObject(std::string_view line) {
    const size_t row = lines_.size();
    for (const JsonReader::Member& member : reader_.SplitLine(line, place_)) {
      const size_t column = ColumnOf(member.key);
      std::vector<std::string_view>& values = values_[column];
      if (values.size() > row) {
        place_.Reject(fmt::format("two keys both name the column {}", names_[column]));
      }
      values.resize(row);
      values.push_back(member.text);
      if (member.is_string_or_nested) had_strings_[column] = true;
    }
    lines_.push_back(place_.number);
  }

  size_t ColumnOf(std::string_view key) {
    if (const auto found = by_key_.find(key); found != by_key_.end()) return found->second;
    std::string name = ColumnNameOf(key);
    if (name.empty()) name = "_";
    const auto [entry, is_new] = by_name_.try_emplace(name, names_.size());
    if (is_new) {
      names_.push_back(std::move(name));
      if (names_.size() > kMaxImportColumns) CheckColumnNames(names_, place_.ToString());
      values_.emplace_back();
      had_strings_.push_back(false);
    }
    return by_key_[key] = entry->second;
  }

  void Flush() {
    if (lines_.empty()) return;
    Records records{.start = {place_.file, lines_.front()},
                    .names = names_,
                    .fields = {.rows = lines_.size()},
                    .lines = lines_,
                    .had_strings = had_strings_};
    for (std::vector<std::string_view>& values : values_) {
      values.resize(lines_.size());
      Vector& column = records.fields.columns.emplace_back(TypeId::kString, values.size());
      column.Keep(chunk_.bytes);
      column.Keep(reader_.heap());
      std::ranges::copy(values, column.mutable_values<std::string_view>());
      for (size_t row = 0; row < values.size(); ++row) {
        if (values[row].data() == nullptr) column.mutable_nulls()[row] = 1;
      }
      values.clear();
    }
    consume_(records);
    lines_.clear();
  }

  const Chunk& chunk_;
  const SourceFile::Consume& consume_;
  FileLine place_;
  JsonReader reader_;
  absl::flat_hash_map<std::string, size_t> by_key_;
  absl::flat_hash_map<std::string, size_t> by_name_;
  std::vector<std::string> names_;
  std::vector<std::vector<std::string_view>> values_;
  std::vector<bool> had_strings_;
  std::vector<uint64_t> lines_;
};

class JsonFile final : public SourceFile {
 public:
  JsonFile(NamedFile file, uint64_t skip_lines) : file_(std::move(file)), skip_lines_(skip_lines) {}

  std::optional<std::vector<Field>> columns() const override { return std::nullopt; }

  uint64_t Read(const LoadContext& context, const Consume& consume,
                const OnRead& on_read) const override {
    std::atomic<uint64_t> blank_lines = 0;
    ChunkReader reader(file_.path, file_.name);
    reader.SkipLines(skip_lines_);
    reader.ForEach(
        context,
        [&](const Chunk& chunk) {
          RequireUtf8(chunk, file_.name);
          blank_lines += JsonSplitter(chunk, file_.name, consume).Split();
        },
        on_read);
    return blank_lines;
  }

 private:
  const NamedFile file_;
  const uint64_t skip_lines_;
};

}  // namespace

std::unique_ptr<SourceFile> OpenJsonFile(const NamedFile& file, const FileOptions& options) {
  return std::make_unique<JsonFile>(file, options.skip_lines);
}

}  // namespace colonnade
