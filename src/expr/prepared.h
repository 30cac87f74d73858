#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "expr/call.h"

namespace colonnade {

// An argument that is a pattern, compiled by T's constructor: once if it is a constant, and else
// whenever it differs from the row before. Thread-safe. Two in one call need a kSlot each.
template <typename T, int kSlot = 0>
class Prepared {
 public:
  // Throws what T does for a constant.
  Prepared(Call& call, size_t index) {
    call.Coerce(index, TypeId::kString);
    if (const auto* text = std::get_if<std::string>(&call.args[index]->constant)) {
      constant_ = std::make_shared<const T>(*text);
    }
  }

  const T* constant() const { return constant_.get(); }

  // Returns nullptr for invalid text, but throws for text that only Hive could use, since NULL
  // would be a wrong answer. Valid until this thread's next call.
  const T* Get(std::string_view text) const { return constant_ ? constant_.get() : Compile(text); }

 private:
  static const T* Compile(std::string_view text) {
    thread_local std::optional<std::string> last_text;
    thread_local std::optional<T> last;
    if (last_text != text) {
      last_text.reset();
      try {
        last.emplace(text);
      } catch (const Error& error) {
        if (error.code() != ErrorCode::kInvalid) throw;
      }
      last_text = text;
    }
    return last ? &*last : nullptr;
  }

  std::shared_ptr<const T> constant_;
};

}  // namespace colonnade
