"""Runs scorers against librdkafka's mock cluster, with kcat as an independent client."""

import json
import shutil
import signal
import subprocess
import sys
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import PROGRAM, REPOSITORY
from live import LiveTest, place_of

sys.path.insert(0, str(REPOSITORY / "scripts" / "streaming"))
from mock_cluster import MockCluster

GROUP = "wearcast-in-predictions"
# The mock cluster takes about a session for each rebalance. It keeps a group's first member waiting for 3 s,
# and forgets a member whose session is shorter.
QUICK = """session.timeout.ms=3200
heartbeat.interval.ms=200
max.poll.interval.ms=15000
reconnect.backoff.max.ms=200
"""
PATIENCE = 120


class KafkaTest(LiveTest):
    """Broker 1 has everything, so that a test can move one topic to broker 2 and break that."""

    partitions = 3

    def setUp(self):
        super().setUp()
        self.cluster = MockCluster(2)
        self.addCleanup(self.cluster.close)
        for topic in ("in", "in-predictions", "in-alerts", "in-rejects", "in-state"):
            count = self.partitions if topic == "in" else 2
            self.cluster.create_topic(topic, count)
            for partition in range(count):
                self.cluster.set_leader(topic, partition, 1)
        self.cluster.set_coordinator(GROUP, 1)
        (self.folder / "kafka.conf").write_text(QUICK)
        self.started = 0

    def start(self, *arguments):
        self.started += 1
        log = self.folder / f"{self.started}.log"
        with log.open("w") as file:
            command = [PROGRAM, *map(str, arguments), "--brokers", self.cluster.address]
            process = subprocess.Popen(
                command, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=file, stderr=file
            )
        process.said = log.read_text
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def scorer(self, *more, model="run"):
        return self.start(
            "stream",
            model,
            "--input-topic",
            "in",
            "--kafka-config",
            "kafka.conf",
            "--commit-every",
            0.05,
            *more,
        )

    def until(self, holds, *running):
        deadline = time.monotonic() + PATIENCE
        while not holds():
            for process in running:
                self.assertIsNone(process.poll(), process.said())
            self.assertLess(time.monotonic(), deadline, [process.said() for process in running])
            time.sleep(0.02)

    def await_words(self, process, words, times=1):
        self.until(lambda: process.said().count(words) >= times, process)

    def ends(self, process, status=0):
        self.assertEqual(process.wait(PATIENCE), status, process.said())
        return process.said()

    def stop(self, process, status=0):
        process.send_signal(signal.SIGTERM)
        return self.ends(process, status)

    def score_all(self, *more, **options):
        return self.ends(self.scorer("--stop-at-end", *more, **options))

    def kcat(self, *arguments, given=""):
        command = ["kcat", "-b", self.cluster.address, "-q", *map(str, arguments)]
        return subprocess.run(
            command, input=given, capture_output=True, text=True, timeout=PATIENCE, check=True
        ).stdout

    def send(self, lines, partition=0):
        self.kcat("-P", "-t", "in", "-p", partition, given="".join(line + "\n" for line in lines))

    def keyed(self, topic):
        text = self.kcat("-C", "-t", topic, "-e", "-X", "fetch.wait.max.ms=5", "-f", "%k\t%s\n")
        return [(key, json.loads(value)) for key, value in (line.split("\t") for line in text.splitlines())]

    def messages(self, kind):
        return [message for _, message in self.keyed(f"in-{kind}")]

    def committed(self):
        return sum(self.cluster.committed(GROUP, "in", self.partitions))

    def assert_all_scored(self, expected):
        """At least once, and every time with the batch's values."""
        wanted = {place_of(row): row for row in expected}
        predictions = self.messages("predictions")
        self.assertEqual({place_of(line) for line in predictions}, set(wanted))
        self.assert_as_batch(predictions, [wanted[place_of(line)] for line in predictions])
        return predictions


def main(module):
    """The tests mostly wait, so they all run at once.

    Each has its own process, since a broker cannot open its port again while a child is being started.
    """
    # An address that is refused before any connection is made.
    probe = [
        PROGRAM,
        "replay",
        REPOSITORY / "tests/cli/reference/series.csv",
        "--brokers",
        "@",
        "--topic",
        "t",
    ]
    if (
        shutil.which("kcat") is None
        or b"without librdkafka" in subprocess.run(probe, capture_output=True).stderr
    ):
        print("Skipped: these tests need kcat, and a build with librdkafka.")
        sys.exit(77)
    tests = [test for suite in unittest.defaultTestLoader.loadTestsFromModule(module) for test in suite]
    names = [test.id().replace("__main__", Path(module.__file__).stem) for test in tests]
    chosen = [name for name in names if all(word in name for word in sys.argv[1:])]

    def run(name):
        start = time.monotonic()
        command = [sys.executable, "-B", "-m", "unittest", name]
        done = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, text=True)
        verdict = "ok" if done.returncode == 0 else f"FAILED\n{done.stderr}"
        print(f"{name}, {time.monotonic() - start:.0f} s: {verdict}", flush=True)
        return done.returncode

    with ThreadPoolExecutor(len(chosen)) as pool:
        sys.exit(max(pool.map(run, chosen)))
