"""Work must not grow with the square of the columns, nor with rows that no fit uses."""

import os
import random
import subprocess
import unittest
from pathlib import Path

from harness import PROGRAM, ProgramTest

SANITIZED = "ASAN_OPTIONS" in os.environ


class WideTables(ProgramTest):
    def count_comparisons(self, columns):
        """By command."""
        draw = random.Random(1)
        names = [f"s{i:05}" for i in range(columns)]
        rows = [
            [draw.choice("ab") if i % 2 else draw.randint(0, 99) for i in range(columns + 1)]
            for _ in range(24)
        ]
        self.write("t.csv", [[*names, "y"], *rows])
        stump = ["--model", "tree", "--impute", "mean", "--force", "--no-report"]
        study = ["--group", "none", "--grid", "max-depth=1", "--folds", "2"]
        commands = {
            "train": ["train", "t.csv", "--formula", "y ~ " + "+".join(names), *stump, "--out", "plain"],
            "tune": [
                "tune",
                "t.csv",
                "--formula",
                "y ~ . + diff(lag(.))",
                *stump,
                *study,
                "--out",
                "history",
            ],
            "import": ["import", "t.csv", "--out", "t.h5", "--force"],
            "replay": ["replay", "t.h5"],
            "predict": ["predict", "plain", "t.csv", "--out", "p.csv", "--force"],
            "evaluate": ["evaluate", "plain", "t.csv"],
            "stream": ["stream", "history"],
            "explore": ["explore", "t.csv", "--formula", "y ~ .", "--out", "seen", "--force"],
        }
        counts = {}
        for name, arguments in commands.items():
            with (self.folder / "t.csv").open() as records:
                done = subprocess.run(
                    [PROGRAM, *arguments],
                    cwd=self.folder,
                    env=os.environ | {"LD_PRELOAD": "./comparisons.so"},
                    stdin=records,
                    capture_output=True,
                    text=True,
                )
            self.assertEqual(done.returncode, 0, done.stderr)
            counts[name] = int(done.stderr.split("comparisons: ")[-1])
        return counts

    @unittest.skipIf(SANITIZED, "The sanitizer replaces memcmp itself.")
    def test_work_is_proportional_to_the_columns(self):
        source = Path(__file__).parent / "comparisons.c"
        compiler = [os.environ.get("CC", "cc"), "-shared", "-fPIC", "-fno-builtin"]
        subprocess.run([*compiler, source, "-o", self.folder / "comparisons.so"], check=True)
        narrow, wide = self.count_comparisons(400), self.count_comparisons(1600)
        growth = {command: count / narrow[command] for command, count in wide.items()}
        # Four times the columns, and a little more for sorted sets. A quadratic search gives nearly 16.
        self.assertLess(max(growth.values()), 5.5, growth)


class DroppedRows(ProgramTest):
    """One row in 30 is used. Its model must be that of a file with just those rows."""

    def setUp(self):
        super().setUp()
        draw = random.Random(2)
        header = ["cut", "load", "used", "wear", "measured"]
        for tool in range(6):
            rows, used, before = [header], [[*header, "before"]], ""
            for cut in range(2400):
                load = round(draw.gauss(cut / 1000, 1), 3)
                wear = round(5 + load + draw.random(), 3)
                # The third tool has no such row.
                is_used = cut % 25 == 7 and tool != 2
                rows.append([cut, load, int(is_used), wear, wear if is_used else ""])
                used += [[*rows[-1], before]] if is_used else []
                before = load
            self.write(f"all/{tool}.csv", rows)
            if len(used) > 1:
                self.write(f"used/{tool}.csv", used)

    def study(self, data, formula, *options, ranks=None):
        forest = ["--model", "forest", "--num-trees", 5, "--grid", "max-depth=3,4", "--save-predictions"]
        self.succeed(
            "tune", data, "--formula", formula, *forest, *options, "--out", "run", "--force", ranks=ranks
        )
        return [(row["fold"], row["prediction"]) for row in self.read_csv("run/predictions.csv")]

    def test_a_study_is_that_of_the_used_rows_with_the_history_of_all(self):
        expected = self.study("used", "wear ~ load + before")
        filtered = self.study("all", "wear ~ load + lag(load)", "--where", "used == 1")
        self.assertEqual(len(filtered), 14400)
        self.assertEqual([row for row in filtered if row != ("", "")], expected)
        self.assertEqual(filtered[7], expected[0])
        self.assertEqual(self.read_json("run/results.json")["rows"]["filtered"], 14400 - len(expected))
        self.assertEqual(self.study("all", "measured ~ load + lag(load)", ranks=3), filtered)

    def test_errors_name_the_place_in_the_input(self):
        self.succeed("import", "all", "--out", "all.h5")
        gamma = [
            "--formula",
            "I(ifelse(cut == 2007, -1, wear)) ~ load",
            "--model",
            "glm",
            "--family",
            "gamma",
        ]
        for data, place in [("all", "0.csv, line 2009"), ("all.h5", "all.h5, row 2008")]:
            done = self.launch("train", data, *gamma, "--where", "used == 1", "--out", "run", ranks=2)
            self.assertIn(f"{place}: the label is -1", done.stderr)


class LargeForests(ProgramTest):
    @unittest.skipIf(SANITIZED, "The sanitizer takes memory of its own.")
    def test_a_forest_that_cannot_fit_is_refused(self):
        draw = random.Random(3)
        self.write("noise.csv", [["a", "b", "y"], *([draw.random() for _ in range(3)] for _ in range(3000))])
        forest = [
            "noise.csv",
            "--formula",
            "y ~ .",
            "--model",
            "forest",
            "--num-trees",
            10000,
            "--out",
            "run",
        ]
        for command in [["train", "--max-depth", 20], ["tune", "--grid", "max-depth=2,20"]]:
            done = self.launch(*command, *forest, environment={"SLURM_MEM_PER_CPU": "100"}, timeout=60)
            self.assertEqual(done.returncode, 1, done.stderr)
            self.assertRegex(
                done.stderr, r"10,000 trees of about [\d,]+ leaves each.*--num-trees.*--max-depth"
            )
            self.assertFalse((self.folder / "run").exists())


if __name__ == "__main__":
    unittest.main()
