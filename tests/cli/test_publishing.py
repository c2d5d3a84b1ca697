"""Runs that are killed at each step of saving their files, and the lock on their folder."""

import fcntl
import itertools
import os
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from interrupting import ENDLESS_FIT, InterruptedTest

LINE = ["line.csv", "--formula", "y ~ x"]
OWN_FILES = {"notes.txt": b"mine", "figures/mine.png": b"mine", "models/mine.json": b"mine"}


class Publishing(InterruptedTest):
    def setUp(self):
        super().setUp()
        self.write("line.csv", [["x", "y"], *([x, x * x % 17 + x] for x in range(40))])
        library = self.folder / "faults.so"
        source = Path(__file__).parent / "faults.c"
        subprocess.run(
            [os.environ.get("CC", "cc"), "-shared", "-fPIC", source, "-o", library, "-ldl"], check=True
        )
        # The path is relative, since LD_PRELOAD cannot hold a space.
        self.preload = {
            "LD_PRELOAD": "./faults.so",
            "ASAN_OPTIONS": "detect_leaks=0:verify_asan_link_order=0",
        }

    def visible(self, folder):
        """The files that a user sees, but for run.json, which has times."""
        return {
            name: content
            for name, content in self.contents(folder).items()
            if content
            and not Path(name).name.startswith(".")
            and not name.startswith(("checkpoint", "run.json"))
        }

    def finished(self, command, folder):
        self.succeed(*command, "--out", folder)
        for name, content in OWN_FILES.items():
            (self.folder / folder / name).parent.mkdir(exist_ok=True)
            (self.folder / folder / name).write_bytes(content)
        return self.visible(folder)

    def kills(self, command, start):
        """Kills the command at each step in turn, in a copy of the folder `start`."""
        for step in itertools.count(1):
            shutil.rmtree(self.folder / "run", ignore_errors=True)
            shutil.copytree(self.folder / start, self.folder / "run")
            done = self.launch(
                *command, "--out", "run", environment=self.preload | {"KILL_AT_STEP": str(step)}
            )
            if done.returncode == 0:
                self.assertGreater(step, 5)
                return
            self.assertEqual(done.returncode, -signal.SIGKILL, done.stderr)
            yield step

    def assert_replaced_whole(self, earlier, later, readers):
        """`readers` gives, for a file of the run, a command that reads it."""
        old, new = self.finished(earlier, "old"), self.finished(later, "new")
        unfinished = 0
        for step in self.kills([*later, "--force"], "old"):
            found = self.visible("run")
            if "results.json" in found:
                self.assertTrue(found in (old, new), f"step {step} left a mixed run")
            else:
                unfinished += 1
                self.assertTrue(found.items() <= old.items() or found.items() <= new.items(), step)
                for name, reader in readers.items():
                    if name in found:
                        self.refuse(*reader, mentions=["has not finished saving"])
                # The next run completes the saving, even though it has no data itself.
                self.assertEqual(self.launch(later[0], "gone.csv", *later[2:], "--out", "run").returncode, 2)
                self.assertTrue(self.visible("run") == new, f"step {step} lost files")
            if step % 4 == 0:
                self.succeed(*later, "--force", "--out", "run")
                self.assertEqual(self.contents("run").keys(), self.contents("new").keys())
                self.assertTrue(self.visible("run") == new, step)
        self.assertGreater(unfinished, 5)

    def test_a_study_replaces_another(self):
        study = ["tune", *LINE, "--folds", 2, "--save-predictions", "--grid", "max-depth=2"]
        self.assert_replaced_whole(
            [*study, "--model", "tree,linear", "--grid", "reg-param=0"],
            [*study, "--model", "gbt", "--num-trees", 2, "--no-report"],
            {"model.json": ["inspect", "run"], "models/gbt.json": ["inspect", "run/models/gbt.json"]},
        )

    def test_an_exploration_replaces_another(self):
        self.assert_replaced_whole(
            ["explore", "line.csv", "--formula", "x ~ y"],
            ["explore", *LINE],
            {"suggested.ini": ["tune", "--config", "run/suggested.ini", "--dry-run"]},
        )

    def test_a_first_run_needs_no_force_and_every_reader_waits_for_it(self):
        command = ["train", *LINE, "--model", "gbt", "--num-trees", 2, "--no-report"]
        self.succeed(*command, "--out", "new")
        (self.folder / "empty").mkdir()
        refusals = 0
        for _ in self.kills(command, "empty"):
            found = self.visible("run")
            if "results.json" in found:
                self.succeed("inspect", "run")
            elif "model.json" in found:
                refusals += 1
                for reader in [
                    ["predict", "run", "line.csv", "--out", "scored.csv"],
                    ["evaluate", "run/model.json", "line.csv"],
                    ["stream", "run"],
                ]:
                    self.refuse(*reader, mentions=["has not finished saving"])
            if (self.folder / "run" / ".wearcast.lock").exists():
                self.succeed(*command, "--out", "run")
            self.assertEqual(self.results("run"), self.results("new"))
        self.assertGreater(refusals, 0)

    def test_a_fleet_replaces_another(self):
        command = ["simulate", "--rows", 300, "--format", "csv", "--machines"]
        self.succeed(*command, 4, "--out", "old")
        self.succeed(*command, 3, "--seed", 2, "--out", "new")
        for step in self.kills([*command, 3, "--seed", 2, "--force"], "old"):
            if self.visible("run") not in (self.visible("old"), self.visible("new")):
                self.assertEqual(self.launch("import", "run", "--out", "all.csv").returncode, 2, step)

    def test_the_lock_is_of_the_kind_that_holds_across_nodes(self):
        self.start(*ENDLESS_FIT, "--checkpoint-interval", 0.02, "--out", "run", ranks=1)
        self.wait_for_work()
        with (self.folder / "run" / ".wearcast.lock").open("r+") as file, self.assertRaises(BlockingIOError):
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def test_a_file_system_without_locks(self):
        done = self.succeed(
            "train", *LINE, "--model", "tree", "--out", "run", environment=self.preload | {"NO_LOCKS": "1"}
        )
        self.assertIn("does not support locks", done.stderr)
        self.succeed("inspect", "run")


if __name__ == "__main__":
    unittest.main()
