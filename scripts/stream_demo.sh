#!/usr/bin/env bash
# Shows the whole loop: trains on a simulated fleet, starts librdkafka's mock cluster on loopback, replays tools
# that the model has not seen, and prints their alerts as they come. The files go to out/stream, or to DIR.
set -euo pipefail
if (($# > 1)) || [[ ${1:-} == -* ]]; then
  echo "Usage: scripts/stream_demo.sh [DIR]" >&2
  exit 2
fi
out=${1:+$(realpath -m -- "$1")}
# shellcheck source=scripts/lib/common.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/lib/common.sh"
source scripts/lib/streaming.sh
out=${out:-out/stream}
mkdir -p -- "$out"

run() {
  say "wearcast $*"
  "$WEARCAST" "$@" >&2
}
run simulate --out "$out/fleet" --rows 20000 --tools 6 --force
run simulate --out "$out/unseen" --rows 6500 --tools 2 --seed 2 --force
run train "$out/fleet" --config jobs/life.ini --model gbt --out "$out/model" --force

# The cluster ends with this script, which holds its standard input.
coproc CLUSTER { exec python3 -B scripts/streaming/mock_cluster.py readings predictions alerts; }
read -r brokers <&"${CLUSTER[0]}"
say "The mock cluster is at $brokers"

scorer='' watcher=''
trap 'kill $scorer $watcher 2>/dev/null || true' EXIT
scoring=(stream "$out/model" --brokers "$brokers" --input-topic readings --predictions-topic predictions
  --alerts-topic alerts --alert-below 30 --alert-on interval --report-every 2)
say "wearcast ${scoring[*]}"
"$WEARCAST" "${scoring[@]}" &
scorer=$!
kcat -b "$brokers" -C -t alerts -o beginning -u -q -X fetch.wait.max.ms=50 >"$out/alerts.jsonl" &
watcher=$!
tail --pid "$watcher" --sleep-interval 0.1 --lines +1 --follow=name --retry "$out/alerts.jsonl" 2>/dev/null &
printer=$!

run replay "$out/unseen" --order time --rate 5000 --brokers "$brokers" --topic readings

messages_in() { kcat -b "$brokers" -C -t "$1" -e -q -X fetch.wait.max.ms=10 | wc -l; }
pause_for() {
  kill -0 "$1" 2>/dev/null || die "$2 has stopped early."
  sleep 0.2
}
records=$(messages_in readings)
until (($(messages_in predictions) >= records)); do pause_for "$scorer" "The scorer"; done
kill -TERM "$scorer"
wait "$scorer"
alerts=$(messages_in alerts)
until (($(wc -l <"$out/alerts.jsonl") >= alerts)); do pause_for "$watcher" kcat; done
kill "$watcher"
wait "$watcher" "$printer" || true
say "$alerts alerts, each when a tool may have had under 30 s left. They are in $out/alerts.jsonl"
