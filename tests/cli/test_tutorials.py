"""Runs the tutorials' commands as a reader would, and checks the output that the pages quote."""

import os
import re
import subprocess
import unittest
from pathlib import Path

from harness import MPIRUN, PROGRAM, REPOSITORY, ProgramTest

DATA = os.environ.get("WEARCAST_DATA")
needs_data = unittest.skipUnless(DATA, "WEARCAST_DATA is not set")


class Tutorials(ProgramTest):
    def follow(self, name):
        """Returns the page with single spaces, to look for sentences in."""
        page = (REPOSITORY / "docs" / name).read_text()
        (self.folder / "jobs").symlink_to(REPOSITORY / "jobs")
        (self.folder / "build").mkdir()
        for target, program in (PROGRAM, "wearcast"), (MPIRUN, "mpirun"):
            (self.folder / "build" / program).symlink_to(Path(target).absolute())
        blocks = re.findall(r"\n\n((?:    (?:mpirun|(?:build/)?wearcast) .*\n)(?:    .*\n)*)", page)
        self.assertGreater(len(blocks), 2)
        done = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", "".join(blocks)],
            cwd=self.folder,
            env=os.environ | {"PATH": f"{self.folder / 'build'}:{os.environ['PATH']}"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        for quoted in re.findall(r"```\n(.*?)```", page, re.DOTALL):
            for part in re.split(r"\.\.\.|\n", quoted):
                self.assertIn(part, done.stdout)
        return " ".join(page.split())

    def test_anomalies(self):
        self.follow("anomalies.md")
        self.assertIn("<svg", (self.folder / "alarms.html").read_text())

    @needs_data
    def test_engines(self):
        for kind in "train", "test", "RUL":
            (self.folder / f"{kind}_FD001.txt").symlink_to(Path(DATA).resolve() / f"cmapss/{kind}_FD001.txt")
        page = self.follow("tutorial.md")
        plan = self.read_json("out/engines/results.json")["replacement"]
        self.assertGreater(plan["saving"], 0.2)
        self.assertIn(f"**{plan['threshold']:.1f} cycles**. This costs **{plan['saving']:.0%} less**", page)

        evaluate = ["evaluate", "out/engines", "test_FD001.txt", "--remaining", "RUL_FD001.txt"]
        last = self.ask(*evaluate, "--per-group", "last")
        self.assertEqual(last["rows"], 100)
        self.assertLessEqual(last["rmse"], 11.5)
        every_row = self.ask(*evaluate)
        for stage in ("", "_early", "_middle", "_late", "_below_cap"):
            self.assertAlmostEqual(every_row["coverage" + stage], 0.9, delta=0.03, msg=stage)

    @needs_data
    def test_bearings(self):
        (self.folder / "femto").symlink_to(Path(DATA).resolve() / "femto")
        self.follow("bearings.md")
        self.assertEqual([row["snapshot"] for row in self.read_csv("life.csv")], ["2375"])


if __name__ == "__main__":
    unittest.main()
