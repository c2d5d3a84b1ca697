"""Times `wearcast stream` with 100 trees of depth 6, eight history terms, an interval and alerts."""

import argparse
import os
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mock_cluster import MockCluster

FLEET_RECORDS = 500_000
CHUNK_RECORDS = 5_000
# The mock cluster keeps only 5 MB of a partition, so the sender must not run far ahead.
PARTITIONS, MOST_AHEAD = 16, 100_000
CORES = sorted(os.sched_getaffinity(0))


class Scorer:
    """On the last core, with all its threads."""

    def __init__(self, program: str, *options: str) -> None:
        command = [program, "stream", "model", "--alert-below", "60", "--report-every", "0.05", *options]
        self.process = subprocess.Popen(
            ["taskset", "--cpu-list", str(CORES[-1]), *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        self.scored = 0
        self.said = b""
        threading.Thread(target=self.listen, daemon=True).start()

    def listen(self) -> None:
        for line in self.process.stderr or ():
            if found := re.search(rb"scored (\d+), rejects 0", line):
                self.scored = int(found[1])
            else:
                self.said += line

    def wait(self, scored: int = 0, words: bytes = b"") -> None:
        while self.scored < scored or words not in self.said:
            if self.process.poll() is not None or re.search(rb"Warning|reject", self.said):
                raise SystemExit(self.said.decode())
            time.sleep(0.005)

    def megabytes(self, name: str) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(f"{name}:")[1].split()[0]) / 1000

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def scoring(program: str, *options: str) -> Iterator[Scorer]:
    scorer = Scorer(program, *options)
    try:
        yield scorer
    finally:
        scorer.process.terminate()
        scorer.process.wait()


@contextmanager
def scoring_topic(program: str) -> Iterator[tuple[Scorer, str]]:
    cluster = MockCluster()
    cluster.create_topic("in", PARTITIONS)
    cluster.create_topic("in-predictions", 4)
    with scoring(program, "--brokers", cluster.address, "--input-topic", "in") as scorer:
        scorer.wait(words=b"Took over")
        yield scorer, cluster.address
    cluster.close()


def prepare(program: str) -> list[bytes]:
    """Returns the records of 40 unseen tools, interleaved."""

    def run(*arguments: str) -> bytes:
        return subprocess.run([program, *arguments], check=True, capture_output=True).stdout

    size = ["--rows", str(FLEET_RECORDS // 5), "--tools", "8"]
    run("simulate", "--out", "fleet", *size)
    run("simulate", "--out", "unseen", *size, "--seed", "2")
    config = str(Path(__file__).resolve().parents[2] / "jobs" / "life.ini")
    model = ["--model", "gbt", "--num-trees", "100", "--max-depth", "6"]
    run("train", "fleet", "--config", config, *model, "--out", "model")
    return run("replay", "unseen", "--order", "time").splitlines(keepends=True)


def feed(title: str, scorer: Scorer, to: "subprocess.Popen[bytes]", lines: list[bytes], total: int) -> None:
    """Each pass through the lines has new tools, by a number in place of @."""
    chunks = [b"".join(lines[at : at + CHUNK_RECORDS]) for at in range(0, len(lines), CHUNK_RECORDS)]
    assert to.stdin is not None
    memory = []
    start, cpu = time.monotonic(), scorer.cpu_seconds()
    for count, sent in enumerate(range(0, total, CHUNK_RECORDS), 1):
        scorer.wait(sent - MOST_AHEAD)
        to.stdin.write(
            chunks[(count - 1) % len(chunks)].replace(b"@@", b"%d" % (10 + sent // len(lines) % 90))
        )
        if count % (total // CHUNK_RECORDS // 5) == 0:
            memory.append(f"{scorer.megabytes('VmRSS'):.0f}")
    # kcat sends the last of its input only at the end.
    to.stdin.flush() if to is scorer.process else to.stdin.close()
    scorer.wait(total)
    seconds, cpu = time.monotonic() - start, scorer.cpu_seconds() - cpu
    print(
        f"{title}: {total:,} records at {total / seconds:,.0f} a second, "
        f"and {total / cpu:,.0f} for each second of the scorer's CPU time. "
        f"Its MB after each fifth: {', '.join(memory)}; at most {scorer.megabytes('VmHWM'):.0f}.",
        flush=True,
    )


def numbered(record: bytes) -> bytes:
    return record.replace(b'"machine":', b'"machine":@@')


def keyed(record: bytes) -> bytes:
    machine, tool = re.findall(rb'"(?:machine|tool)":(\d+)', record)
    return b"@@%s/%s\t%s" % (machine, tool, numbered(record))


def measure_latency(program: str, rate: int, seconds: int) -> None:
    """From a record's timestamp, which its producer gave it, until kcat has printed its prediction."""
    total = rate * seconds
    with scoring_topic(program) as (_, address):
        kcat = ["kcat", "-b", address, "-C", "-u", "-q", "-X", "fetch.wait.max.ms=5"]
        replay = [program, "replay", "unseen", "--order", "time", "--rate", str(rate)]
        replay += ["--brokers", address, "--topic", "in"]
        with subprocess.Popen(
            [*kcat, "-t", "in-predictions", "-o", "beginning"], stdout=subprocess.PIPE
        ) as watcher:
            assert watcher.stdout is not None
            time.sleep(2)
            sender = subprocess.Popen(replay, stderr=subprocess.DEVNULL)
            arrivals = [(watcher.stdout.readline(), time.time()) for _ in range(total)]
            sender.terminate()
            sender.wait()
            watcher.kill()
        stamps = subprocess.run(
            [*kcat, "-t", "in", "-e", "-f", '"partition":%p,"offset":%o} %T\n'],
            capture_output=True,
            check=True,
        )
    sent = {place: int(stamp) for place, stamp in map(bytes.split, stamps.stdout.splitlines())}
    delays = sorted(1000 * at - sent[line[line.index(b'"partition"') :].strip()] for line, at in arrivals)
    print(
        f"Kafka at {rate:,} a second, {total:,} records: median {delays[total // 2]:.1f} ms, "
        f"99% within {delays[total * 99 // 100]:.1f} ms, all within {delays[-1]:.1f} ms.",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/stream_benchmark.sh", description=__doc__)
    parser.add_argument("--program", type=lambda path: str(Path(path).resolve()), help=argparse.SUPPRESS)
    parser.add_argument(
        "--millions", type=int, default=10, choices=range(1, 46), metavar="N", help="of records [10]"
    )
    parser.add_argument("--only", choices=["pipe", "kafka", "latency"])
    options = parser.parse_args()
    total = options.millions * 1_000_000
    os.sched_setaffinity(0, CORES[:-1] or CORES)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        records = prepare(options.program)
        print(f"Records of JSON have {sum(map(len, records)) // len(records)} bytes on average.", flush=True)
        if options.only in (None, "pipe"):
            with scoring(options.program) as scorer:
                feed("Pipe", scorer, scorer.process, list(map(numbered, records)), total)
        if options.only in (None, "kafka"):
            with scoring_topic(options.program) as (scorer, address):
                kcat = ["kcat", "-b", address, "-P", "-t", "in", "-K", "\t", "-X", "enable.idempotence=true"]
                with subprocess.Popen(kcat, stdin=subprocess.PIPE) as sender:
                    feed("Kafka", scorer, sender, list(map(keyed, records)), total)
        if options.only in (None, "latency"):
            measure_latency(options.program, rate=10_000, seconds=10)


if __name__ == "__main__":
    main()
