#!/usr/bin/env bash
# Measures the speed, latency and memory of stream on one core, with the mock cluster and its clients on the others.
# scripts/stream_benchmark.sh --help lists the options. Run it on an idle machine.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/lib/common.sh"
source scripts/lib/streaming.sh
exec python3 -B scripts/streaming/benchmark.py --program "$WEARCAST" "$@"
