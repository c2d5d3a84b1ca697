#!/usr/bin/env bash
# Runs libFuzzer, with the address and undefined-behaviour sanitizers, on each parser or on those named.
# What it learns stays in build-fuzz/corpus, and an input that fails is saved in build-fuzz/findings.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/lib/common.sh"

seconds=${1:-600}
parsers=("${@:2}")
((${#parsers[@]} > 0)) || parsers=(csv libsvm lvm mtconnect npy mat xlsx pickle formula model)
for parser in "${parsers[@]}"; do
  if [[ ! $seconds =~ ^[1-9][0-9]*$ || ! -f tests/fuzz/$parser.cpp ]]; then
    echo "Usage: scripts/fuzz.sh [SECONDS [csv|libsvm|lvm|mtconnect|npy|mat|xlsx|pickle|formula|model]...]" >&2
    exit 2
  fi
done

require_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
# Debian 12's default is Clang 14, which cannot compile GCC's <ranges>.
suffix=
if is_offered clang-22; then suffix=-22; fi
require_packages "clang$suffix" "libclang-rt$suffix-dev"
source scripts/lib/mpi.sh
# When the compiler changes, CMake would start again without the preset's options.
grep -qs "^CMAKE_CXX_COMPILER:.*clang++$suffix\$" build-fuzz/CMakeCache.txt || rm -f build-fuzz/CMakeCache.txt
configure --preset fuzz -DCMAKE_C_COMPILER="clang$suffix" -DCMAKE_CXX_COMPILER="clang++$suffix"
cmake --build build-fuzz --parallel "$(build_jobs)" --target "${parsers[@]/#/fuzz_}"

for parser in "${parsers[@]}"; do
  say "Fuzzing $parser for $seconds s"
  folders=("build-fuzz/corpus/$parser")
  mkdir -p "${folders[0]}" build-fuzz/findings
  if [[ -d tests/fuzz/seeds/$parser ]]; then folders+=("tests/fuzz/seeds/$parser"); fi
  if [[ $parser == model ]]; then folders+=(tests/pipeline/data); fi
  if [[ $parser == npy || $parser == mat ]]; then folders+=("tests/io/fixtures/$parser"); fi
  # Open MPI leaks at exit.
  ASAN_OPTIONS=detect_leaks=0 "build-fuzz/tests/fuzz_$parser" -max_total_time="$seconds" -timeout=20 -verbosity=0 \
    -print_final_stats=1 -artifact_prefix="build-fuzz/findings/$parser-" "${folders[@]}"
done
