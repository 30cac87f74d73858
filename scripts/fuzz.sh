# shellcheck shell=bash
# Sourced by ./dev: runs the targets of tests/fuzz under libFuzzer.

# The words that a target's parser compares its input with, as a dictionary for libFuzzer.
fuzz_words() {
  case $1 in
    hiveql) cat "$root"/src/sql/parse/*.cc "$root"/src/types/type*.cc ;;
    hql) cat "$root"/src/hql/parse/*.cc ;;
    shell) cat "$root"/src/hbase_shell/{lexer,parser}.cc ;;
    filter) cat "$root"/src/filters/filter_*.cc ;;
    protocol) cat "$root/src/net/http.cc" ;;
    *) printf '%s\n' '"\x00\x01"' ;;
  esac | grep -oE '"([[:alnum:]_<>=!|:-]|\\x[0-9]{2})+"' | sort -u
}

# fuzz_target NAME SECONDS goes on from the inputs that its earlier runs kept.
fuzz_target() {
  local folder="$build_dir/targets/$1"
  mkdir -p "$folder/corpus"
  fuzz_words "$1" >"$folder/words"
  if ! fuzzer --target="$1" --cpu-seconds="$2" --seeds-to="$folder/corpus" -dict="$folder/words" \
    -max_len=4096 -timeout=60 -malloc_limit_mb=256 -print_final_stats=1 \
    -artifact_prefix="$folder/" "$folder/corpus" 2>"$folder/log"; then
    grep -v '^#[0-9]' "$folder/log" | tail -n 80 >&2
    echo "$1: a finding. Once it is fixed, add its Base64 to tests/fuzz/findings/$1.txt" >&2
    return 1
  fi
  echo "$1: no finding in $2 s of CPU and $(sed -n 's/^stat::number_of_executed_units: //p' \
    "$folder/log") inputs"
}

fuzz() {
  local targets=(hiveql hql shell filter row segment protocol) target status=0
  if [[ ${1:-0} == *[!0-9]* ]]; then targets=("$1") && shift; fi
  use_clang
  build fuzzer
  for target in "${targets[@]}"; do fuzz_target "$target" "${1:-600}" || status=1; done
  return "$status"
}
