# shellcheck shell=bash
# Sourced by ./dev: under PRESET=asan or tsan, a report from any process fails the tests.

fail_on_reports() {
  local reports
  mapfile -t reports < <(find "$SANITIZER_REPORTS" -type f)
  if ((${#reports[@]})); then cat "${reports[@]}" >&2; fi
  rm -r "$SANITIZER_REPORTS"
  if ((${#reports[@]})); then exit 1; fi
}

use_sanitizers() {
  if [[ $preset != asan && $preset != tsan ]]; then return; fi
  local rules="$root/tests/sanitizers"
  # Reports go to files, since tests read or discard what their processes print.
  SANITIZER_REPORTS=$(mktemp -d)
  trap fail_on_reports EXIT
  local common="log_path=$SANITIZER_REPORTS/report:allocator_may_return_null=1"
  export SANITIZER_REPORTS SANITIZER_RUNTIME="$toolchain/lib/lib$preset.so"
  # Abseil's headers poison an erased slot, and its prebuilt library reuses it without saying so.
  export ASAN_OPTIONS="$common:allow_user_poisoning=0"
  export UBSAN_OPTIONS="$common:print_stacktrace=1"
  # TSan's search for deadlocks aborts a thread that holds more than 64 locks.
  export TSAN_OPTIONS="$common:detect_deadlocks=0:suppressions=$rules/threads.supp"
  # A sanitizer's dlopen does not search the program's own folders, and its frames are larger.
  export LD_LIBRARY_PATH="$LD_LIBRARY_PATH:$build_dir/lib/colonnade"
  ulimit -s 65536
  # A sanitizer sees nothing of Arrow's own allocator.
  export ARROW_DEFAULT_MEMORY_POOL=system
  # shellcheck disable=SC2329
  pytest() { "$root/tests/sanitizers/python" -m pytest -p sanitizer_plugin "$@"; }
}
