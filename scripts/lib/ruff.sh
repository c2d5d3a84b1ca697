# shellcheck shell=bash
# shellcheck disable=SC2034 # RUFF is for the script that sources this
# Debian 12 has no ruff, so it goes into the user's cache, at one version because formatting changes with it.

RUFF_VERSION=0.16.9

# Sets RUFF to the program.
require_ruff() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/wearcast/ruff-$RUFF_VERSION
  if [[ ! -x $prefix/bin/ruff ]]; then
    if RUFF=$(command -v ruff); then return; fi
    [[ -z ${WEARCAST_NO_INSTALL:-} ]] || die "Not found: ruff. Provide it, then run this again."
    # An install that was cut short would be in the way.
    rm -rf -- "$prefix"
    if has_program micromamba; then
      say "Installing ruff $RUFF_VERSION from conda-forge into $prefix"
      micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
        "ruff=$RUFF_VERSION"
    else
      python3 -c 'import ensurepip' 2>/dev/null || require_packages python3-venv
      say "Installing ruff $RUFF_VERSION with pip into $prefix"
      python3 -m venv "$prefix"
      "$prefix/bin/python" -m pip install --quiet "ruff==$RUFF_VERSION"
    fi
  fi
  RUFF=$prefix/bin/ruff
}
