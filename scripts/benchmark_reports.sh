#!/usr/bin/env bash
# Times explore on 2,000,000 rows, and the quick start's study with and without its report, on two ranks.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/lib/common.sh"
source scripts/lib/mpi.sh

repeats=${1:-5}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

run() {
  mpirun -n 2 build/wearcast "$@" --force >"$scratch/log" 2>&1 || { cat "$scratch/log" >&2 && exit 1; }
}

# Adds the seconds of a run to the file that the first argument names.
measure() {
  local TIMEFORMAT=%R
  { time run "${@:2}" --out "$scratch/$1" 2>&3; } 3>&2 2>>"$scratch/$1.seconds"
}

run simulate --rows 400000 --format csv --out "$scratch/large"
run simulate --out "$scratch/fleet"
mkdir "$scratch/nine"
for file in "$scratch"/large/*.csv; do cut -d, -f1-9 "$file" >"$scratch/nine/${file##*/}"; done

for ((repeat = 0; repeat < repeats; repeat++)); do
  measure explore-9-columns explore "$scratch/nine"
  measure explore-15-columns explore "$scratch/large"
  measure study-with-report tune "$scratch/fleet" --config jobs/fleet.ini
  measure study-without tune "$scratch/fleet" --config jobs/fleet.ini --no-report
done
for name in explore-9-columns explore-15-columns study-with-report study-without; do
  page=$scratch/$name/report.html
  printf '%-19s median %s s of %s' "$name" "$(sort -n "$scratch/$name.seconds" | sed -n "$(((repeats + 1) / 2))p")" \
    "$(paste -sd ' ' "$scratch/$name.seconds")"
  if [[ -f $page ]]; then echo "; page of $(wc -c <"$page") bytes"; else echo; fi
done
