#!/usr/bin/env bash
# Builds wearcast, installs its peers into the user's cache, and times both on the same data and cores.
# scripts/benchmark.sh --help lists the pieces of work. Run it on an idle machine.
# scripts/benchmark.sh python times the Python package's estimators instead.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/lib/common.sh"

cache=${XDG_CACHE_HOME:-$HOME/.cache}/wearcast

# Spark pins libraries that the other peers want newer, so each set has its own environment.
require_environment() {
  local prefix=$cache/$1
  shift
  [[ ! -e $prefix/installed || $(<"$prefix/installed") != "$*" ]] || return 0
  [[ -z ${WEARCAST_NO_INSTALL:-} ]] || die "Not found: a conda environment in $prefix, with $*."
  local conda
  conda=$(command -v micromamba mamba conda | head -n 1) || true
  [[ -n $conda ]] || die "The peers come from conda-forge. Install micromamba, mamba or conda, then run this again."
  say "Installing from conda-forge into $prefix: $*"
  rm -rf -- "$prefix"
  "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
  echo "$*" >"$prefix/installed"
}

require_environment peers python=3.12 lightgbm xgboost scikit-learn pandas polars pyarrow h5py pybind11
if [[ ${1:-} == python ]]; then
  require_packages "${BUILD_PACKAGES[@]}"
  say "Building the Python package"
  if [[ ! -e build/build.ninja ]]; then configure --preset release -DWEARCAST_BUILD_TESTS=OFF; fi
  configure -B build -DWEARCAST_PYTHON=ON -DPython_EXECUTABLE="$cache/peers/bin/python"
  cmake --build --preset release --target wearcast_python --parallel "$(build_jobs)" >&2
  PYTHONPATH=build/python exec "$cache/peers/bin/python" -B scripts/benchmark/estimators.py "${@:2}"
fi
compare=("$cache/peers/bin/python" -B scripts/benchmark/compare.py --cache "$cache" "$@")
if [[ " $* " == *' --help '* ]]; then exec "${compare[@]}"; fi

needed=$("${compare[@]}" --list-peers)
if [[ $needed == *spark* ]]; then require_environment spark python=3.12 'pyspark>=4' 'openjdk=17' pyarrow h5py; fi
if [[ $needed == *pytorch* ]]; then require_environment pytorch python=3.12 pytorch-cpu h5py pandas; fi
if [[ $needed == *survreg* ]]; then require_packages r-base-core r-cran-survival; fi
require_packages "${BUILD_PACKAGES[@]}" time
source scripts/lib/mpi.sh

if [[ " $*" != *' --program'* ]]; then
  say "Building build/wearcast"
  if [[ ! -e build/build.ninja ]]; then configure --preset release -DWEARCAST_BUILD_TESTS=OFF; fi
  cmake --build --preset release --target wearcast matrix_speed --parallel "$(build_jobs)" >&2
fi
exec "${compare[@]}"
