#!/usr/bin/env bash
# Installs what is missing, builds a preset and runs its tests. With CI=true, warnings are errors.
# With WEARCAST_NO_INSTALL=1 it installs nothing.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/lib/common.sh"

preset=${1:-release}
if (($# > 1)) || [[ ! $preset =~ ^(release|debug|sanitizers)$ ]]; then
  echo "Usage: scripts/test.sh [release|debug|sanitizers]" >&2
  exit 2
fi

require_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
source scripts/lib/mpi.sh

options=(-DWEARCAST_BUILD_TESTS=ON)
if [[ ${CI:-} == true ]]; then options+=(-DWEARCAST_WERROR=ON); fi

say "Building the $preset preset"
configure --preset "$preset" "${options[@]}"
cmake --build --preset "$preset" --parallel "$(build_jobs)"

say "Running the tests"
ctest --preset "$preset" --parallel "$(physical_cores)" --no-tests=error
