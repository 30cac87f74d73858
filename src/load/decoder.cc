#include "load/decoder.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "absl/strings/match.h"
#include "base/error.h"
#include "load/input_file.h"

namespace colonnade {

TextDecoder::TextDecoder(std::string encoding, std::string file_name)
    : encoding_(std::move(encoding)),
      file_name_(std::move(file_name)),
      converter_(nullptr, iconv_close) {
  // After a slash come options that would drop or replace bad bytes.
  if (!absl::StrContains(encoding_, '/')) {
    iconv_t opened = iconv_open("UTF-8", encoding_.c_str());
    if (reinterpret_cast<intptr_t>(opened) != -1) converter_.reset(opened);
  }
  if (!converter_) {
    Fail(ErrorCode::kInvalid,
         "There is no encoding {}. Try WINDOWS-1252, ISO-8859-1, UTF-16 or SHIFT_JIS",
         QuoteExcerpt(encoding_));
  }
}

std::string_view TextDecoder::Decode(std::string_view piece) {
  constexpr size_t kMaxGrowth = 4;
  input_ += piece;
  output_.resize(std::max(output_.size(), kMaxGrowth * (input_.size() + 1)));
  char* from = input_.data();
  char* to = output_.data();
  size_t unread = input_.size();
  size_t room = output_.size();
  const bool stopped =
      iconv(converter_.get(), &from, &unread, &to, &room) == static_cast<size_t>(-1);
  const bool is_bad = stopped && errno != EINVAL;
  line_ += std::count(output_.data(), to, '\n');
  if (is_bad) Reject();
  input_.erase(0, input_.size() - unread);
  return {output_.data(), to};
}

std::string_view TextDecoder::Finish() {
  if (!input_.empty()) Reject();
  char* to = output_.data();
  size_t room = output_.size();
  iconv(converter_.get(), nullptr, nullptr, &to, &room);
  return {output_.data(), to};
}

void TextDecoder::Reject() const {
  FileLine{file_name_, line_}.Reject(fmt::format("the text is not {}", encoding_));
}

}  // namespace colonnade
