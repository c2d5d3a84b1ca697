# shellcheck shell=bash
# What every script starts with. Sourcing it moves to the top of the repository.

cd -- "$(dirname -- "${BASH_SOURCE[0]}")/../.." >/dev/null || exit 1

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf '%s\n' "$@" >&2
  exit 1
}

has_program() { command -v "$1" >/dev/null; }

configure() {
  # CMake 3.25 learns where HDF5 is from a compiler wrapper that fails on a path with spaces.
  local hdf5
  if [[ $PWD == *' '* && -z ${HDF5_ROOT:-} ]] && hdf5=$(pkg-config --libs-only-L hdf5-openmpi 2>/dev/null); then
    read -r hdf5 _ <<<"$hdf5"
    export HDF5_ROOT=${hdf5#-L}
  fi
  cmake "$@" --log-level=WARNING >/dev/null
}

source scripts/lib/packages.sh
source scripts/lib/resources.sh
