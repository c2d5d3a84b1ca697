# shellcheck shell=bash
# shellcheck disable=SC2034 # the lists are for the scripts that source this
# Installs missing packages with apt, or names them where that cannot be done.

BUILD_PACKAGES=(
  g++ cmake ninja-build pkg-config libopenmpi-dev openmpi-bin libhdf5-openmpi-dev
  libboost-program-options-dev libboost-dev libhwy-dev libfmt-dev nlohmann-json3-dev libfast-float-dev
  zlib1g-dev librdkafka-dev libabsl-dev libutf8proc-dev libzip-dev libpugixml-dev libmatio-dev tzdata
)
TEST_PACKAGES=(catch2 python3 kcat)
LINT_PACKAGES=(clang-format clang-tidy shellcheck mypy)

# How to recognise a package's contents when they come from elsewhere. Any one of the names will do.
declare -A PROGRAMS=(
  [g++]="${CXX:-} c++ g++ clang++" [cmake]=cmake [ninja-build]="ninja ninja-build" [pkg-config]=pkg-config
  [openmpi-bin]=mpirun [libopenmpi-dev]=mpicc [python3]=python3 [kcat]=kcat
  [clang-format]=clang-format [clang-tidy]=clang-tidy [shellcheck]=shellcheck [mypy]=mypy
)
declare -A HEADERS=(
  [libhdf5-openmpi-dev]="hdf5.h hdf5/openmpi/hdf5.h hdf5/serial/hdf5.h"
  [libboost-program-options-dev]=boost/program_options.hpp
  [libboost-dev]=boost/numeric/odeint.hpp
  [libhwy-dev]=hwy/highway.h
  [libfmt-dev]=fmt/core.h
  [nlohmann-json3-dev]=nlohmann/json.hpp
  [libfast-float-dev]=fast_float/fast_float.h
  [zlib1g-dev]=zlib.h
  [libabsl-dev]=absl/time/time.h
  [libutf8proc-dev]=utf8proc.h
  [libzip-dev]=zip.h
  [libpugixml-dev]=pugixml.hpp
  [libmatio-dev]=matio.h
  [librdkafka-dev]=librdkafka/rdkafka.h
  [catch2]="catch2/catch_test_macros.hpp catch2/catch.hpp"
)

# Prints the path of a header, looking where environment modules and Spack put theirs too.
find_header() {
  local prefixes folders folder
  IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}:/usr/local:/usr"
  IFS=: read -ra folders <<<"${CPATH:-}:${CPLUS_INCLUDE_PATH:-}"
  for folder in "${folders[@]}" "${prefixes[@]/%//include}"; do
    if [[ -n $folder && -f $folder/$1 ]]; then
      echo "$folder/$1"
      return
    fi
  done
  return 1
}

is_provided() {
  local name
  [[ $1 == tzdata && -d ${TZDIR:-/usr/share/zoneinfo} ]] && return
  for name in ${PROGRAMS[$1]:-}; do has_program "$name" && return; done
  for name in ${HEADERS[$1]:-}; do find_header "$name" >/dev/null && return; done
  return 1
}

is_installed() {
  case $1 in
    # These have another name in some releases, or are often installed by other means.
    catch2 | libhwy-dev | cmake | pkg-config | python3 | clang-format | clang-tidy | shellcheck | mypy)
      is_provided "$1"
      ;;
    # For the rest a header or a program proves too little: it may belong to another MPI, or lack its library.
    *) [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$1" 2>/dev/null) == installed ]] ;;
  esac
}

can_install() {
  [[ -z ${WEARCAST_NO_INSTALL:-} && -f /etc/debian_version ]] && has_program apt-get || return 1
  ((EUID == 0)) && return
  has_program sudo || return 1
  sudo -n true 2>/dev/null && return
  [[ -t 0 ]] || return 1
  say "sudo is needed to install: $*"
  sudo -v
}

apt_get() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=120 "$@")
  if ((EUID == 0)); then "${command[@]}"; else sudo "${command[@]}"; fi
}

apt_version() { apt-cache show --no-all-versions "$1" 2>/dev/null | sed -n 's/^Version: //p'; }

is_offered() { has_program apt-cache && [[ -n $(apt_version "$1") ]]; }

refuse_old_highway() {
  die "wearcast needs Highway 1.0 or newer, and $1." \
    "Debian 12 and Ubuntu 24.04 have it; Ubuntu 22.04 does not. There, build a release from" \
    "https://github.com/google/highway, install it in /usr/local or under a folder named in" \
    "CMAKE_PREFIX_PATH, and run this again."
}

check_highway() {
  local header
  header=$(find_header hwy/highway.h) || return 0
  if grep -qs '^#define HWY_MAJOR 0' "$header"; then refuse_old_highway "$header is older"; fi
}

install_with_apt() {
  local package packages=()
  say "Missing: $*"
  apt_get update || say "Some package lists could not be updated. Going on with those at hand."
  for package in "$@"; do
    if [[ $package == catch2 && -n $(apt_version libcatch2-dev) ]]; then
      package=libcatch2-dev
    elif [[ $package == libhwy-dev && $(apt_version libhwy-dev) == 0.* ]]; then
      refuse_old_highway "this system offers $(apt_version libhwy-dev)"
    fi
    packages+=("$package")
  done
  say "Installing with apt-get: ${packages[*]}"
  apt_get install --yes --no-install-recommends "${packages[@]}" ||
    die "apt-get could not install them. On Ubuntu, check that the universe repository is enabled."
}

# A library may be somewhere that only CMake knows of, so only a missing program ends the script.
name_missing() {
  local package absent=() lacks_program=false
  for package in "$@"; do
    is_provided "$package" && continue
    absent+=("$package")
    # CMake can do without these two.
    if [[ -n ${PROGRAMS[$package]:-} && $package != pkg-config && $package != libopenmpi-dev ]]; then
      lacks_program=true
    fi
  done
  ((${#absent[@]} > 0)) || return 0
  say "Not found, by their Debian names: ${absent[*]}"
  say "Installing them takes apt-get, and root or sudo. On a cluster, load their modules instead."
  if $lacks_program; then die "Provide them, then run this again."; fi
  say "Going on, in case CMake finds them."
}

require_packages() {
  local package missing=()
  check_highway
  for package in "$@"; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]} > 0)) || return 0
  if can_install "${missing[@]}"; then install_with_apt "${missing[@]}"; else name_missing "${missing[@]}"; fi
}

require_slurm() {
  # A Slurm that is already here keeps its packages as they are.
  if ! has_program sbatch; then require_packages slurmctld slurmd slurm-client munge; fi
  require_packages iproute2 python3
}
