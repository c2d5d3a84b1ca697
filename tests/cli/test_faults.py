"""What a cluster does to a job: too little memory, a full disk, lost files or the wrong launcher."""

import os
import shlex
import subprocess
import unittest

from harness import MPIRUN, PROGRAM
from interrupting import FIT, PROBLEM, STUDY, InterruptedTest

SANITIZED = "ASAN_OPTIONS" in os.environ


def line(*words):
    return shlex.join(map(str, words))


class Faults(InterruptedTest):
    def shell(self, script, *namespaces):
        isolate = ["unshare", "--map-root-user", *namespaces] if namespaces else []
        if isolate and subprocess.run([*isolate, "true"], capture_output=True).returncode != 0:
            self.skipTest("This user cannot make namespaces.")
        return subprocess.run(
            [*isolate, "bash", "-ec", script],
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )

    def assert_ends(self, done, status, cause):
        self.assertEqual((done.returncode, done.stderr.count("wearcast: ")), (status, 1), done.stderr)
        self.assertIn(cause, done.stderr)

    def test_a_full_disk_ends_the_run_and_loses_no_checkpoint(self):
        (self.folder / "disk").mkdir()
        for command, size in [(FIT, "100k"), (STUDY, "40k")]:
            run = line(MPIRUN, "-n", 3, PROGRAM, *command, "--checkpoint-interval", 0, "--out", "disk/run")
            done = self.shell(
                f"mount -t tmpfs -o size={size} none disk; trap 'cp -r disk/run {size}' EXIT; {run}",
                "--mount",
            )
            self.assert_ends(done, 1, "No space left on device")
            self.assertIn("Resuming", self.succeed(*command, "--out", size).stderr)
            self.assert_results(size, self.unbroken(command))

    def test_an_unwritable_folder_is_found_before_reading(self):
        (self.folder / "disk").mkdir()
        done = self.shell(
            f"mount -t tmpfs -o ro none disk; {line(PROGRAM, *STUDY, '--out', 'disk/run')}", "--mount"
        )
        self.assert_ends(done, 2, "Read-only file system")
        self.assertNotIn("rows", done.stderr)

    def test_an_input_that_vanishes(self):
        expected = self.unbroken(FIT)
        self.assertEqual(self.launch(*FIT, "--time-limit", 0, "--out", "run").returncode, 75)
        (self.folder / "fleet.csv").rename(self.folder / "away.csv")
        self.refuse(*FIT, "--out", "run", mentions=["fleet.csv"], ranks=2)
        (self.folder / "away.csv").rename(self.folder / "fleet.csv")

        (self.folder / "other node").mkdir()
        command = [PROGRAM, *FIT, "--out", "run"]
        self.assert_ends(
            self.shell(line(MPIRUN, "-n", 1, *command, ":", "-n", 1, "--wdir", "other node", *command)),
            2,
            "fleet.csv",
        )

        before = len(self.saved_work())
        launcher = self.start(*FIT, "--checkpoint-interval", 0.02, "--out", "run", ranks=2)
        self.wait_for_work(more_than=before)
        (self.folder / "fleet.csv").unlink()
        self.assertEqual(launcher.wait(60), 0)
        self.assert_results("run", expected)

    @unittest.skipIf(SANITIZED, "The sanitizer needs the address space.")
    def test_one_rank_out_of_memory(self):
        self.succeed("simulate", "--machines", 1, "--rows", 200000, "--out", "big")
        terms = " + ".join(f"I(voltage * {i})" for i in range(400))
        command = [PROGRAM, "train", "big", "--formula", f"rul ~ {terms}", "--model", "gbt", "--out", "run"]
        done = self.shell(
            line(MPIRUN, "-n", 1, *command, ":", "-n", 1, "prlimit", "--data=200000000", *command)
        )
        self.assert_ends(done, 1, "Out of memory on rank 1")
        self.succeed("train", *PROBLEM, "--model", "tree", "--out", "run")

    @unittest.skipIf(SANITIZED, "The sanitizer takes memory of its own.")
    def test_the_dry_run_foretells_the_memory_and_the_groups_respect_it(self):
        self.succeed("simulate", "--rows", 200000, "--out", "big", ranks=2)
        problem = ["big", "--formula", "rul ~ .", "--model", "gbt", "--num-trees", 2]
        tight = {"SLURM_MEM_PER_CPU": "150"}
        study = ["tune", *problem, "--grid", "max-depth=6", "--folds", 2]
        for command, environment, groups in [(["train", *problem], {}, 1), (study, {}, 2), (study, tight, 1)]:
            before = set(self.folder.iterdir())
            plan = self.ask(*command, "--dry-run", ranks=2, environment=environment)
            self.assertEqual(set(self.folder.iterdir()), before)
            self.assertEqual((plan["rows"], plan["candidates"], plan["rank_groups"]), (1000000, 1, groups))
            self.assertRegex(plan["suggested"], r"^--ntasks=\d+ --mem-per-cpu=\d+M$")
            self.succeed(*command, "--out", "run", "--force", ranks=2, environment=environment)
            record = self.read_json("run/run.json")
            self.assertEqual(record.get("rank_groups", 1), groups)
            self.assertAlmostEqual(
                plan["memory_per_rank_mb"] / record["peak_memory_mb"]["largest_rank"], 1, delta=0.3
            )
        for mebibytes, cause in [(20, "The data alone needs"), (60, "This run needs")]:
            self.assert_ends(
                self.launch(
                    *study, "--out", "new", ranks=2, environment={"SLURM_MEM_PER_CPU": str(mebibytes)}
                ),
                1,
                cause,
            )
            self.assertFalse((self.folder / "new").exists())

    @unittest.skipIf(SANITIZED, "The sanitizer takes memory of its own.")
    def test_trees_that_may_stay_small_are_not_refused(self):
        forest = [
            "train",
            "fleet.csv",
            "--formula",
            "machine ~ load",
            "--model",
            "forest",
            "--num-trees",
            1500,
        ]
        self.assertIn(
            "may run out",
            self.succeed(*forest, "--out", "run", environment={"SLURM_MEM_PER_CPU": "100"}).stderr,
        )

    def test_srun_without_pmix(self):
        step = {"SLURM_STEP_ID": "0", "SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "0"}
        self.assert_ends(self.launch(*FIT, "--out", "run", environment=step), 2, "--mpi=pmix")
        self.assertFalse((self.folder / "run").exists())
        self.succeed(*FIT, "--dry-run", environment=step | {"SLURM_PTY_PORT": "1"})


if __name__ == "__main__":
    unittest.main()
