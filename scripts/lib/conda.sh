# shellcheck shell=bash
# The road without root: everything from conda-forge, as environment.yml lists it.

conda_program() { command -v micromamba mamba conda | sed -n 1p; }

conda_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/wearcast/conda

# Also true in an environment that the user made from environment.yml.
in_conda() { [[ -n ${CONDA_PREFIX:-} && -e $CONDA_PREFIX/include/hwy && -x $CONDA_PREFIX/bin/mpirun ]]; }

# Whether a package is missing that apt cannot install, or build/ already stands on the environment.
wants_conda() {
  if in_conda || [[ -z $(conda_program) || ${CONDA_PREFIX:-} == "$conda_prefix" ]]; then return 1; fi
  if grep -qsF "=$conda_prefix/" build/CMakeCache.txt; then return; fi
  [[ -z ${WEARCAST_NO_INSTALL:-} ]] || return 1
  local package
  for package in "$@"; do
    if ! is_provided "$package"; then
      if can_install "$package"; then return 1; else return 0; fi
    fi
  done
  return 1
}

# Replaces this process by the command, inside the environment.
run_in_conda() {
  local conda
  conda=$(conda_program)
  if ! cmp -s environment.yml "$conda_prefix/environment.yml"; then
    [[ -z ${WEARCAST_NO_INSTALL:-} ]] || die "Not found: a conda environment of environment.yml in $conda_prefix."
    say "Installing environment.yml from conda-forge into $conda_prefix"
    rm -rf -- "$conda_prefix"
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$conda" env create --prefix "$conda_prefix" --file environment.yml >&2
    cp environment.yml "$conda_prefix"
  fi
  # CMake would stay with another compiler's libraries.
  grep -qsF "=$conda_prefix/" build/CMakeCache.txt || rm -f build/CMakeCache.txt
  say "For mpirun later: export PATH=${conda_prefix@Q}/bin:\$PATH"
  exec "$conda" run --prefix "$conda_prefix" "$@"
}
