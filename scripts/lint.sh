#!/usr/bin/env bash
# Checks the given files and folders, or the whole repository: clang-format and clang-tidy for C++, shellcheck
# for shell, ruff and mypy for Python. Every check runs, and the script fails if any found something.
set -euo pipefail

# Before common.sh leaves the caller's folder.
roots=()
for argument in "$@"; do
  if [[ ! -e $argument ]]; then
    printf 'No file or folder "%s".\nUsage: scripts/lint.sh [FILE|FOLDER]...\n' "$argument" >&2
    exit 2
  fi
  roots+=("$(realpath -- "$argument")")
done

# shellcheck source=scripts/lib/common.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/lib/common.sh"
source scripts/lib/conda.sh
source scripts/lib/python.sh
source scripts/lib/ruff.sh
cd -P .
# Compiling each source on its own takes too long for CI, so that is done only where paths are named.
alone=(--each-source)
((${#roots[@]} > 0)) || roots=("$PWD") alone=()

cpp=() shell=() python=() typed=()
while IFS= read -rd '' file; do
  file=${file#"$PWD"/}
  case $file in
    build/* | build-*/* | out/*) ;;
    *.cpp | *.hpp | *.h) cpp+=("$file") ;;
    *.sh | *.sbatch | *.slurm | .ci/run) shell+=("$file") ;;
    tests/*.py | *.ipynb) python+=("$file") ;;
    *.py | *.pyi) python+=("$file") typed+=("$file") ;;
  esac
done < <(find "${roots[@]}" \( -name .git -o -name .venv \) -prune -o -type f -print0 | sort -zu)
((${#cpp[@]} + ${#shell[@]} + ${#python[@]} > 0)) || die "There is no C++, shell or Python file to check in: $*"

require_packages "${LINT_PACKAGES[@]}" "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"

# Version 22 passes over system headers, which halves the time.
CLANG_TIDY=clang-tidy
if is_offered clang-tidy-22; then require_packages clang-tidy-22; fi
if has_program clang-tidy-22; then CLANG_TIDY=clang-tidy-22; fi

failed=()
check() {
  say "$1"
  "${@:2}" || failed+=("$1")
}

scratch=$(mktemp -d)
trap 'rm -rf -- "$scratch"' EXIT

tidy() {
  # A folder of its own, so that linting needs no build and disturbs none.
  configure -S . -B "$scratch" -G Ninja -DWEARCAST_PYTHON=ON -DPython_EXECUTABLE="$PYTHON" || return
  # conda's compiler finds the environment's headers by itself, and Clang has to be told.
  if in_conda; then local -x CPLUS_INCLUDE_PATH=$CONDA_PREFIX/include; fi
  python3 -B scripts/lib/tidy.py --clang-tidy "$CLANG_TIDY" --build "$scratch" --jobs "$(build_jobs)" \
    "${alone[@]}" "$@"
}

if ((${#cpp[@]} > 0)); then check clang-format clang-format --dry-run --Werror "${cpp[@]}"; fi
if ((${#shell[@]} > 0)); then check shellcheck shellcheck --external-sources "${shell[@]}"; fi
if ((${#python[@]} > 0)); then
  require_ruff
  check "ruff check" "$RUFF" check --no-cache "${python[@]}"
  check "ruff format" "$RUFF" format --no-cache --diff "${python[@]}"
fi
if ((${#typed[@]} > 0)); then check mypy mypy --strict --cache-dir "$scratch/mypy" "${typed[@]}"; fi
if ((${#cpp[@]} > 0)); then
  require_python
  check clang-tidy tidy "${cpp[@]}"
fi

((${#failed[@]} == 0)) || die "" "These checks found something:" "${failed[@]/#/  }"
say "All checks passed"
