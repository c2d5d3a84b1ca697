"""Times wearcast and its peers in turn, on the same data and cores. Start it with scripts/benchmark.sh."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

import matrix_kernel
import tables
import waveforms
from ours import Result, Wearcast
from workloads import WORKS, Work

ERROR_MARGIN = 0.01
# A peer that takes longer has only one round.
LONG_SECONDS = 10
NAMES = (*WORKS, "kernel")
METRIC_NAMES = {"rmse": "RMSE", "mae": "MAE", "log_loss": "log loss"}


def run_peer(peer: str, work: str, solver: str, cache: Path, ours: Wearcast) -> Result:
    prefix = cache / (peer if peer in ("spark", "pytorch") else "peers")
    python = str(prefix / "bin" / "python")
    settings = {
        "JAVA_HOME": str(prefix / "lib" / "jvm"),
        "PYSPARK_PYTHON": python,
        "SPARK_LOCAL_IP": "127.0.0.1",
    } | dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"), str(ours.cores))
    command = [
        python,
        "-B",
        str(Path(__file__).resolve().with_name("peers.py")),
        peer,
        work,
        str(ours.folder),
        str(ours.cores),
        solver,
    ]
    done = subprocess.run(
        command, check=True, cwd=ours.folder, env=os.environ | settings, stdout=subprocess.PIPE
    )
    return Result(**json.loads(done.stdout.splitlines()[-1]))


def measure(
    name: str, entrants: list[str], rounds: int, cache: Path, ours: Wearcast
) -> dict[str, list[Result]]:
    work = WORKS[name]
    if work.task == "extract":
        waveforms.make(work.table, ours.folder)
    else:
        tables.make(work.table, ours.folder, ours.program)
    if work.task in ("read", "import"):
        tables.make_csv(work.table, ours.folder)
    results: dict[str, list[Result]] = {entrant: [] for entrant in entrants}
    for turn in range(rounds):
        for entrant, own in results.items():
            if entrant == "wearcast":
                own.append(ours.run(work))
            elif not own or own[0].seconds <= LONG_SECONDS:
                own.append(run_peer(entrant, name, own[0].solver if own else "", cache, ours))
            else:
                continue
            print(f"{name}, round {turn + 1}, {entrant}: {own[-1].seconds:.3f} s", file=sys.stderr)
    return results


def is_worse(one: Result, other: Result) -> bool:
    return any(own > (1 + ERROR_MARGIN) * its for own, its in zip(one.errors, other.errors, strict=True))


def lead(ours: Result, peers: list[Result]) -> str:
    """Over the fastest peer and, if that one's error is larger, also over the fastest whose error is not."""
    if not peers:
        return ""
    fastest = min(peer.seconds for peer in peers)
    text = f"**{fastest / ours.seconds:.2f}x**"
    equals = [peer.seconds for peer in peers if not is_worse(peer, ours)]
    if equals and min(equals) > fastest:
        text += f" ({min(equals) / ours.seconds:.2f}x at the same error)"
    return text


def report(work: Work, rounds: dict[str, list[Result]]) -> None:
    medians = {name: sorted(own, key=lambda one: one.seconds)[len(own) // 2] for name, own in rounds.items()}
    ours = medians["wearcast"]
    for entrant, result in medians.items():
        seconds = f"{result.seconds:.{3 if result.seconds < 1 else 2}f}"
        if result.command_seconds:
            seconds += f" (whole command {result.command_seconds:.2f})"
        if len(rounds[entrant]) < len(rounds["wearcast"]):
            seconds += " (once)"
        errors = ", ".join(f"{error:#.5g}" for error in result.errors)
        if result is ours:
            errors = errors and f"{METRIC_NAMES[work.metric]} {errors}"
            ratio = lead(ours, [peer for peer in medians.values() if peer is not ours])
        else:
            errors += " (lower)" if is_worse(ours, result) else " (higher)" if is_worse(result, ours) else ""
            ratio = f"{result.seconds / ours.seconds:.2f}x"
        cells = [
            work.title if result is ours else "",
            f"{entrant} {result.solver}".strip(),
            seconds,
            f"{result.megabytes:.0f}",
            errors,
            ratio,
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark.sh", description=__doc__.split(".")[0])
    parser.add_argument("work", nargs="*", help=f"any of {', '.join(NAMES)} (default: all)")
    parser.add_argument("--cores", type=int, default=2, help="ranks, and the peers' threads (default: 2)")
    parser.add_argument(
        "--rounds", type=int, default=3, help=f"peers of over {LONG_SECONDS} s run once (default: 3)"
    )
    parser.add_argument("--program", type=Path, help="the wearcast to time (default: build build/wearcast)")
    parser.add_argument(
        "--without", action="append", default=[], metavar="PEER", help="such as spark or survreg, or all"
    )
    parser.add_argument("--cache", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--list-peers", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.work) - set(NAMES):
        parser.error(f"there is no work named {', '.join(unknown)}")
    peers = {
        name: [peer for peer in WORKS[name].peers if not {peer, "all"} & set(options.without)]
        for name in options.work or WORKS
        if name in WORKS
    }
    if options.list_peers:
        print(*{peer for own in peers.values() for peer in own})
        return

    os.sched_setaffinity(0, separate_cores(options.cores))
    program = options.program or Path(__file__).parents[2] / "build" / "wearcast"
    ours = Wearcast(program.resolve(), options.cache / "benchmark", options.cores)
    ours.folder.mkdir(exist_ok=True)
    if peers:
        compare_commands(peers, options, ours)
    if "kernel" in (options.work or NAMES):
        matrix_kernel.compare(ours.program.with_name("matrix_speed"), options.rounds)


def compare_commands(peers: dict[str, list[str]], options: argparse.Namespace, ours: Wearcast) -> None:
    print(
        f"{options.cores} cores, median of {options.rounds} rounds. Peers over {LONG_SECONDS} s run once.\n"
        f"wearcast's whole commands include the {ours.start_up():.2f} s that an empty MPI program takes.\n"
        f"A bold ratio is to the fastest peer. Errors over {ERROR_MARGIN:.0%} from ours are marked.\n"
    )
    print("| Work | Program | Seconds | Peak MB | Held-out error | wearcast is faster by |")
    print("|---|---|--:|--:|--:|--:|")
    for name, own in peers.items():
        report(WORKS[name], measure(name, ["wearcast", *own], options.rounds, options.cache, ours))


def separate_cores(count: int) -> list[int]:
    """One CPU from each of `count` physical cores, so that every entrant runs on the same ones."""
    topology = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
    cpus = {Path(topology.format(cpu)).read_text(): cpu for cpu in sorted(os.sched_getaffinity(0))}
    if len(cpus) < count:
        raise SystemExit(f"--cores {count}: this process may use only {len(cpus)}.")
    return list(cpus.values())[:count]


if __name__ == "__main__":
    main()
