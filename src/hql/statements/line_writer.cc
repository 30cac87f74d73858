#include "hql/statements/line_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace colonnade::hql {
namespace {

constexpr size_t kFlushBytes = size_t{256} << 10;

// Copies `text`, and returns false only if it has no backslash and no byte up to newline.
bool CopyAndTest(std::string_view text, char* out) {
  constexpr uint64_t kEachByte = 0x0101010101010101;
  uint64_t found = 0;
  if (text.size() < sizeof(uint64_t)) {
    for (const char byte : text) {
      *out++ = byte;
      found |= static_cast<uint64_t>(static_cast<uint8_t>(byte) <= '\n' || byte == '\\');
    }
    return found != 0;
  }
  const auto copy_word = [&](size_t offset) {
    uint64_t word = 0;
    std::memcpy(&word, text.data() + offset, sizeof(word));
    std::memcpy(out + offset, &word, sizeof(word));
    found |= ((word - ('\n' + 1) * kEachByte) | ((word ^ ('\\' * kEachByte)) - kEachByte)) & ~word;
  };
  const size_t last = text.size() - sizeof(uint64_t);
  for (size_t offset = 0; offset < last; offset += sizeof(uint64_t)) copy_word(offset);
  copy_word(last);
  return (found & (0x80 * kEachByte)) != 0;
}

char* Escape(std::string_view text, bool escape_tabs, char* out) {
  for (char byte : text) {
    if (byte == '\\' || byte == '\n' || byte == '\0' || (byte == '\t' && escape_tabs)) {
      *out++ = '\\';
      if (byte == '\n') byte = 'n';
      if (byte == '\t') byte = 't';
      if (byte == '\0') byte = '0';
    }
    *out++ = byte;
  }
  return out;
}

}  // namespace

LineWriter::LineWriter(TextFormat format, std::function<void(std::string_view)> sink)
    : format_(format), sink_(std::move(sink)) {}

void LineWriter::Plain(std::string_view text) {
  *std::ranges::copy(text, Reserve(text.size() + 1)).out = format_.separator;
  used_ += text.size() + 1;
}

void LineWriter::Number(int64_t number) {
  const fmt::format_int digits(number);
  Plain({digits.data(), digits.size()});
}

void LineWriter::Escaped(std::string_view text) {
  char* const begin = Reserve(2 * text.size() + 1);
  char* end = begin + text.size();
  if (CopyAndTest(text, begin) && format_.escaped) {
    end = Escape(text, format_.separator == '\t', begin);
  }
  *end++ = format_.separator;
  used_ += static_cast<size_t>(end - begin);
}

void LineWriter::Column(std::string_view family, std::string_view qualifier) {
  Plain(family);
  if (qualifier.empty()) return;
  buffer_[used_ - 1] = ':';
  Escaped(qualifier);
}

void LineWriter::EndLine() {
  buffer_[used_ - 1] = '\n';
  if (used_ >= kFlushBytes) Flush();
}

void LineWriter::Flush() {
  if (used_ > 0) sink_({buffer_.data(), std::exchange(used_, 0)});
}

char* LineWriter::Reserve(size_t bytes) {
  if (used_ + bytes > buffer_.size()) buffer_.resize(std::max(used_ + bytes, 2 * buffer_.size()));
  return buffer_.data() + used_;
}

size_t Unescape(char* text, size_t length) {
  using namespace std::string_view_literals;
  constexpr std::string_view kLetters = "\\nt0";
  constexpr std::string_view kBytes = "\\\n\t\0"sv;
  size_t kept = 0;
  for (size_t next = 0; next < length; ++next) {
    char byte = text[next];
    if (byte == '\\' && next + 1 < length) {
      if (const size_t which = kLetters.find(text[next + 1]); which != std::string_view::npos) {
        byte = kBytes[which];
        ++next;
      }
    }
    text[kept++] = byte;
  }
  return kept;
}

}  // namespace colonnade::hql
