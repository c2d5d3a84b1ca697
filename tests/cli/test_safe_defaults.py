"""Inputs on which a fit or a score could be wrong without anyone noticing."""

import json
import random
import re
import struct
import subprocess
import unittest

from harness import PROGRAM, ProgramTest

HEADER = ["tool", "t", "force", "shake", "supply", "wear"]


def cuts(seed=1, tools=6, rows=100):
    draw = random.Random(seed)
    return [
        [tool, t, round(50 + 6 * t + draw.gauss(0, 15), 2), round(draw.gauss(0, 1 + t), 2), 518.67, t * 5]
        for tool in range(1, tools + 1)
        for t in range(rows)
    ]


class Case(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("cuts.csv", [HEADER, *cuts()])

    def train(self, formula, model, *options, data="cuts.csv"):
        fit = ["--formula", formula, "--model", model, *options, "--no-report"]
        return self.succeed("train", data, *fit, "--out", "run", "--force").stderr

    def predict(self, rows, *options, header=HEADER, ranks=None):
        data = self.write("new.csv", [header, *rows])
        self.told = self.succeed(
            "predict", "run", data, *options, "--out", "out.csv", "--force", ranks=ranks
        ).stderr
        return self.read_csv("out.csv")

    def predictions(self, rows, *options, **more):
        return [float(row["prediction"]) for row in self.predict(rows, *options, **more)]

    def stream(self, *options):
        with (self.folder / "new.csv").open() as data:
            command = [PROGRAM, "stream", "run", *map(str, options)]
            return subprocess.run(command, stdin=data, cwd=self.folder, capture_output=True, text=True)


class Features(Case):
    def test_windows_over_equal_values_are_exact(self):
        draw = random.Random(3)
        levels = [draw.uniform(0, 10 ** draw.randint(-3, 9)) for _ in range(40)]
        rows = [[n, t, t, 0, "" if t % 7 == 3 else x, t] for n, x in enumerate(levels) for t in range(70)]
        self.write("flat.csv", [HEADER, *rows])
        terms = "roll_mean(supply, 30) + roll_rms(supply, 11) + ewm(supply, 9) + drift(supply, 23)"
        self.train(f"wear ~ {terms}", "tree", "--order", "t", data="flat.csv")
        for row in self.predict(rows, "--features", ranks=3):
            mean, rms, ewm, drift = (cell for name, cell in row.items() if name.startswith("feature_"))
            self.assertEqual({float(mean), float(rms), float(ewm)}, {levels[int(row["tool"])]})
            self.assertIn(drift, ["0", ""])

    def test_rounding_errors_are_not_fitted(self):
        rows = [[row[0], 1000 + row[1] * 0.1, *row[2:]] for row in cuts()]
        self.write("cuts.csv", [HEADER, *rows])
        formula = (
            "wear ~ force + history(supply) + diff(t) + I(force + shake - force - shake) + diff(diff(t))"
        )
        told = self.train(formula, "linear", "--order", "t", "--scaler", "standard")
        self.assertRegex(told, r"rounding errors: diff\(t\), I\(force .*\), diff\(diff\(t\)\)")
        fitted = {name for name, value in self.ask("inspect", "run")["coefficients"].items() if value != 0}
        self.assertEqual(fitted, {"(Intercept)", "force"})
        single = [[row[0], *struct.unpack("5f", struct.pack("5f", *row[1:]))] for row in rows]
        for exact, rounded in zip(self.predictions(rows), self.predictions(single), strict=True):
            self.assertAlmostEqual(exact, rounded, places=3)

    def test_a_constant_that_some_files_have_in_single_precision(self):
        single = struct.unpack("f", struct.pack("f", 518.67))[0]
        self.write(
            "cuts.csv", [HEADER, *([*row[:4], single if row[0] < 3 else row[4], row[5]] for row in cuts())]
        )
        self.train("wear ~ force + supply + roll_mean(supply, 3)", "linear")
        self.assertEqual(list(self.ask("inspect", "run")["coefficients"]), ["(Intercept)", "force"])

    def test_another_sampling_rate(self):
        formula = "wear ~ roll_mean(force, 10) + roll_slope(force, 20)"
        self.train(formula, "linear", "--order", "t", "--monotone-filter", "off")
        rows = cuts(2)
        expected = self.predictions(rows)
        finer = [[row[0], row[1] + part / 4, *row[2:]] for row in rows for part in range(4)]
        repeated = [row for row in rows for _ in range(4)]
        one_tool = [row for row in finer if row[0] == 3 or row[1] % 1 == 0]
        at_the_end = [row for row in finer if row[1] > 90 or row[1] % 1 == 0]
        for other, words in [
            (at_the_end, "a part of tool"),
            (finer, "0.25 apart"),
            (repeated, "0.25"),
            (rows[::2], "2 apart"),
            (one_tool, "tool 3"),
        ]:
            self.write("new.csv", [HEADER, *other])
            self.refuse(
                "predict", "run", "new.csv", "--out", "no.csv", mentions=[words, "--resample 1 "], ranks=2
            )
        self.refuse("evaluate", "run", "new.csv", mentions=["--resample 1 "])

        resampled = self.predictions(finer, "--resample", 1)
        self.assertEqual(resampled[::4], expected)
        done = self.stream()
        self.assertEqual((done.returncode, done.stderr.count("--resample 1 ")), (2, 1))
        live = [json.loads(line)["prediction"] for line in self.stream("--resample", 1).stdout.splitlines()]
        self.assertEqual(live, resampled)

        in_other_units = [[row[0], row[1] * 1000, *row[2:]] for row in rows]
        self.assertEqual(self.predictions(in_other_units, "--resample", "none"), expected)
        jitter = random.Random(4)
        with_breaks = [[row[0], row[1] + jitter.random() / 2 + row[1] // 40 * 500, *row[2:]] for row in rows]
        self.assertEqual(self.predictions(with_breaks), expected)
        self.assertEqual(self.stream().returncode, 0)


class Models(Case):
    def test_boosting_on_few_rows(self):
        stairs = [[100 + 10 * i, 0.05 * (1 + i // 6)] for i in range(30)]
        self.write("few.csv", [["force", "wear"], *stairs])
        self.assertNotIn("constant", self.train("wear ~ force", "gbt", data="few.csv"))
        for row, prediction in zip(stairs, self.predictions(stairs, header=["force", "wear"]), strict=True):
            self.assertAlmostEqual(prediction, row[1], places=3)

    def test_a_constant_model_says_so(self):
        for model, *options in [
            ["gbt", "--min-instances-per-node", 400],
            ["forest", "--max-depth", 0],
            ["linear", "--reg-param", 1e6, "--elastic-net-param", 1],
        ]:
            self.assertIn("the model is constant", self.train("wear ~ force", model, *options))
            self.assertEqual(len(set(self.predictions(cuts(2)))), 1)
            self.assertIn("the model is constant", self.told)

    def test_predictions_stay_inside_the_labels_bounds(self):
        self.write("capped.csv", [HEADER, *([*row[:5], min(row[5], 300)] for row in cuts())])
        rows = [[9, t, force, 0, 518.67, 0] for t, force in enumerate(range(-100, 900, 20))]
        for label, data in [("pmin(wear, 300)", "cuts.csv"), ("wear", "capped.csv")]:
            for model in ["linear", "aft"]:
                self.train(f"{label} ~ force", model, "--interval", 0.8, data=data)
                found = self.predict(rows, *(["--quantiles", 0.9] if model == "aft" else []))
                values = [float(cell) for row in found for name, cell in row.items() if name[0] in "pluq"]
                self.assertEqual(max(values), 300)
                self.assertGreaterEqual(min(values), 0)
                live = [json.loads(line)["prediction"] for line in self.stream().stdout.splitlines()]
                self.assertEqual(live, [float(row["prediction"]) for row in found])
        self.train("wear ~ force", "linear", "--label-bounds", "none")
        self.assertLess(min(self.predictions(rows)), -50)
        self.train("wear ~ force", "linear", "--label-bounds", "10,")
        self.assertEqual(min(self.predictions(rows)), 10)
        self.train("I(wear - 1) ~ force", "linear")
        self.assertLess(min(self.predictions(rows)), -50)

    def test_a_measurement_that_is_carried_on_is_no_cap(self):
        rows = [
            [*row[:5], row[1] // 20 * 100 + row[0] * (row[1] > 79)]
            for row in cuts()
            if row[0] == 1 or row[1] < 80
        ]
        rows[79][5] += 1
        self.train("wear ~ force", "linear", data=self.write("held.csv", [HEADER, *rows]))
        self.assertIsNone(self.ask("inspect", "run")["label_bounds"]["most"])

    def test_any_changed_digit_of_a_model_is_noticed(self):
        self.train("wear ~ force + shake", "gbt", "--num-trees", 2, "--max-depth", 2)
        text = (self.folder / "run/model.json").read_text()
        model = json.loads(text)
        places = [match.start() for match in re.finditer(r"\d", text)]
        for place in [text.index("2"), *random.Random(5).sample(places, 12)]:
            changed = text[:place] + str((int(text[place]) + 9) % 10) + text[place + 1 :]
            if re.search(r"\d{14}", text[place - 14 : place]):
                continue  # The last digits of a double may be changed without changing it.
            (self.folder / "changed.json").write_text(changed)
            self.refuse("inspect", "changed.json", mentions=["damaged"])
        (self.folder / "copy.json").write_text(json.dumps(model, sort_keys=True, indent=1), newline="\r\n")
        self.succeed("inspect", "copy.json")


class Scoring(Case):
    def changed(self, column, change):
        return [[change(cell) if i == column else cell for i, cell in enumerate(row)] for row in cuts(2)]

    def test_a_column_that_is_wholly_off_stops_the_run(self):
        self.train("wear ~ force + shake + supply", "gbt")
        for column, change, words in [
            (2, lambda cell: cell / 1000, "Check the units"),
            (2, lambda cell: cell * 1000, "Check the units"),
            (3, lambda cell: cell / 10000, "Check the units"),
            (2, lambda cell: "", "empty"),
        ]:
            self.write("new.csv", [HEADER, *self.changed(column, change)])
            mentions = [f'"{HEADER[column]}"', words, "--allow-unusual-inputs"]
            self.refuse("predict", "run", "new.csv", "--out", "no.csv", mentions=mentions, ranks=2)
            self.refuse("evaluate", "run", "new.csv", mentions=mentions)
        rows = self.predict(self.changed(2, lambda cell: ""), "--allow-unusual-inputs")
        self.assertEqual({row["flags"] for row in rows}, {"missing:force"})
        # The model has no use for a column that was constant.
        self.predict(self.changed(4, lambda cell: ""))

    def test_one_file_in_another_unit(self):
        self.train("wear ~ force + t", "linear")
        self.write("new.csv", [HEADER, *self.changed(2, lambda cell: cell / 1000)])
        self.refuse(
            "predict", "run", "cuts.csv", "new.csv", "--out", "no.csv", mentions=['"force" of new.csv']
        )
        self.assertEqual(
            {json.loads(line)["flags"][0] for line in self.stream().stdout.splitlines()},
            {"out_of_range:force"},
        )

    def test_a_new_tools_running_total_is_small(self):
        self.write("cuts.csv", [HEADER, *([*row[:3], 1 + row[1] ** 2, *row[4:]] for row in cuts(rows=1000))])
        self.train("wear ~ shake", "linear")
        self.assertEqual(len(self.predict([[9, t, 50, 1 + t**2, 518.67, 0] for t in range(6)])), 6)

    def test_a_sensor_that_some_tools_lack_may_be_empty(self):
        self.write(
            "cuts.csv", [HEADER, *([*row[:2], row[2] if row[0] > 2 else "", *row[3:]] for row in cuts())]
        )
        self.train("wear ~ force + shake", "gbt")
        self.assertEqual({row["flags"] for row in self.predict(self.changed(2, lambda cell: "")[:100])}, {""})

    def test_predict_and_evaluate_flag_what_stream_does(self):
        self.train("wear ~ force + shake + factor(supply)", "linear", "--order", "t")
        rows = cuts(2)
        rows[5][2], rows[7][3], rows[7][4] = 5000, "", 1
        for row in rows[245:270]:
            row[2] = 400
        found = self.predict(rows, ranks=3)
        self.assertIn("flagged 18 rows", self.told)
        flags = {n: row["flags"] for n, row in enumerate(found) if row["flags"]}
        expected = {5: "out_of_range:force", 7: "missing:shake;out_of_range:supply;unseen_category:supply"}
        # The frozen force is 34 too high on average in the block that ends at row 249.
        expected |= dict.fromkeys(range(249, 259), "drift:force")
        self.assertEqual(flags, expected | dict.fromkeys(range(264, 270), "stuck:force"))
        live = [";".join(json.loads(line)["flags"]) for line in self.stream().stdout.splitlines()]
        self.assertEqual(live, [row["flags"] for row in found])
        scores = self.ask("evaluate", "run", "new.csv")
        self.assertEqual((scores["flagged"], scores["flags"]["stuck:force"]), (18, 6))

    def test_a_setting_that_is_constant_in_each_file_is_not_stuck(self):
        for tool in range(1, 4):
            rows = [[row[2], 10 * tool, row[5]] for row in cuts(tool, tools=1, rows=30)]
            self.write(f"parts/{tool}.csv", [["force", "diameter", "wear"], *rows])
        self.train("wear ~ force + diameter", "linear", data="parts")
        self.write("long.csv", [["force", "diameter"], *([100 + row % 7, 20] for row in range(400))])
        self.assertNotIn("stuck", self.succeed("predict", "run", "long.csv", "--out", "p.csv").stderr)

    def test_tune_tells_of_a_feature_that_rests_on_one_tool(self):
        rows = [[row[0], row[2], 1, int(row[0] == 2), row[5]] for row in cuts()]
        self.write("rare.csv", [["tool", "force", "fixed", "rare", "wear"], *rows])
        study = ["--formula", "wear ~ force + fixed + rare", "--model", "linear", "--grid", "reg-param=0"]
        told = self.succeed(
            "tune", "rare.csv", *study, "--folds", 6, "--test-fraction", 0, "--out", "o"
        ).stderr
        self.assertEqual(told.count("Left out 1 feature"), 1)
        self.assertRegex(told, r'Left out 2 features[^.]*"fixed", "rare"')

    def test_evaluate_tells_training_tools_from_new_ones_of_the_same_name(self):
        self.train("wear ~ force + shake", "forest")
        self.assertTrue(self.succeed("evaluate", "run", "cuts.csv").stdout.startswith("Training errors"))
        new = [row for row in cuts(2) if row[0] > 2]
        alone = self.ask("evaluate", "run", self.write("new.csv", [HEADER, *new]))
        self.assertEqual(alone["training_tools"], [])
        self.write("mixed.csv", [HEADER, *cuts()[:200], *new])
        mixed = self.ask("evaluate", "run", "mixed.csv", ranks=3)
        self.assertEqual(mixed["training_tools"], ["1", "2"])
        self.assertAlmostEqual(mixed["on_unseen_tools"]["rmse"], alone["rmse"])
        self.assertRegex(self.succeed("evaluate", "run", "mixed.csv").stdout, "^Errors .* of 4 other tools")
        self.train("wear ~ force + shake", "forest", "--where", "t < 25")
        self.assertEqual(len(self.ask("evaluate", "run", "cuts.csv")["training_tools"]), 6)

    def test_coarse_readings_that_match_by_chance_are_new(self):
        def coarse(seed):
            draw = random.Random(seed)
            rows = [[n // 50, n % 50, draw.randint(1, 40), 0, 1, draw.randint(1, 40)] for n in range(2000)]
            return self.write(f"coarse{seed}.csv", [HEADER, *rows])

        self.train("wear ~ force", "tree", data=coarse(1))
        self.assertEqual(len(self.ask("evaluate", "run", "coarse1.csv")["training_tools"]), 40)
        self.assertEqual(self.ask("evaluate", "run", coarse(2))["training_tools"], [])


class Columns(Case):
    def test_only_some_files_have_the_tool(self):
        self.write("more.csv", [row[1:] for row in [HEADER, *cuts(2)]])
        self.succeed(
            "train", "cuts.csv", "more.csv", "--formula", "wear ~ .", "--model", "linear", "--out", "run"
        )
        model = self.ask("inspect", "run")
        self.assertEqual((model["training_rows"], model["dot_took"]), (1200, HEADER[1:5]))
        self.succeed("predict", "run", "cuts.csv", "more.csv", "--out", "out.csv")

    def test_a_fault_in_the_order_is_reported(self):
        rows = cuts()
        rows[50][1] = "soon"
        fit = ["--formula", "wear ~ force", "--order", "t", "--model", "linear", "--out", "run"]
        self.refuse("train", self.write("bad.csv", [HEADER, *rows]), *fit, mentions=["line 52", "soon"])


if __name__ == "__main__":
    unittest.main()
