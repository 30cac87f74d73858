#pragma once

namespace colonnade {

#ifdef __x86_64__
template <typename Loop>
[[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten]] auto RunWithAvx2(const Loop& loop) {
  // In a copy that nothing points to, the captures cannot be changed by the loop's own stores.
  Loop local = loop;
  return local();
}

template <typename Loop>
[[gnu::target("avx2,bmi,bmi2,popcnt,avx512f,avx512bw,avx512dq,avx512vl"), gnu::flatten]] auto
RunWithAvx512(const Loop& loop) {
  Loop local = loop;
  return local();
}
#endif

// Runs `loop`, a plain loop for the compiler to vectorise, with the widest instructions that this
// CPU has. Capture pointers and counts by value, or the compiler must assume that they change.
template <typename Loop>
auto Vectorised(const Loop& loop) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("x86-64-v4")) return RunWithAvx512(loop);
  if (__builtin_cpu_supports("x86-64-v3")) return RunWithAvx2(loop);
#endif
  return loop();
}

}  // namespace colonnade
