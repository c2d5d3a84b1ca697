#!/usr/bin/env bash
# Installs what is missing, builds a preset and runs its tests. Those of release include the Python
# package's. With CI=true, warnings are errors.
# With WEARCAST_NO_INSTALL=1 it installs nothing. The tests on public data run if WEARCAST_DATA names its folder, or
# if it is in ../shared/data.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/lib/common.sh"

preset=${1:-release}
if (($# > 1)) || [[ ! $preset =~ ^(release|debug|sanitizers|library-sanitizers)$ ]]; then
  echo "Usage: scripts/test.sh [release|debug|sanitizers|library-sanitizers]" >&2
  exit 2
fi

require_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
source scripts/lib/mpi.sh

options=(-DWEARCAST_BUILD_TESTS=ON)
if [[ ${CI:-} == true ]]; then options+=(-DWEARCAST_WERROR=ON); fi

if [[ $preset == release ]]; then
  source scripts/lib/python.sh
  require_python
  options+=(-DWEARCAST_PYTHON=ON -DPython_EXECUTABLE="$PYTHON")
fi

# Clang instruments code in about half of GCC's time. Older versions lack parts of C++20.
if [[ $preset == library-sanitizers && -z ${CXX:-} ]] && is_offered clang-22; then
  require_packages clang-22 libclang-rt-22-dev
  if has_program clang++-22; then export CC=clang-22 CXX=clang++-22; fi
fi

if [[ -z ${WEARCAST_DATA:-} && -d ../shared/data ]]; then WEARCAST_DATA=../shared/data; fi
if [[ -n ${WEARCAST_DATA:-} ]]; then
  [[ -d $WEARCAST_DATA ]] || die "WEARCAST_DATA names $WEARCAST_DATA, which is not a folder."
  # The tests run in other folders.
  WEARCAST_DATA=$(realpath -- "$WEARCAST_DATA")
  export WEARCAST_DATA
else
  unset WEARCAST_DATA
  say "There is no public data, so its tests will be skipped"
fi

say "Building the $preset preset"
configure --preset "$preset" "${options[@]}"
cmake --build --preset "$preset" --parallel "$(build_jobs)"

say "Running the tests"
ctest --preset "$preset" --parallel "$(physical_cores)" --no-tests=error
