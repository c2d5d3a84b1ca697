"""Errors, warnings, signals, threads and MPI."""

import contextlib
import inspect
import io
import os
import re
import signal
import subprocess
import sys
import threading
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import numpy as np
from harness import MPIRUN
from support import ROLES, PackageTest, cuts

import wearcast
from wearcast._listener import Listener

ENDLESS = {"model": "gbt", "num_trees": 100_000, "max_depth": 10, "step_size": 1e-4, "ranks": 2}


class Messages(PackageTest):
    def test_errors_name_keywords(self):
        frame = cuts()
        for options, words in [
            ({"max_depth": 99}, "`max_depth` must be"),
            ({"group": "cuter"}, 'Did you mean "cutter"'),
            ({"model": "linear", "max_depth": 3}, "reg_param"),
            ({"model": None}, '`model="gbt"`'),
            ({"formula": None}, "`formula`"),
            ({"formula": "wear ~ log(noise)"}, "row"),
            ({"ranks": 0}, "`ranks`"),
            ({"ranks": 2**40}, "`ranks`"),
            ({"model": "extra_trees"}, 'Did you mean "extra-trees"'),
            ({"names": ["a", "b"]}, "`names` is for files"),
            ({"data": frame.wear.to_numpy()}, "one dimension"),
            ({"data": frame.assign(force=frame.force.mask(frame.cut == 3, -999))}, "`missing=-999`"),
            ({"comm": 3}, "mpi4py"),
            ({"data": frame[:0]}, "no rows"),
            ({"data": frame.wear}, "not this Series"),
            ({"data": self.folder / "absent.csv"}, "absent.csv"),
            ({"data": frame.rename(columns={"noise": "force"})}, "more than one column"),
        ]:
            with self.subTest(words), self.assertRaises(wearcast.InputError) as raised:
                wearcast.train(
                    **{"data": frame, "formula": "wear ~ .", "model": "gbt", "ranks": 2, **options}
                )
            self.assertIn(words, str(raised.exception))
            self.assertNotIn("--", str(raised.exception))
            self.assertIsInstance(raised.exception, ValueError)
        with self.assertRaisesRegex(TypeError, "Did you mean 'max_depth'"):
            wearcast.train(frame, "wear ~ .", model="gbt", max_dept=3)
        with self.assertRaisesRegex(TypeError, "give its name"):
            wearcast.train(frame, "wear ~ .", model="gbt", weight=frame.cut.to_numpy())

    def test_python_may_end_while_a_thread_fits(self):
        script = """
import threading, time, support, wearcast
options = {"formula": "wear ~ force", "model": "mlp", "epochs": 100_000, "ranks": 2, **support.ROLES}
options["early_stopping_rounds"] = 0
threading.Thread(target=wearcast.train, args=[support.cuts()], kwargs=options, daemon=True).start()
time.sleep(0.3)
"""
        done = subprocess.run(
            [sys.executable, "-B", "-c", script], cwd=Path(__file__).parent, capture_output=True, timeout=60
        )
        self.assertEqual((done.returncode, done.stderr), (0, b""))

    def test_warnings_point_at_the_caller(self):
        frame = cuts()
        model = wearcast.train(frame, "wear ~ .", model="linear", **ROLES)
        frame.loc[3, "material"] = "gold"
        with self.assertWarnsRegex(wearcast.WearcastWarning, "material") as caught:
            model.predict(frame, ranks=2)
        self.assertEqual(caught.filename, __file__)
        warnings.simplefilter("error")
        self.assertRaises(wearcast.WearcastWarning, model.predict, frame, ranks=2)

    def test_help_has_the_options_of_the_program(self):
        only_files = {
            "out",
            "force",
            "no-report",
            "dry-run",
            "help",
            "json",
            "report",
            "time-limit",
            "checkpoint-interval",
        }
        for function in (
            wearcast.train,
            wearcast.tune,
            wearcast.explore,
            wearcast.extract,
            wearcast.Model.predict,
        ):
            text = self.succeed(function.__name__, "--help").stdout
            text = re.sub(r"\n(Job|Output)\b.*?\n\n", "\n", text + "\n", flags=re.DOTALL)
            names = {
                name.replace("-", "_") for name in set(re.findall(r"^  --([\w-]+)", text, re.M)) - only_files
            }
            self.assertGreater(len(names), 20)
            self.assertEqual(names - {"config"} - set(inspect.signature(function).parameters), set())
            self.assertNotRegex(function.__doc__, "--[a-z]")

    def test_lists_and_dicts(self):
        frame = cuts()
        texts = {
            "monotone": "force=+,noise=-",
            "label_bounds": "0,",
            "monotone_filter": "off",
            "missing": "noise=9",
        }
        values = {"monotone": {"force": 1, "noise": -1}, "label_bounds": (0, None), "monotone_filter": False}
        models = [
            wearcast.train(frame, "wear ~ .", model="gbt", num_trees=np.int64(3), **ROLES, **options)
            for options in (texts, values | {"missing": {"noise": 9}})
        ]
        self.assertEqual(*map(self.bytes_of, models))


class Threads(PackageTest):
    def test_ctrl_c_stops_a_fit_that_shows_progress(self):
        # The thread can send the signal only if the fit has released the GIL.
        shown = io.StringIO()

        def interrupt():
            while "%" not in shown.getvalue():
                threading.Event().wait(0.01)
            os.kill(os.getpid(), signal.SIGINT)

        self.addCleanup(
            signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler)
        )
        frame = cuts(rows=5000)
        for function, options in (wearcast.train, {}), (wearcast.tune, {"folds": 2}):
            shown.truncate(shown.seek(0))
            threading.Thread(target=interrupt, daemon=True).start()
            with (
                mock.patch.object(Listener, "QUIET_SECONDS", 0.1),
                contextlib.redirect_stderr(shown),
                self.assertRaises(KeyboardInterrupt),
            ):
                function(frame, "wear ~ .", **ROLES, **ENDLESS, **options)
        self.assertEqual(
            wearcast.train(frame, "wear ~ force", model="linear").details["training_rows"], 30000
        )

    def test_calls_from_several_threads(self):
        frame = cuts()

        def predictions(ranks):
            model = wearcast.train(frame, "wear ~ .", model="forest", num_trees=10, ranks=ranks, **ROLES)
            return tuple(model.predict(frame, ranks=ranks).prediction)

        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(len(set(pool.map(predictions, [1, 2, 3, 5] * 2))), 1)


class Mpi(PackageTest):
    def test_ranks_with_their_own_rows(self):
        script = Path(__file__).with_name("under_mpirun.py")
        done = subprocess.run(
            [MPIRUN, "-n", "3", sys.executable, "-B", "-m", "mpi4py", script],
            capture_output=True, text=True, timeout=200, cwd=self.folder,
        )  # fmt: skip
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(done.stdout.count("agreed"), 3)

    def test_no_mpi_is_started(self):
        import mpi4py

        mpi4py.rc.initialize = False
        from mpi4py import MPI

        frame = cuts()
        self.succeed("import", self.csv_of(frame), "--out", "cuts.h5")
        model = wearcast.train(self.folder / "cuts.h5", "wear ~ .", model="linear", ranks=2, **ROLES)
        self.assertEqual(len(model.predict(self.folder / "cuts.h5")), len(frame))
        self.assertFalse(MPI.Is_initialized())


if __name__ == "__main__":
    unittest.main()
