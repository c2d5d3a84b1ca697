#!/usr/bin/env bash
# Installs what is missing, builds build/wearcast, simulates a fleet into out/fleet and runs the study of it
# into out/study, with a look at the data in out/look. Where it cannot use apt, it uses conda if that is there.
# With WEARCAST_NO_INSTALL=1 it installs nothing.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/lib/common.sh"

if (($# > 0)); then
  echo "Usage: scripts/quickstart.sh" >&2
  exit 2
fi

source scripts/lib/conda.sh
if wants_conda "${BUILD_PACKAGES[@]}"; then run_in_conda scripts/quickstart.sh; fi
in_conda || require_packages "${BUILD_PACKAGES[@]}"
source scripts/lib/mpi.sh

# The tests are not built here, but a folder that can have them keeps them.
tests=ON
for package in "${TEST_PACKAGES[@]}"; do is_provided "$package" && ! in_conda || tests=OFF; done

say "Building build/wearcast"
configure --preset release -DWEARCAST_BUILD_TESTS="$tests"
cmake --build --preset release --target wearcast --parallel "$(build_jobs)"

ranks=$(physical_cores)
run() {
  say "mpirun -n $ranks build/wearcast $*"
  mpirun -n "$ranks" build/wearcast "$@"
}
run simulate --out out/fleet --force
run explore out/fleet --config jobs/fleet.ini --out out/look --force
run tune out/fleet --config jobs/fleet.ini --out out/study --force
say "The results are in $PWD/out/study. Open report.html there, and in out/look for the data."
