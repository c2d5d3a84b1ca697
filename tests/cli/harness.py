"""Runs the built program as a user would. CTest sets WEARCAST and MPIRUN."""

import atexit
import csv
import json
import os
import random
import subprocess
import tempfile
import unittest
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("WEARCAST", str(REPOSITORY / "build" / "wearcast"))
MPIRUN = os.environ.get("MPIRUN", "mpirun")
MODELS = ["linear", "tree", "forest", "gbt", "aft"]

# Scripts run side by side, and an mpirun that ends removes a shared session folder under one that starts.
SESSIONS = tempfile.TemporaryDirectory(prefix="wearcast-mpi-")
atexit.register(SESSIONS.cleanup)
os.environ |= dict.fromkeys(["OMPI_MCA_orte_tmpdir_base", "PRTE_MCA_prte_tmpdir_base"], SESSIONS.name)


def fleet_rows(machines=3, tools=3, rows=300):
    """Sorted by machine and wear, with disjoint ranges, gaps, ties, a twin column and outliers."""
    draw = random.Random(7)
    table = [["machine", "tool", "time", "load", "twin", "level", "heat", "alloy", "life", "failed"]]
    for machine in range(1, machines + 1):
        for tool in range(1, tools + 1):
            failed = int((machine + tool) % 4 != 0)
            for time in range(rows):
                load = round(100 * machine + time / 10 + draw.gauss(0, 2), 3)
                heat = "" if draw.random() < 0.1 else round(draw.gauss(time / 100, 1), 2)
                alloy = f"rare{machine}" if draw.random() < 0.02 else draw.choice(["steel", "brass", "iron"])
                life = (rows - 1 - time) * (1 + tool / 5) + (time < rows - 1) * (alloy == "brass") * 9
                table.append([machine, tool, time / 2, load, load, time // 60, heat, alloy, life, failed])
    table[len(table) // 2][8] = 1e5
    table[-5][6] = 400
    return table


class ProgramTest(unittest.TestCase):
    """Each test has an empty working folder."""

    maxDiff = 2000

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="wearcast test ")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def launch(self, *arguments, ranks=None, environment=None, timeout=600):
        launcher = [MPIRUN, "-n", str(ranks)] if ranks else []
        return subprocess.run(
            [*launcher, PROGRAM, *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | (environment or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=timeout,
        )

    def succeed(self, *arguments, **options):
        done = self.launch(*arguments, **options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def refuse(self, *arguments, mentions, ranks=None):
        """Status 2, one message that holds each of `mentions`, and no change to the folder."""
        before = self.contents()
        done = self.launch(*arguments, ranks=ranks, timeout=60)
        self.assertEqual(done.returncode, 2, done.stderr)
        self.assertEqual(done.stderr.count("wearcast: "), 1, done.stderr)
        self.assertNotIn("MPI_ABORT", done.stderr)
        for words in mentions:
            self.assertIn(words, done.stderr[done.stderr.index("wearcast: ") :])
        self.assertEqual(done.stdout, "")
        self.assertEqual(self.contents(), before)

    def contents(self, name="."):
        top = self.folder / name
        return {str(path.relative_to(top)): path.is_file() and path.read_bytes() for path in top.rglob("*")}

    def write(self, name, rows):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows)
        return name

    def read_csv(self, name):
        with (self.folder / name).open(newline="") as file:
            return list(csv.DictReader(file))

    def read_json(self, name):
        return json.loads((self.folder / name).read_text())

    def ask(self, *arguments, **options):
        return json.loads(self.succeed(*arguments, "--json", **options).stdout)
