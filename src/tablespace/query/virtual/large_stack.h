#pragma once

#include <cstddef>
#include <functional>

namespace colonnade::tablespace {

// Runs `work` on a new thread with a stack of that size, waits for it, and rethrows what it throws.
// Throws kLimit if there can be no such thread.
void RunOnLargeStack(size_t stack_bytes, const std::function<void()>& work);

}  // namespace colonnade::tablespace
