"""The job scripts on real Slurm. scripts/test_slurm.sh starts the cluster and runs this."""

import os
import re
import shutil
import subprocess
import unittest

from harness import PROGRAM, REPOSITORY
from interrupting import FIT, PROBLEM, STUDY, InterruptedTest, wait_until

LAUNCHERS = ["srun --mpi=pmix", "mpirun"]
SMALL_BENCH = ["--rows", 2000, "--rows-per-rank", 1000, "--num-trees", 4, "--repeats", 1]


class Jobs(InterruptedTest):
    def call(self, *command, environment=None):
        return subprocess.run(
            list(map(str, command)),
            cwd=self.folder,
            env=os.environ | (environment or {}),
            capture_output=True,
            text=True,
            timeout=120,
        )

    def submit(self, script, *arguments, launcher=LAUNCHERS[0], options=(), environment=None, inside=()):
        settings = {"WEARCAST_JOBS": str(REPOSITORY / "jobs"), "WEARCAST_LAUNCHER": launcher} | (
            environment or {}
        )
        done = self.call(
            *inside,
            "sbatch",
            "--parsable",
            "--ntasks=2",
            *options,
            REPOSITORY / "jobs" / script,
            *arguments,
            environment=settings,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        self.addCleanup(self.call, "scancel", done.stdout.strip())
        return done.stdout.strip()

    def field(self, job, name):
        return re.search(rf"\b{name}=(\S+)", self.call("scontrol", "show", "job", job).stdout)[1]

    def log(self, job):
        path = self.folder / f"slurm-{job}.out"
        return path.read_text() if path.exists() else ""

    def finish(self, job, state="COMPLETED"):
        wait_until(lambda: not self.call("squeue", "--noheader", f"--jobs={job}").stdout, 180)
        self.assertEqual(self.field(job, "JobState"), state, self.log(job))

    def test_the_study_and_the_benchmark_with_both_launchers(self):
        expected = self.unbroken(STUDY)
        for index, launcher in enumerate(LAUNCHERS):
            self.finish(self.submit("study.sbatch", *STUDY[1:], "--out", f"a {index}", launcher=launcher))
            self.assert_results(f"a {index}", expected)
            self.assertEqual(self.read_json(f"a {index}/run.json")["ranks"], 2)
            self.finish(self.submit("scaling.sbatch", *SMALL_BENCH, "--out", f"b{index}", launcher=launcher))
            self.assertEqual({row["ranks"] for row in self.read_csv(f"b{index}/scaling.csv")}, {"1", "2"})

    def test_a_signal_and_slurms_own_requeue_end_in_the_same_bytes(self):
        expected = self.unbroken(FIT)
        ways = [
            (launcher, way)
            for launcher in LAUNCHERS
            for way in ["scancel --batch --signal=USR1", "scontrol requeue"]
        ]
        jobs = []
        for index, (launcher, way) in enumerate(ways):
            jobs.append(
                self.submit(
                    "fit.sbatch", *FIT[1:], "--checkpoint-interval", 0.05, "--out", index, launcher=launcher
                )
            )
            self.wait_for_work(str(index))
            self.call(*way.split(), jobs[-1])
        for index, job in enumerate(jobs):
            wait_until(lambda job=job: self.field(job, "Restarts") == "1")
            self.finish(job)
            self.assertIn("Resuming from", self.log(job))
            self.assert_results(str(index), expected)

    def test_a_cancelled_job_stays_cancelled_and_can_be_submitted_again(self):
        expected = self.unbroken(FIT)
        for index, launcher in enumerate(LAUNCHERS):
            arguments = ["fit.sbatch", *FIT[1:], "--checkpoint-interval", 0.05, "--out", index]
            job = self.submit(*arguments, launcher=launcher)
            self.wait_for_work(str(index))
            self.call("scancel", job)
            self.finish(job, "CANCELLED")
            self.assertEqual(self.field(job, "Restarts"), "0")
            job = self.submit(*arguments, launcher=launcher)
            self.finish(job)
            self.assertIn("Resuming from", self.log(job))
            self.assert_results(str(index), expected)

    def test_it_stops_before_slurms_limit_and_requeues_a_bounded_number_of_times(self):
        # Slurm's shortest limit is a minute, and this launcher uses up most of it.
        (self.folder / "late").write_text('sleep 47; exec mpirun "$@"')
        endless = [*PROBLEM, "--model", "gbt", "--num-trees", 100000, "--max-depth", 8, "--out"]
        late = self.submit(
            "fit.sbatch",
            *endless,
            "late run",
            launcher="bash late",
            options=["--time=1"],
            environment={"WEARCAST_MOST_REQUEUES": "0"},
        )
        job = self.submit(
            "fit.sbatch", *endless, "run", "--time-limit", 0, environment={"WEARCAST_MOST_REQUEUES": "1"}
        )
        wait_until(lambda: "limit of 1 requeues" in self.log(job))
        for ended, restarts in [(job, "1"), (late, "0")]:
            self.finish(ended, "FAILED")
            self.assertEqual(
                (self.field(ended, "ExitCode"), self.field(ended, "Restarts")), ("75:0", restarts)
            )
            self.assertIn("Stopped for the time limit", self.log(ended))

    def test_srun_without_pmix_stops_before_writing(self):
        before = self.contents()
        done = self.call("srun", "-n", 2, "--mem=500", PROGRAM, *FIT, "--out", "run")
        self.assertEqual((done.returncode, done.stderr.count("--mpi=pmix")), (2, 1), done.stderr)
        self.assertEqual(self.contents(), before)
        for launcher in [["srun", "-n", 1], ["salloc", "-n", 2]]:
            done = self.call(*launcher, "--mem=500", PROGRAM, *FIT, "--dry-run")
            self.assertRegex(done.stdout, r"ranks +1\n", done.stderr)

    def test_a_job_that_cannot_fit_says_so_at_the_start(self):
        job = self.submit("study.sbatch", *STUDY[1:], "--out", "run", options=["--mem-per-cpu=8M"])
        self.finish(job, "FAILED")
        self.assertIn("the Slurm job has 8 MB per rank", self.log(job))
        self.assertFalse((self.folder / "run").exists())

    def test_memory_is_asked_for_in_either_way_also_from_inside_another_job(self):
        plan = [*FIT[1:], "--dry-run"]
        cases = [
            ([], ["--mem=600"], 300),
            (["salloc", "--mem=5000"], [], 1000),
            (["salloc", "--mem=5000"], ["--mem-per-cpu=200"], 200),
            (["salloc", "--mem-per-cpu=5000"], ["--mem=600"], 300),
        ]
        jobs = [self.submit("fit.sbatch", *plan, inside=inside, options=asked) for inside, asked, _ in cases]
        for job, (_, _, mebibytes) in zip(jobs, cases, strict=True):
            self.finish(job)
            self.assertRegex(self.log(job), rf"memory limit +{round(mebibytes * 2**20 / 1e6)} MB")
        # This job has all of the node's memory, and not the 8 MB of the one that submitted it.
        self.finish(
            self.submit(
                "study.sbatch", *STUDY[1:], "--out", "run", inside=["salloc", "--mem=8"], options=["-pother"]
            )
        )
        self.finish(self.submit("scaling.sbatch", *SMALL_BENCH, options=["--mem=4G"]))

    def test_another_jobs_cpus_are_not_passed_to_srun(self):
        # This cluster binds no tasks, so the launcher only shows what it was given.
        (self.folder / "show").write_text('echo "binding: $SLURM_CPU_BIND."')
        inherited = {"SLURM_CPU_BIND": "quiet,mask_cpu:0x1", "SLURM_CPU_BIND_LIST": "0x1"}
        for environment, expected in [(inherited, ""), ({"SLURM_CPU_BIND": "cores"}, "cores")]:
            job = self.submit("fit.sbatch", launcher="bash show", environment=environment)
            self.finish(job)
            self.assertIn(f"binding: {expected}.", self.log(job))

    def test_the_site_file_sets_the_partition(self):
        shutil.copytree(REPOSITORY / "jobs", self.folder / "jobs")
        site = self.folder / "jobs" / "site.sh"
        site.write_text(
            site.read_text().replace("# export SBATCH_PARTITION=compute", "export SBATCH_PARTITION=other")
        )
        self.succeed("simulate", "--rows", 300, "--out", "out/fleet")
        job = self.call(
            "bash",
            "-c",
            "source jobs/site.sh; sbatch --parsable -n 2 jobs/study.sbatch",
            environment={"WEARCAST": PROGRAM},
        ).stdout.strip()
        self.finish(job)
        self.assertEqual(self.field(job, "Partition"), "other")
        self.assertEqual(len(self.read_json("out/study/results.json")["models"]), 5)


if __name__ == "__main__":
    unittest.main()
