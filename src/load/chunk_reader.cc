#include "load/chunk_reader.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/buffer.h"
#include "base/error.h"
#include "base/vectorise.h"

namespace colonnade {
namespace {

// Small enough that a chunk is still in the core's cache when its fields are converted.
constexpr size_t kChunkBytes = size_t{256} << 10;
constexpr size_t kNowhere = std::string_view::npos;

uint64_t CountNewlines(std::string_view text) {
  return Vectorised([text] {
    // Counted in bytes, a run at a time, so that the loop is not widened to 64-bit lanes.
    constexpr size_t kRun = 224;
    uint64_t total = 0;
    for (size_t begin = 0; begin < text.size(); begin += kRun) {
      uint8_t count = 0;
      for (const char byte : text.substr(begin, kRun)) count += byte == '\n' ? 1 : 0;
      total += count;
    }
    return total;
  });
}

// The end of the last whole CSV record, or 0. `from` must not lie inside a quoted field.
size_t LastRecordEnd(std::string_view text, size_t from, char delimiter) {
  size_t record_end = 0;
  while (true) {
    const size_t quote = text.find('"', from);
    const std::string_view plain = text.substr(from, quote - from);
    if (const size_t newline = plain.rfind('\n'); newline != kNowhere) {
      record_end = from + newline + 1;
    }
    if (quote == kNowhere) return record_end;
    from = quote + 1;
    if (quote > 0 && text[quote - 1] != delimiter && text[quote - 1] != '\n') continue;
    for (bool doubled = true; doubled;) {
      const size_t closing = text.find('"', from);
      if (closing >= text.size() - 1) return record_end;
      doubled = text[closing + 1] == '"';
      from = closing + (doubled ? 2 : 1);
    }
  }
}

// Chunks are cut one at a time, so this avoids walking every quote. A lone quote after an ordinary
// byte either closes a field or is plain text: either way what follows it is not quoted.
size_t PlaceOutsideQuotesNearEnd(std::string_view text, char delimiter) {
  constexpr size_t kNearBytes = 8 << 10;
  if (text.size() <= kNearBytes) return 0;
  for (size_t quote = text.find('"', text.size() - kNearBytes); quote < text.size() - 1;
       quote = text.find('"', quote + 1)) {
    const char before = text[quote - 1];
    if (before != '"' && before != delimiter && before != '\n' && text[quote + 1] != '"') {
      return quote + 1;
    }
  }
  return 0;
}

}  // namespace

ChunkReader::ChunkReader(const std::filesystem::path& path, std::string name)
    : ChunkReader(InputFile(path, std::move(name))) {}

ChunkReader::ChunkReader(InputFile file) : file_(std::move(file)) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  pending_.resize(kByteOrderMark.size());
  pending_.resize(file_.Read(pending_));
  if (pending_ == kByteOrderMark) pending_.clear();
}

void ChunkReader::SkipLines(uint64_t count) {
  const uint64_t wanted_line = next_line_ + count;
  while (next_line_ < wanted_line) {
    const std::optional<Chunk> chunk = Next();
    if (!chunk) return;
    std::string_view rest = chunk->text();
    for (next_line_ = chunk->first_line; next_line_ < wanted_line && !rest.empty(); ++next_line_) {
      rest.remove_prefix(rest.find('\n') + 1);
    }
    pending_.insert(0, rest);
  }
}

size_t ChunkReader::WholeRecords(std::string_view text) const {
  if (!csv_delimiter_) return text.rfind('\n') + 1;
  const size_t near_end = PlaceOutsideQuotesNearEnd(text, *csv_delimiter_);
  const size_t length = LastRecordEnd(text, near_end, *csv_delimiter_);
  return length > 0 || near_end == 0 ? length : LastRecordEnd(text, 0, *csv_delimiter_);
}

std::optional<Chunk> ChunkReader::Next() {
  Chunk chunk{.first_line = next_line_};
  while (chunk.size == 0) {
    if (at_end_ && pending_.empty()) return std::nullopt;
    if (pending_.size() > kMaxRecordBytes) {
      Fail(ErrorCode::kLimit, "{}, line {}: the line is longer than the limit of {} MiB{}",
           file_.name(), next_line_, kMaxRecordBytes >> 20,
           pending_.find('\n') == kNowhere ? "" : ". Is a closing quote missing?");
    }
    const size_t capacity = std::clamp(2 * pending_.size(), kChunkBytes, kMaxRecordBytes + 1);
    chunk.bytes = SharedBuffer<char>(capacity + 1 + Chunk::kPaddingBytes);
    char* bytes = chunk.bytes.get();
    size_t filled = pending_.copy(bytes, capacity);
    if (!at_end_) filled += file_.Read({bytes + filled, capacity - filled});
    at_end_ = filled < capacity;
    if (at_end_ && filled > 0 && bytes[filled - 1] != '\n') bytes[filled++] = '\n';
    chunk.size = at_end_ ? filled : WholeRecords({bytes, filled});
    pending_.assign(bytes + chunk.size, filled - chunk.size);
  }
  std::memset(chunk.bytes.get() + chunk.size, 0, Chunk::kPaddingBytes);
  next_line_ += CountNewlines(chunk.text());
  return chunk;
}

void ChunkReader::ForEach(const LoadContext& context,
                          const std::function<void(const Chunk&)>& split,
                          const std::function<void(double)>& on_read) {
  RunLoadTasks(context, [&]() -> LoadTask {
    std::optional<Chunk> chunk = Next();
    if (!chunk) return {};
    if (on_read) on_read(file_.fraction_read());
    return [&split, chunk = *std::move(chunk)] { split(chunk); };
  });
}

}  // namespace colonnade
