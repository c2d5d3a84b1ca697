"""explore's statistics, findings and advice."""

import json
import math
import random
import unittest
from pathlib import Path

from harness import ProgramTest

REFERENCE = Path(__file__).parent / "reference"
QUICKLY = ["--model", "forest", "--num-trees", 2, "--max-depth", 3]


def runs(tools=6, rows=60, step=lambda draw: 1):
    """No names: a tool, its age, a signal that follows the wear, and noise."""
    draw = random.Random(2)
    table = []
    for tool in range(1, tools + 1):
        age = 0
        for row in range(rows + tool):
            age += step(draw)
            table.append([tool, age, round(row / 9 + draw.gauss(0, 1), 2), round(draw.gauss(0, 1), 2)])
    return table


class Explore(ProgramTest):
    def explore(self, *arguments, **options):
        self.succeed("explore", *arguments, "--out", "look", "--force", **options)
        self.assertNotIn("could not be drawn", (self.folder / "look/report.html").read_text())
        return self.read_json("look/results.json")

    def follow(self):
        self.succeed("tune", "--config", "look/suggested.ini", *QUICKLY, "--force")
        return self.read_json("study/results.json")

    def check(self, found, expected, place=""):
        if isinstance(expected, dict):
            for key, value in expected.items():
                self.check(found[key], value, f"{place}/{key}")
        elif isinstance(expected, list):
            for index, pair in enumerate(zip(found, expected, strict=True)):
                self.check(*pair, f"{place}[{index}]")
        elif isinstance(expected, float):
            self.assertTrue(math.isclose(found, expected, rel_tol=1e-9), (place, found, expected))
        else:
            self.assertEqual(found, expected, place)

    def test_pandas_and_scikit_learn_agree_on_any_number_of_ranks(self):
        arguments = [REFERENCE / "explored.csv", "--formula", "y ~ ."]
        self.check(self.explore(*arguments), json.loads((REFERENCE / "explored.json").read_text()))
        expected = self.contents("look") | {"run.json": None}
        for ranks in (2, 7):
            self.explore(*arguments, ranks=ranks)
            self.assertTrue(self.contents("look") | {"run.json": None} == expected, ranks)

    def test_planted_faults_are_found_and_nothing_else(self):
        draw = random.Random(4)
        clean = [["machine", "tool", "time", "a", "b", "c", "y"]]
        for row in range(1200):
            numbers = [round(draw.random(), 3) for _ in range(4)]
            clean.append([row // 300, row // 100, row % 100, *numbers])
        self.assertEqual(self.explore(self.write("clean.csv", clean), "--formula", "y ~ .")["findings"], [])

        rows = [
            [*clean[0], "flat", "copy", "near", "sum", "cheat", "gappy", "spiky", "hot", "serial", "void"]
        ]
        for index, row in enumerate(clean[1:]):
            machine, _, _, a, b, c, y = row
            faults = [7, a, b + draw.gauss(0, 0.01), a - 2 * c, y**5, "" if index % 9 == 0 else draw.random()]
            faults += [
                50 + index / 100 if index % 300 == 7 else draw.random(),
                draw.random() + (machine == 2),
                f"s{index}",
                "",
            ]
            rows.append(row + faults)
        found = self.explore(self.write("faulty.csv", rows), "--formula", "y ~ .", ranks=3)
        self.assertEqual(
            {finding["kind"]: finding["columns"] for finding in found["findings"]},
            {
                "leak": ["cheat"],
                "odd_machine": ["hot"],
                "empty": ["void"],
                "constant": ["flat"],
                "identifier": ["serial"],
                "duplicate": ["a", "copy"],
                "collinear": ["b", "near"],
                "dependent": ["sum"],
                "gaps": ["gappy"],
                "outliers": ["spiky"],
            },
        )
        self.assertEqual(self.follow()["dot_took"], ["a", "b", "c", "near", "sum", "gappy", "spiky", "hot"])

    def test_the_fleet(self):
        self.succeed("simulate", "--rows", 2000, "--tools", 8, "--retire-fraction", 0.4, "--out", "fleet")
        leak = self.explore("fleet", "--formula", "usurage ~ .")["findings"][0]
        self.assertEqual((leak["kind"], leak["columns"]), ("leak", ["beta"]))
        found = self.explore("fleet")
        self.assertEqual(found["guessed"], {"order": "time", "label": "rul", "event": "failed"})
        self.assertIn("model = gbt, aft\n", (self.folder / "look/suggested.ini").read_text())
        study = self.follow()
        self.assertLessEqual({"beta", "usurage"}, set(study["dot_left_out"]))
        self.assertTrue(study["validation"]["unseen_tools"])

    def test_roles_without_names_and_the_options_that_read_the_data(self):
        self.write("runs.csv", [["exported on Monday"], *runs()])
        found = self.explore("runs.csv", "--skip", 1, "--where", "V1 != 2")
        self.assertEqual(found["guessed"], {"group": "V1", "order": "V2", "label": "remaining(V2)"})
        self.assertEqual((found["tools"], found["columns"]["V1"]["count"]), (5, 319))
        self.assertEqual(found["findings"][0]["kind"], "few_tools")
        study = self.follow()
        self.assertRegex(study["formula"], r"^remaining\(V2\) ~ \. \+ V2 \+ history\(V3, \d+\)$")
        self.assertEqual((study["where"], len(study["validation"]["folds"])), ("V1 != 2", 5))

    def test_only_irregular_sampling_is_resampled(self):
        for steps, expected in [([2], None), ([1, 2, 2, 5], 2), ([1] * 9 + [1000], None)]:
            self.write("runs.csv", runs(step=lambda draw, steps=steps: draw.choice(steps)))
            self.assertEqual(self.explore("runs.csv")["time"]["sampling"]["regular"], len(steps) == 1)
            self.assertEqual(self.follow().get("resample"), expected)

    def test_the_advice_runs_on_awkward_tables(self):
        series = [[time, round(math.sin(time / 9), 3), time % 7] for time in range(150)]
        for name, rows in {
            "five rows": [["x", "wear"], [1, 2], [2, ""], [3, 5], [4, 4], [5, 9]],
            "one series": [["time", "x", "wear"], *series],
            "gaps in the roles": [["tool", "time", "x", "wear"], ["", "", 1, 1]]
            + [[row[0] // 50, *row] for row in series],
        }.items():
            with self.subTest(name):
                self.explore(self.write("data.csv", rows))
                self.assertEqual(self.follow()["best"], "forest")

    def test_no_study_is_advised_if_all_features_leak(self):
        self.write("data.csv", [["x", "label"], *([i / 2, i * 3] for i in range(30))])
        self.assertFalse(self.explore("data.csv")["advises_study"])

    def test_tables_that_give_no_study_are_still_described(self):
        for rows in [
            [["x"], [1]],
            [["t"], ["a"], ["b"]],
            [["x", "wear"], [-1.7e308, 1e300], [1.7e308, 5e-324], [0, 1]],
        ]:
            found = self.explore(self.write("data.csv", rows))
            self.assertEqual((list(found["columns"]), found["label"]), (rows[0], None))

    def test_refusals(self):
        self.write("runs.csv", runs())
        self.refuse("explore", "runs.csv", "--formula", "V9 ~ .", "--out", "look", mentions=["V9"], ranks=2)
        self.explore("runs.csv")
        self.refuse("explore", "runs.csv", "--out", "look", mentions=["--force"])
        self.follow()
        self.refuse("explore", "runs.csv", "--out", "study", "--force", mentions=["holds a model"])


if __name__ == "__main__":
    unittest.main()
