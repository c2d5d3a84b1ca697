"""Terms over a tool's earlier rows."""

import csv
import json
import math
import random
import unittest
from pathlib import Path

from harness import ProgramTest, fleet_rows

REFERENCE = Path(__file__).parent / "reference"
SERIES = REFERENCE / "series.csv"


class History(ProgramTest):
    def features(self, data, formula, *options, ranks=None):
        self.succeed(
            "train", data, "--formula", formula, "--model", "tree", *options, "--out", "run", "--force"
        )
        self.succeed(
            "predict", "run", data, "--features", "--out", "run/features.csv", "--force", ranks=ranks
        )
        rows = self.read_csv("run/features.csv")
        return {name[8:]: [row[name] for row in rows] for name in rows[0] if name.startswith("feature_")}

    def assert_close(self, found, expected, term):
        self.assertEqual([cell == "" for cell in found], [cell == "" for cell in expected], term)
        for ours, theirs in zip(found, expected, strict=True):
            self.assertAlmostEqual(float(ours or 0), float(theirs or 0), delta=1e-11, msg=term)

    def test_every_term_matches_pandas(self):
        with (REFERENCE / "from_pandas.csv").open() as file:
            expected = {name: cells for name, *cells in zip(*csv.reader(file), strict=True)}
        resampled = expected.pop("resampled")
        found = self.features(SERIES, "y ~ " + " + ".join(expected), "--order", "t")
        self.assertEqual(list(found), list(expected))
        for term, cells in expected.items():
            self.assert_close(found[term], cells, term)
        found = self.features(SERIES, "x ~ roll_mean(y, 3)", "--order", "t", "--resample", 2)
        self.assert_close(found["roll_mean(y, 3)"], resampled, "resampled")

    def test_the_shorthand_takes_every_numeric_column(self):
        self.write("fleet.csv", [[row[i] for i in (0, 1, 3, 6, 7, 8)] for row in fleet_rows(rows=20)])
        found = self.features("fleet.csv", "life ~ alloy + history(., 4)")
        standard = [
            "roll_mean({}, 2)",
            "roll_mean({}, 12)",
            "roll_slope({}, 12)",
            "roll_mean(drift({}, 8), 4)",
        ]
        self.assertEqual(
            list(found), ["alloy", *(term.format(x) for x in ("load", "heat") for term in standard)]
        )
        found = self.features("fleet.csv", "life ~ ewm(drift(., 3), 2) + lag(n = 2, x = . - load)")
        self.assertEqual(
            list(found), ["ewm(drift(load, 3), 2)", "ewm(drift(heat, 3), 2)", "lag(n = 2, x = heat)"]
        )

    def test_when_takes_a_dot(self):
        self.write("cuts.csv", [["tool", "on", "x", "kind", "y"], [1, 1, 5, "a", 1], [1, 0, 7, "b", 3]])
        found = self.features("cuts.csv", "y ~ roll_max(when(., on == 1), 2) - on")
        self.assertEqual(found, {"roll_max(when(x, on == 1), 2)": ["5", "5"]})

    def test_an_age_and_a_life_need_no_column_of_time(self):
        self.write("cuts.csv", [["tool"], *([tool] for tool in "ababab")])
        fit = ["--formula", "remaining(age()) ~ age()", "--model", "linear"]
        self.succeed("train", "cuts.csv", *fit, "--out", "run")
        self.succeed("predict", "run", "cuts.csv", "--out", "y.csv")
        self.assertEqual(
            [round(float(row["prediction"]), 9) for row in self.read_csv("y.csv")], [2, 2, 1, 1, 0, 0]
        )

    def test_a_minus_reaches_into_the_shorthands(self):
        self.write("cuts.csv", [["tool", "cut", "x", "y"], [1, 1, 5, 1], [1, 2, 7, 3]])
        for terms, expected in {
            "lag(.) + ewm(drift(., 2), 3) - cut": ["lag(x)", "ewm(drift(x, 2), 3)"],
            "lag(. - cut) + . + diff(cut) - x": ["cut", "diff(cut)"],
            "history(., 2) - cut - roll_mean(x, 1) - roll_mean(x, 6)": [
                "roll_slope(x, 6)",
                "roll_mean(drift(x, 4), 2)",
            ],
        }.items():
            self.assertEqual(list(self.features("cuts.csv", f"y ~ {terms}")), expected)

    def test_the_future_and_the_label_cannot_leak_in(self):
        self.write("cuts.csv", [["tool", "t", "x", "y"], [1, 2, 5, 1], [1, 1, 7, 3]])
        for formula, words in [
            ("remaining(t) ~ cumsum(x)", "--order t"),
            ("y > 2 ~ diff(y)", "lag(y)"),
            ("lag(remaining(t)) ~ x", "outside any history term"),
        ]:
            self.refuse(
                "train", "cuts.csv", "--formula", formula, "--model", "tree", "--out", "run", mentions=[words]
            )

    def test_history_comes_before_filters_and_unlabelled_rows(self):
        self.write("cuts.csv", [["x", "y"], [1, ""], [2, 3], [4, 7], [8, -1], [16, 31]])
        fit = ["--formula", "y ~ cumsum(x)", "--group", "none", "--where", "x != 8", "--model", "linear"]
        self.succeed("train", "cuts.csv", *fit, "--out", "run")
        self.assertAlmostEqual(self.ask("inspect", "run")["coefficients"]["cumsum(x)"], 1)
        self.succeed(
            "predict", "run", "cuts.csv", "--per-group", "last", "--where", "x < 9", "--out", "y.csv"
        )
        self.assertEqual([round(float(row["prediction"]), 9) for row in self.read_csv("y.csv")], [15])

    def test_a_history_term_in_the_filter_alone_goes_by_the_order(self):
        # The rows stand newest first. Only those after an x below 3 follow y = 2x.
        rows = [[5 - i, x, y] for i, (x, y) in enumerate([(9, 0), (4, 8), (2, 4), (1, 2), (0, 50)])]
        self.write("cuts.csv", [["time", "x", "y"], *rows])
        fit = ["--formula", "y ~ x", "--group", "none", "--order", "time", "--model", "linear"]
        self.succeed("train", "cuts.csv", *fit, "--where", "lag(x, 1) < 3 & x > 0", "--out", "run")
        self.assertAlmostEqual(self.ask("inspect", "run")["coefficients"]["x"], 2)

    def test_files_are_the_tools_where_no_column_is(self):
        self.write("cuts/a.csv", [["x", "y"], [1, 0], [2, 0]])
        self.write("cuts/b.csv", [["x", "y"], [4, 0], [8, 1]])
        self.assertEqual(self.features("cuts", "y ~ cumsum(x)"), {"cumsum(x)": ["1", "3", "4", "12"]})
        self.assertEqual([row["file"][-5] for row in self.read_csv("run/features.csv")], list("aabb"))
        self.succeed(
            "predict",
            "run",
            self.write("both.csv", [["tool", "x"], [1, 1], [2, 4]]),
            "--features",
            "--out",
            "y.csv",
        )
        self.assertEqual([row["feature_cumsum(x)"] for row in self.read_csv("y.csv")], ["1", "4"])
        self.assertEqual(
            self.features("cuts", "y ~ cumsum(x)", "--group", "none"), {"cumsum(x)": ["1", "3", "7", "15"]}
        )
        self.refuse(
            "train",
            "cuts/a.csv",
            "--formula",
            "y ~ cumsum(x)",
            "--model",
            "tree",
            "--out",
            "new",
            mentions=["--group none"],
        )

    def test_shuffled_rows_in_several_files_give_the_same_values_in_their_order(self):
        header, *rows = fleet_rows(machines=2, tools=2)
        formula = "life ~ roll_slope(ewm(load, 5), 400) + drift(heat, 30)"
        expected = self.features(self.write("sorted.csv", [header, *rows]), formula, "--order", "time")
        order = random.Random(1).sample(range(len(rows)), len(rows))
        for part in range(3):
            self.write(
                f"parts/{part}.csv", [header, *(rows[i] for i in order[400 * part : 400 * (part + 1)])]
            )
        found = self.features("parts", formula, "--order", "time", ranks=3)
        self.assertTrue(found == {term: [cells[i] for i in order] for term, cells in expected.items()})

    def test_a_tool_first_seen_in_mid_life_is_marked(self):
        header, *rows = fleet_rows(machines=1, rows=100)
        fit = ["--formula", "life ~ drift(load, 5)", "--order", "time", "--model", "tree"]
        self.assertNotIn(
            "clock",
            self.succeed("train", self.write("all.csv", [header, *rows]), *fit, "--out", "run").stderr,
        )
        self.write("late.csv", [header, *rows[1:100], *rows[140:]])
        done = self.succeed("predict", "run", "late.csv", "--out", "life.csv")
        self.assertIn("partial_history for 1 tool", done.stderr)
        marks = {(row["tool"], row["partial_history"]) for row in self.read_csv("life.csv")}
        self.assertEqual(marks, {("1", "0"), ("2", "1"), ("3", "0")})

        for index, row in enumerate(rows):
            row[2] = 1.7e9 + index
        done = self.succeed("train", self.write("clock.csv", [header, *rows]), *fit, "--out", "clocked")
        self.assertIn("seems to be a time of day", done.stderr)

    def test_a_model_of_format_1_scores_as_worked_out_from_its_file(self):
        # It stands for those that users have saved; never change it. The feature is 11, 8, 19 and 12.
        self.write("cuts.csv", [["tool", "t", "x"], [1, 1, 1], [1, 2, 6], [1, 4, 0], [2, 2, 2]])
        self.succeed("predict", REFERENCE / "history-v1.json", "cuts.csv", "--out", "life.csv")
        for row, location, partial in zip(self.read_csv("life.csv"), [3, 2, 3, 3], "0001", strict=True):
            median = math.exp(location) * math.log(2) ** 0.5
            for name, value in {
                "prediction": median,
                "lower": 0.9 * median - 1,
                "upper": min(median + 2, 18),
            }.items():
                self.assertAlmostEqual(float(row[name]), value)
            self.assertEqual(row["partial_history"], partial)

    def test_a_model_of_format_1_keeps_the_means_that_it_was_trained_on(self):
        text = (REFERENCE / "history-v1.json").read_text().replace("I(cumsum(x) + lag(x))", "roll_mean(x, 3)")
        (self.folder / "old.json").write_text(text)
        self.write("cuts.csv", [["tool", "t", "x"], *([1, t, 0.1] for t in (1, 2, 3))])
        self.succeed("predict", "old.json", "cuts.csv", "--features", "--out", "life.csv")
        self.assertEqual(
            float(self.read_csv("life.csv")[2]["feature_roll_mean(x, 3)"]), (0.1 + 0.1 + 0.1) / 3
        )

    def test_a_model_of_format_2_scores_as_worked_out_from_its_file(self):
        # It stands for those that users have saved; never change it.
        model = json.loads((REFERENCE / "lives-v2.json").read_text())
        self.write(
            "cuts.csv",
            [["tool", "t", "x", "failed"], [7, 1, 6, 0], [7, 2, 30, 1], [7, 3, 1, 0], [7, 4, 8, 0]],
        )
        self.succeed("predict", REFERENCE / "lives-v2.json", "cuts.csv", "--out", "life.csv")
        rows = self.read_csv("life.csv")
        for row, mean in zip(rows, [6, 18, 1, 4.5], strict=True):
            line = model["intercept"] + model["coefficients"][0] * mean
            self.assertAlmostEqual(float(row["prediction"]), min(max(line, 0), 10))
        self.assertEqual([row["flags"] for row in rows], ["", "out_of_range:x", "", ""])

    def test_mistakes(self):
        self.write(
            "cuts.csv",
            [["tool", "t", "x", "kind", "y"], [1, 1, 1, "a", 1], [1, 1e6, 2, "b", 2], [2, 1, 4, "a", 3]],
        )
        for terms, options, words in [
            ("roll_mean(y, 3)", [], "label"),
            ("roll_mean(x)", [], "roll_mean"),
            ("lag(x, -1)", [], "lag(x, -1)"),
            ("roll_sd(x, 2.5)", [], "whole"),
            ("roll_max(x, 1e9)", [], "1 to 1000000"),
            ("ewm(x, 0.5)", [], "span"),
            ("history(x - t)", [], "I()"),
            ("cumsum(kind)", [], "kind"),
            ("cumsum(x)", ["--resample", 1], "--order"),
            ("cumsum(x)", ["--order", "t", "--resample", 1], "--resample"),
        ]:
            with self.subTest(terms):
                self.refuse(
                    "train",
                    "cuts.csv",
                    "--formula",
                    f"y ~ {terms}",
                    *options,
                    "--model",
                    "tree",
                    "--out",
                    "run",
                    mentions=[words],
                )


if __name__ == "__main__":
    unittest.main()
