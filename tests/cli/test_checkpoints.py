"""Stopping and resuming. WEARCAST_KILLS sets how often a run is killed."""

import os
import random
import shutil
import signal
import time
import unittest
from pathlib import Path

from harness import fleet_rows
from interrupting import ENDLESS_FIT, FIT, PROBLEM, STUDY, InterruptedTest, ranks_of, send, wait_until

OFTEN = ["--checkpoint-interval", 0.02, "--out", "run"]
QUICK = {"OMPI_MCA_odls_base_sigkill_timeout": "0"}
SMALL_STUDY = ["tune", *PROBLEM, "--model", "gbt", "--grid", "max-depth=1", "--num-trees", 3, "--folds", 2]


class Checkpoints(InterruptedTest):
    def stop_at_once(self, *arguments, ranks=None):
        done = self.launch(*arguments, "--time-limit", 0, "--out", "run", ranks=ranks, environment=QUICK)
        self.assertIn(done.returncode, (0, 75), done.stderr)
        return done

    def test_every_kind_of_fit_goes_on_from_each_round_on_other_ranks(self):
        classes = ["fleet.csv", "--formula", "cut(life, c(-1, 50, 120, Inf)) ~ load + alloy"]
        for problem, options, stops in [
            (PROBLEM, "--model gbt --num-trees 3", 3),
            (PROBLEM, "--model gbt --num-trees 3 --loss aft --event failed --early-stopping-rounds 2", 3),
            (classes, "--model gbt --num-trees 30 --step-size 1 --max-depth 9 --early-stopping-rounds 2", 3),
            (classes, "--model forest --num-trees 3", 3),
            (PROBLEM, "--model forest --num-trees 1 --interval 0.8", 6),
        ]:
            with self.subTest(options):
                command = ["train", *problem, *options.split()]
                for stop in range(stops):
                    self.assertEqual(self.stop_at_once(*command, ranks=[None, 3][stop % 2]).returncode, 75)
                    self.assertEqual(len(self.saved_work()), stop + 1)
                self.assertIn("Resuming", self.succeed(*command, "--out", "run").stderr)
                self.assert_results("run", self.unbroken(command))
                shutil.rmtree(self.folder / "run")

    def test_a_study_gets_on_in_every_run_however_short(self):
        command = [*SMALL_STUDY, "--model", "linear,tree", "--grid", "reg-param=0", "--save-predictions"]
        for run in range(60):
            if (
                self.stop_at_once(
                    *command, "--memory-budget", [1000, 0.3][run % 2], ranks=[3, 5, None][run % 3]
                ).returncode
                == 0
            ):
                break
        self.assertGreater(run, 5)
        self.assert_results("run", self.unbroken(command))

    def test_killed_at_any_moment(self):
        draw = random.Random(1)
        kills = int(os.environ.get("WEARCAST_KILLS", 4))
        for command in [STUDY, FIT]:
            start = time.monotonic()
            expected = self.unbroken(command)
            seconds = time.monotonic() - start
            for kill in range(kills // 2):
                launcher = self.start(*command, *OFTEN, ranks=draw.choice([2, 3]))
                time.sleep(draw.uniform(0, seconds))
                ranks = ranks_of(launcher)
                send([*ranks, launcher.pid] if kill % 2 else ranks[draw.randrange(2) :][:1], signal.SIGKILL)
                launcher.communicate(timeout=30)
                if (
                    not (self.folder / "run" / "results.json").exists()
                    or (self.folder / "run" / ".wearcast.lock").exists()
                ):
                    told = self.succeed(*command, *OFTEN, ranks=draw.choice([None, 2, 3])).stderr
                    self.assertNotIn("damaged", told)
                self.assert_results("run", expected)
                shutil.rmtree(self.folder / "run")

    def test_signals(self):
        expected = self.unbroken(STUDY)
        for number, chosen in [(signal.SIGUSR1, None), (signal.SIGUSR1, 0), (signal.SIGTERM, 2)]:
            before = self.saved_work()
            launcher = self.start(*STUDY, *OFTEN, ranks=3)
            wait_until(lambda before=before: set(self.saved_work()) - set(before))
            send([launcher.pid if chosen is None else ranks_of(launcher)[chosen]], number)
            told = launcher.communicate(timeout=30)[1]
            self.assertEqual((launcher.returncode, told.count("Stopped on a signal")), (75, 1), told)
        self.succeed(*STUDY, *OFTEN)
        self.assert_results("run", expected)

    def start_with_unsaved_trees(self, ranks):
        shutil.rmtree(self.folder / "run", ignore_errors=True)
        launcher = self.start(*ENDLESS_FIT, "--out", "run", ranks=ranks, grace=1)
        wait_until((self.folder / "run" / "checkpoint" / "wearcast.ckpt").exists)
        time.sleep(1)
        self.assertEqual(self.saved_work(), [])
        return launcher

    def test_ctrl_c_saves_a_checkpoint(self):
        for ranks in [0, 2]:
            launcher = self.start_with_unsaved_trees(ranks)
            launcher.send_signal(signal.SIGINT)
            told = launcher.communicate(timeout=30)[1]
            # mpirun has a status of its own.
            self.assertTrue(ranks or launcher.returncode == 75, told)
            self.assertIn("Resuming", self.stop_at_once(*ENDLESS_FIT).stderr)

    def test_a_signal_saves_in_the_middle_of_a_round_and_a_second_ctrl_c_ends_it(self):
        # mpirun answers Ctrl-C with SIGTERM, and kills the ranks a second later.
        for first, second in [(signal.SIGTERM, signal.SIGKILL), (signal.SIGINT, signal.SIGINT)]:
            launcher = self.start_with_unsaved_trees(2)
            writer, other = ranks_of(launcher)
            # Now the round cannot end.
            send([other], signal.SIGSTOP)
            time.sleep(0.1)
            send([writer], first)
            wait_until(self.saved_work, seconds=10)
            send([writer], second)
            launcher.communicate(timeout=30)
            self.assertEqual(launcher.returncode, 128 + second)
            self.assertIn("Resuming", self.stop_at_once(*ENDLESS_FIT).stderr)

    def test_slurms_limit_needs_no_signal(self):
        soon = {"SLURM_JOB_END_TIME": str(int(time.time()) + 9)}
        done = self.launch(*FIT, "--out", "run", environment=soon)
        self.assertEqual(done.returncode, 75)
        self.assertIn("Stopped for the time limit", done.stderr)

    def test_changes_are_named_and_never_mixed_in(self):
        self.stop_at_once(*SMALL_STUDY)
        self.refuse(
            *SMALL_STUDY, "--seed", 2, "--out", "run", mentions=["--seed was not given and is 2", "--force"]
        )
        rows = fleet_rows(machines=4)
        self.write("fleet.csv", rows[:-1])
        self.refuse(*SMALL_STUDY, "--out", "run", mentions=["had 3,600 rows and has 3,599"])
        rows[5][3], rows[6][3] = rows[6][3], rows[5][3]
        self.write("fleet.csv", rows)
        self.refuse(*SMALL_STUDY, "--out", "run", mentions=["differs in load."], ranks=2)
        told = self.succeed(*SMALL_STUDY, "--out", "run", "--force").stderr
        self.assertIn("Discarded", told)
        self.assertNotIn("Resuming", told)
        self.assert_results("run", self.unbroken(SMALL_STUDY))

    def test_other_runs_and_other_programs_files_are_left_alone(self):
        self.stop_at_once(*SMALL_STUDY)
        self.write("run/checkpoint/epoch3.ckpt", [["weights"]])
        self.refuse("train", *PROBLEM, "--model", "linear", "--out", "run", mentions=["another run's work"])
        self.assertNotIn("damaged", self.succeed(*SMALL_STUDY, "--out", "run").stderr)
        self.assertEqual(list(self.contents("run/checkpoint")), ["epoch3.ckpt"])
        self.stop_at_once(*SMALL_STUDY, "--force")
        self.refuse(*SMALL_STUDY, "--out", "run", mentions=["To resume that"])

    def test_damage_is_reported_and_its_work_redone(self):
        expected = self.unbroken(SMALL_STUDY)
        for _ in range(6):
            self.stop_at_once(*SMALL_STUDY)
        (self.folder / "run").rename(self.folder / "stopped")
        names = sorted(path.name for path in (self.folder / "stopped" / "checkpoint").iterdir())
        self.assertEqual({name[:3] for name in names}, {"res", "tre", "wea"})
        for name in names:
            for damage in [lambda old: old[:-9], lambda old: old[:-20] + bytes([old[-20] ^ 1]) + old[-19:]]:
                shutil.copytree(self.folder / "stopped", self.folder / "run")
                path = self.folder / "run" / "checkpoint" / name
                path.write_bytes(damage(path.read_bytes()))
                self.assertRegex(self.succeed(*SMALL_STUDY, "--out", "run").stderr, f"{name} is .*damaged")
                self.assert_results("run", expected)
                shutil.rmtree(self.folder / "run")

    def test_a_checkpoint_of_format_1_resumes(self):
        # Version 0.1.0 wrote it, and it stands for those that users have. Add one for each new format.
        shutil.copytree(Path(__file__).parent / "checkpoint-v1", self.folder / "run" / "checkpoint")
        done = self.stop_at_once(*SMALL_STUDY)
        self.assertIn("1 fit finished, and 1 under way", done.stderr)
        self.assertNotIn("damaged", done.stderr)
        self.assertIn("trees-", self.saved_work()[-1].name)
        self.assertTrue(self.saved_work()[-1].name.endswith("-2.ckpt"))
        self.succeed(*SMALL_STUDY, "--out", "run")
        self.assert_results("run", self.unbroken(SMALL_STUDY))

    def test_a_checkpoint_of_format_2_resumes(self):
        shutil.copytree(Path(__file__).parent / "checkpoint-v2", self.folder / "run" / "checkpoint")
        command = [*SMALL_STUDY, "--event", "failed", "--where", "time < 5"]
        told = self.succeed(*command, "--out", "run").stderr
        self.assertIn("1 fit finished, and 1 under way", told)
        self.assertNotIn("damaged", told)
        self.assert_results("run", self.unbroken(command))

    def test_work_on_history_terms_of_version_1_is_done_again(self):
        shutil.copytree(Path(__file__).parent / "checkpoint-v1-history", self.folder / "run" / "checkpoint")
        command = [*SMALL_STUDY[:3], "life ~ roll_mean(level / 7, 30)", *SMALL_STUDY[4:]]
        self.assertIn("done again", self.succeed(*command, "--out", "run").stderr)
        self.assert_results("run", self.unbroken(command))

    def test_work_of_version_1_on_a_small_part_of_the_rows_is_done_again(self):
        self.write("fleet.csv", fleet_rows(machines=4, rows=1000))
        shutil.copytree(Path(__file__).parent / "checkpoint-v1-filtered", self.folder / "run" / "checkpoint")
        command = [*SMALL_STUDY, "--where", "time < 20"]
        self.assertIn("other random draws", self.stop_at_once(*command).stderr)
        self.assertIn("Resuming", self.succeed(*command, "--out", "run").stderr)
        self.assert_results("run", self.unbroken(command))

    def test_trees_of_version_1_that_left_out_censored_rows_are_grown_again(self):
        shutil.copytree(Path(__file__).parent / "checkpoint-v1-censored", self.folder / "run" / "checkpoint")
        command = ["train", "fleet.csv", "--formula", "life ~ load", "--event", "failed", "--model", "gbt"]
        command += ["--num-trees", 4, "--max-depth", 1]
        self.assertIn("start again", self.succeed(*command, "--out", "run").stderr)
        self.assert_results("run", self.unbroken(command))

    def test_work_with_other_remaining_lives_is_not_discarded(self):
        command = ["train", "fleet.csv", "--formula", "remaining(time) ~ load", "--model", "gbt"]
        self.assertEqual(self.stop_at_once(*command, "--remaining", 5).returncode, 75)
        self.refuse(*command, "--remaining", 6, "--out", "run", mentions=["another run's work", "--force"])

    def test_a_second_job_is_kept_out_of_the_folder(self):
        expected = self.unbroken(FIT)
        first = self.start(*FIT, *OFTEN, ranks=1)
        self.wait_for_work()
        send(ranks_of(first), signal.SIGSTOP)
        self.refuse(*SMALL_STUDY, "--out", "run", "--force", mentions=["Another run is using run"])
        send(ranks_of(first), signal.SIGCONT)
        self.assertEqual(first.wait(60), 0)
        self.assert_results("run", expected)


if __name__ == "__main__":
    unittest.main()
