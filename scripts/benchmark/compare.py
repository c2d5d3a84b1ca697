"""Times wearcast and its peers in turn, on the same data and cores. Start it with scripts/benchmark.sh."""

import argparse
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

import tables
from ours import PROGRAM, Result, Wearcast
from workloads import WORKS

ERROR_MARGIN = 0.01


def run_peer(peer: str, work: str, cache: Path, ours: Wearcast) -> Result:
    prefix = cache / ("spark" if peer == "spark" else "peers")
    python = str(prefix / "bin" / "python")
    settings = {
        "JAVA_HOME": str(prefix / "lib" / "jvm"),
        "PYSPARK_PYTHON": python,
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    command = [
        python,
        "-B",
        str(Path(__file__).resolve().with_name("peers.py")),
        peer,
        work,
        str(ours.folder),
        str(ours.cores),
    ]
    done = subprocess.run(
        command, check=True, cwd=ours.folder, env=os.environ | settings, stdout=subprocess.PIPE
    )
    return Result(**json.loads(done.stdout.splitlines()[-1]))


def measure(name: str, peers: list[str], rounds: int, cache: Path, ours: Wearcast) -> dict[str, Result]:
    """Each entrant's round of median time."""
    work = WORKS[name]
    tables.make(work.table, ours.folder, PROGRAM)
    if work.task == "read":
        tables.make_csv(work.table, ours.folder)
    results: dict[str, list[Result]] = {entrant: [] for entrant in ["wearcast", *peers]}
    for turn in range(rounds):
        for entrant, own in results.items():
            if entrant == "spark" and turn > 0:
                continue
            own.append(ours.run(work) if entrant == "wearcast" else run_peer(entrant, name, cache, ours))
            print(f"{name}, round {turn + 1}, {entrant}: {own[-1].seconds:.2f} s", file=sys.stderr)
    medians = {
        entrant: statistics.median_high(one.seconds for one in own) for entrant, own in results.items()
    }
    return {
        entrant: next(one for one in own if one.seconds == medians[entrant])
        for entrant, own in results.items()
    }


def report(name: str, results: dict[str, Result], start_up: float) -> None:
    work = WORKS[name]
    ours = results["wearcast"]
    net = ours.seconds - start_up if work.task in ("predict", "read") or name == "gamma" else None
    for entrant, result in results.items():
        seconds, ratio = f"{result.seconds:.2f}", ""
        errors = ", ".join(f"{error:#.5g}" for error in result.errors)
        if result is ours and net:
            seconds += f" ({net:.2f})"
        if result is not ours:
            ratio = f"{result.seconds / ours.seconds:.1f}x" + (
                f" ({result.seconds / net:.1f}x)" if net else ""
            )
            if any(
                own > (1 + ERROR_MARGIN) * other
                for own, other in zip(ours.errors, result.errors, strict=True)
            ):
                errors += f" (over {ERROR_MARGIN:.0%} better than ours)"
        cells = [
            work.title if result is ours else "",
            entrant,
            seconds,
            f"{result.megabytes:.0f}",
            errors,
            ratio,
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark.sh", description=__doc__.split(".")[0])
    parser.add_argument("work", nargs="*", help=f"any of {', '.join(WORKS)} (default: all)")
    parser.add_argument("--cores", type=int, default=2, help="ranks, and the peers' threads (default: 2)")
    parser.add_argument("--rounds", type=int, default=3, help="Spark runs once (default: 3)")
    parser.add_argument(
        "--without", action="append", default=[], metavar="PEER", help="such as spark or survreg"
    )
    parser.add_argument("--cache", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--list-peers", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.work) - set(WORKS):
        parser.error(f"there is no work named {', '.join(unknown)}")
    peers = {
        name: [peer for peer in WORKS[name].peers if peer not in options.without]
        for name in options.work or WORKS
    }
    if options.list_peers:
        print(*{peer for own in peers.values() for peer in own})
        return

    os.sched_setaffinity(0, separate_cores(options.cores))
    ours = Wearcast(options.cache / "benchmark", options.cores)
    ours.folder.mkdir(exist_ok=True)
    start_up = ours.start_up()
    print(f"{options.cores} cores. In brackets: less the {start_up:.2f} s that an empty MPI program takes.\n")
    print("| Work | Program | Seconds | Peak MB | Held-out RMSE | wearcast is faster by |")
    print("|---|---|--:|--:|--:|--:|")
    for name, own in peers.items():
        report(name, measure(name, own, options.rounds, options.cache, ours), start_up)


def separate_cores(count: int) -> list[int]:
    """One CPU from each of `count` physical cores, so that every entrant runs on the same ones."""
    topology = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
    cpus = {Path(topology.format(cpu)).read_text(): cpu for cpu in sorted(os.sched_getaffinity(0))}
    if len(cpus) < count:
        raise SystemExit(f"--cores {count}: this process may use only {len(cpus)}.")
    return list(cpus.values())[:count]


if __name__ == "__main__":
    main()
