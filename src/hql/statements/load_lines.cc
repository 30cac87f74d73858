#include "hql/statements/load_lines.h"

#include <deque>
#include <iterator>
#include <optional>
#include <random>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "hql/parse/fault.h"
#include "hql/parse/times.h"
#include "hql/statements/line_writer.h"
#include "load/separators.h"

namespace colonnade::hql {
namespace {

// Enough to repay a call of the target, and few enough to stay in the core's cache.
constexpr size_t kBatchCells = 1536;

bool IsNull(std::string_view field) { return field.empty() || field == "\\N" || field == "NULL"; }

void AppendPadded(std::string_view field, const Load::KeyPart& part, std::string& key) {
  const size_t padding = part.width - std::min(part.width, field.size());
  if (!part.pad_right) key.append(padding, part.padding);
  key += field;
  if (part.pad_right) key.append(padding, part.padding);
}

void AppendRandom(size_t count, std::string& key) {
  constexpr std::string_view kAlphabet =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
  thread_local std::mt19937_64 random = [] {
    std::random_device device;
    std::seed_seq seeds{device(), device(), device(), device()};
    return std::mt19937_64(seeds);
  }();
  for (; count > 0; --count) key += kAlphabet[random() % kAlphabet.size()];
}

}  // namespace

// One thread's work on one chunk.
class LineLoader::Pass {
 public:
  Pass(const LineLoader& loader, uint64_t first_line)
      : loader_(loader),
        load_(loader.load_),
        layout_(loader.layout_),
        line_(first_line),
        fields_(layout_.field_count + 1) {
    tally_.first_line = first_line;
    cells_.reserve(kBatchCells + layout_.field_count);
  }

  LoadTally Run(const Chunk& chunk) && {
    const char separator = load_.format.separator;
    const Separators separators(chunk, separator, load_.format.escaped ? '\\' : separator);
    Separators::Cursor cursor = separators.Begin();
    const char* const end = chunk.bytes.get() + chunk.size;
    for (char* line = chunk.bytes.get(); line < end; ++line_) {
      size_t count = 0;
      has_backslash_ = false;
      char* field = line;
      char* mark = cursor.Next();
      for (; *mark != '\n'; mark = cursor.Next()) {
        if (*mark != separator) {
          has_backslash_ = true;
          continue;
        }
        if (count < fields_.size()) fields_[count] = {field, mark};
        ++count;
        field = mark + 1;
      }
      const bool drops_last = mark > field && mark[-1] == '\r' && layout_.drops_carriage_returns;
      char* const line_end = drops_last ? mark - 1 : mark;
      if (count < fields_.size()) fields_[count] = {field, line_end};
      LoadLine({line, line_end}, count + 1);
      if (cells_.size() >= kBatchCells) Flush();
      line = mark + 1;
    }
    --line_;
    Flush();
    tally_.end_line = line_ + 1;
    tally_.bytes = chunk.size;
    return std::move(tally_);
  }

 private:
  FileLine place() const { return {loader_.file_, line_}; }
  std::string_view Raw(size_t index) const {
    return {fields_[index].data(), fields_[index].size()};
  }

  std::string_view Decoded(std::span<char> text) const {
    return {text.data(), has_backslash_ ? Unescape(text.data(), text.size()) : text.size()};
  }

  void LoadLine(std::string_view line, size_t field_count) {
    if (IsBlank(line, load_.format)) return;
    const size_t expected = layout_.field_count;
    const bool is_delete =
        field_count == expected + 1 && !layout_.row_per_line && IsDeleteWord(Raw(expected));
    if (field_count != expected && !is_delete) {
      return Skip(fmt::format("it has {} field{}, not {}", field_count, field_count == 1 ? "" : "s",
                              expected));
    }
    if (line == layout_.header) return Skip("it repeats the header");
    int64_t timestamp = kNow;
    if (layout_.timestamp_field) {
      const std::string_view text = Raw(*layout_.timestamp_field);
      const std::optional<int64_t> time = ParseLoadTime(text, loader_.zone_);
      if (!time) {
        return Skip(
            fmt::format("{} is not a time: {}, or nanoseconds", QuoteExcerpt(text), kTimeAdvice));
      }
      timestamp = *time;
    }
    layout_.row_per_line ? LoadRow(timestamp) : LoadCell(timestamp, is_delete);
  }

  void LoadRow(int64_t timestamp) {
    // Before decoding, since `\\N` is text.
    for (std::span<char>& field : std::span(fields_).first(layout_.field_count)) {
      const bool is_null = IsNull({field.data(), field.size()});
      field = field.first(is_null ? 0 : Decoded(field).size());
    }
    for (const size_t index : layout_.key_fields) {
      if (fields_[index].empty()) return Skip("its row key is empty or NULL");
    }
    const std::string_view row = Finished(JoinedKey());
    for (const Column& column : loader_.columns_) {
      const std::string_view value = Raw(column.field);
      if (value.empty()) continue;
      Add({row, column.family, column.qualifier, value, timestamp}, column.is_counter);
    }
  }

  void LoadCell(int64_t timestamp, bool is_delete) {
    const size_t first = layout_.timestamp_field ? 1 : 0;
    if (fields_[first].empty()) return Skip("its row key is empty");
    const std::span<char> column = fields_[first + 1];
    const size_t colon = std::min(Raw(first + 1).find(':'), column.size());
    BulkCell cell{.row = Finished(Decoded(fields_[first])),
                  .qualifier = Decoded(column.subspan(std::min(colon + 1, column.size()))),
                  .value = Decoded(fields_[first + 2]),
                  .timestamp = timestamp};
    if (is_delete) cell.op = DeleteOpOf(Raw(first + 3), !column.empty(), first == 1);
    if (cell.op != Op::kDeleteRow) {
      const auto [entry, is_new] = family_ids_.try_emplace(std::string_view(column.data(), colon));
      if (is_new) entry->second = loader_.FamilyId(entry->first, place());
      cell.family = entry->second;
      if (cell.family == 0) return;
    }
    Add(cell, !is_delete && loader_.target_.IsCounter(cell.family));
  }

  std::string_view JoinedKey() {
    const bool is_one_field =
        load_.key.empty() || (load_.key.size() == 1 && load_.key[0].width == 0);
    if (is_one_field) return Raw(layout_.key_fields[0]);
    std::string& key = made_keys_.emplace_back();
    for (size_t part = 0; part < load_.key.size(); ++part) {
      if (part > 0) key += ' ';
      AppendPadded(Raw(layout_.key_fields[part]), load_.key[part], key);
    }
    return key;
  }

  std::string_view Finished(std::string_view key) {
    if (load_.uniquify_chars > 0) {
      std::string& unique = made_keys_.emplace_back(key);
      unique += ' ';
      AppendRandom(load_.uniquify_chars, unique);
      key = unique;
    }
    RequireWithin(key, kMaxRowKeyBytes, "row key");
    return key;
  }

  void RequireWithin(std::string_view text, size_t limit, std::string_view what) const {
    if (text.size() <= limit) [[likely]] {
      return;
    }
    place().Reject(
        fmt::format("the {} has {} bytes, and the limit is {}", what, text.size(), limit));
  }

  void Add(const BulkCell& cell, bool is_counter) {
    RequireWithin(cell.qualifier, kMaxQualifierBytes, "qualifier");
    if (is_counter && !IsCounterText(cell.value)) {
      place().Reject(
          fmt::format("a counter takes n, +n, -n or =n, not {}", QuoteExcerpt(cell.value)));
    }
    cells_.push_back(cell);
    tally_.key_bytes += cell.row.size();
    tally_.value_bytes += cell.value.size();
  }

  void Skip(std::string_view cause) {
    ++tally_.skipped_lines;
    fmt::format_to(std::back_inserter(tally_.warnings), "Warning: {}: skipped, because {}\n",
                   place().ToString(), cause);
  }

  void Flush() {
    tally_.cells += cells_.size();
    if (!cells_.empty()) loader_.target_.Add(cells_, line_);
    cells_.clear();
    made_keys_.clear();
  }

  const LineLoader& loader_;
  const Load& load_;
  const LoadLayout& layout_;
  LoadTally tally_;

  uint64_t line_;
  // One more than a line should have, for a kind of delete.
  std::vector<std::span<char>> fields_;
  bool has_backslash_ = false;

  std::vector<BulkCell> cells_;
  std::deque<std::string> made_keys_;  // Of cells_.
  absl::flat_hash_map<std::string_view, uint32_t> family_ids_;
};

LineLoader::LineLoader(const Load& load, const LoadLayout& layout, const FileLine& header_place,
                       std::string_view file, LoadTarget& target, Zone zone)
    : load_(load), layout_(layout), file_(file), target_(target), zone_(zone) {
  for (const auto& [field, column] : layout.stored_fields) {
    const uint32_t family = FamilyId(column.family, header_place);
    if (family == 0) continue;
    const std::string_view qualifier = column.qualifier ? *column.qualifier : std::string_view("");
    columns_.push_back({field, family, qualifier, target.IsCounter(family)});
  }
}

LoadTally LineLoader::LoadChunk(const Chunk& chunk) const {
  return Pass(*this, chunk.first_line).Run(chunk);
}

uint32_t LineLoader::FamilyId(std::string_view name, const FileLine& place) const {
  try {
    return target_.FamilyId(name);
  } catch (const Error& error) {
    if (load_.ignore_unknown_families) return 0;
    place.Reject(error.what());
  }
}

}  // namespace colonnade::hql
