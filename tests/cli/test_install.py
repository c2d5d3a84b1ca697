"""What `cmake --install` gives, used outside the checkout."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import MPIRUN, PROGRAM, ProgramTest


class Installed(ProgramTest):
    def setUp(self):
        super().setUp()
        self.prefix = self.folder / "prefix"
        self.call("cmake", "--install", Path(PROGRAM).parent, "--prefix", self.prefix)
        self.program = self.prefix / "bin" / "wearcast"

    def call(self, *command):
        done = subprocess.run(
            list(map(str, command)), cwd=self.folder, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    @unittest.skipIf("ASAN_OPTIONS" in os.environ, "The example would need the sanitizers too.")
    def test_the_program_runs_the_study_and_the_example_scores_its_model(self):
        self.call(self.program, "simulate", "--rows", 400, "--out", "fleet")
        config = self.prefix / "share" / "wearcast" / "jobs" / "life.ini"
        self.call(MPIRUN, "-n", 2, self.program, "tune", "fleet", "--config", config, "--out", "study")
        self.call(self.program, "predict", "study", "fleet", "--out", "life.csv")

        # CMake 3.25 cannot ask HDF5's compiler wrapper from a folder with a space in its name.
        build = Path(self.enter_plain_folder())
        self.call(
            "cmake",
            "-S",
            self.prefix / "share" / "doc" / "wearcast" / "examples",
            "-B",
            build,
            "-G",
            "Ninja",
            f"-DCMAKE_PREFIX_PATH={self.prefix}",
        )
        self.call("cmake", "--build", build)
        printed = self.call(MPIRUN, "-n", 2, build / "predict_wear", "study", "fleet")
        self.assertEqual(float(printed), max(float(row["prediction"]) for row in self.read_csv("life.csv")))

        # The example reads the model's mark for a gap as one, too.
        self.write("gaps.csv", [["x", "y"], [1, 1], [2, 2], [3, 3], [9999, 2]])
        options = ["--formula", "y ~ x", "--model", "linear", "--missing", 9999]
        self.call(self.program, "train", "gaps.csv", *options, "--out", "gaps")
        self.assertAlmostEqual(float(self.call(build / "predict_wear", "gaps", "gaps.csv")), 3)

        # The library fits the program's model, and gets its error.
        formula = "usurage ~ voltage + current"
        printed = self.call(build / "train_and_score", formula, "fleet/machine1.h5", "fleet/machine2.h5")
        options = ["--formula", formula, "--model", "gbt", "--num-trees", 50, "--max-depth", 4]
        self.call(self.program, "train", "fleet/machine1.h5", *options, "--out", "gbt")
        self.assertEqual(
            (self.folder / "model.json").read_text(), (self.folder / "gbt" / "model.json").read_text()
        )
        scores = json.loads(self.call(self.program, "evaluate", "gbt", "fleet/machine2.h5", "--json"))
        self.assertEqual(float(printed.split()[1]), scores["rmse"])

    def enter_plain_folder(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        return scratch.name

    def test_the_job_scripts_find_the_installed_program(self):
        found = self.call(
            "env",
            "-u",
            "WEARCAST",
            "bash",
            "-c",
            'source prefix/share/wearcast/jobs/site.sh; realpath "$WEARCAST"',
        )
        self.assertEqual(found.strip(), str(self.program.resolve()))

    def test_the_manual_page_has_every_option(self):
        page = (self.prefix / "share" / "man" / "man1" / "wearcast.1").read_text().replace("\\-", "-")
        options = re.findall(r"^  (--\S+)", self.call(self.program, "tune", "--help"), re.MULTILINE)
        self.assertGreater(len(options), 40)
        self.assertEqual([option for option in options if f"{option}\\fR" not in page], [])

    def test_completion(self):
        script = """source prefix/share/bash-completion/completions/wearcast
            COMP_WORDS=(wearcast "$@") COMP_CWORD=$#
            _wearcast wearcast "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
        for typed, offered in {
            "t": "train tune",
            "tune x --dr": "--dry-run",
            "predict --dr": "",
            "train --model g": "gbt glm gru",
            "train fl": "",
        }.items():
            self.assertEqual(self.call("bash", "-c", script, "bash", *typed.split()).strip(), offered)


if __name__ == "__main__":
    unittest.main()
