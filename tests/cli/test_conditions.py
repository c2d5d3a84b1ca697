"""--conditions, on tools whose signals depend on the operating point far more than on their wear."""

import json
import math
import random
import re
import statistics
import unittest

from live import LiveTest, parsed

HEADER = ["tool", "cut", "force", "power", "noise", "a", "b", "stock", "life"]
FORMULA = "life ~ cut + history(force + power, 4) + roll_median(drift_ratio(when(force, noise > -1), 8), 5)"
HARDNESS = {"steel": 2, "brass": 1, "0,5 Ti": 3}
# An adjustment is estimated from noisy rows, so its errors may be this much above those of the true signals.
ALLOWANCE = 1.1


def cuts(seed, varying=("a", "stock"), tools=12, levels=None):
    """The settings that are not `varying` are drawn too, but have no effect."""
    draw = random.Random(seed)
    rows = []
    for tool in range(1, tools + 1):
        end = draw.randint(70, 150)
        for cut in range(end):
            a, b, stock = draw.uniform(1, 3), draw.uniform(1, 2), draw.choice(list(HARDNESS))
            a = draw.choice(levels) if levels else a
            load = (a if "a" in varying else 1) * (b if "b" in varying else 1)
            load *= HARDNESS[stock] if "stock" in varying else 1
            wear = cut / end
            force = 20 * load + 2 * wear + draw.gauss(0, 0.1)
            power = 30 * math.sqrt(load) - wear + draw.gauss(0, 0.1)
            measured = a + (draw.gauss(0, 0.01) if levels else 0)
            numbers = [round(value, 4) for value in (force, power, draw.gauss(0, 1), measured, b)]
            rows.append([tool, cut, *numbers, stock, end - cut])
    return rows


class Conditions(LiveTest):
    def fit(self, command, rows, *options, conditions="a,stock", formula=FORMULA, ranks=None):
        self.write("cuts.csv", [HEADER, *rows])
        problem = ["--formula", formula, "--order", "cut", *(["--conditions", conditions] * bool(conditions))]
        model = ["--model", "gbt", "--num-trees", 30, *(["--grid", "max-depth=4"] * (command == "tune"))]
        output = ["--out", "run", "--force"]
        return self.succeed(command, "cuts.csv", *problem, *model, *options, *output, ranks=ranks)

    def scored(self, rows, *options):
        self.write("new.csv", [HEADER, *rows])
        self.succeed("predict", "run", "new.csv", *options, "--out", "scored.csv", "--force")
        return self.read_csv("scored.csv")

    def error(self, folder="run"):
        return self.read_json(f"{folder}/results.json")["models"]["gbt"]["cv"]["rmse"]

    def test_adjusting_uncovers_the_wear_on_any_ranks(self):
        # The same tools and noise, with signals that the conditions do not move.
        self.fit("tune", cuts(1, varying=()), conditions=None)
        ideal = self.error()
        self.fit("tune", cuts(1), "--interval", 0.8)
        alone = self.contents("run")
        self.assertLess(self.error(), ALLOWANCE * ideal)
        self.fit("tune", cuts(1), "--interval", 0.8, ranks=3)
        for name in ("model.json", "results.json", "report.html"):
            self.assertEqual(self.contents("run")[name], alone[name], name)
        self.fit("train", cuts(1), "--interval", 0.8, "--max-depth", 4, ranks=2)
        self.assertEqual(self.contents("run")["model.json"], alone["model.json"])
        self.fit("tune", cuts(1), conditions="b")
        self.assertGreater(self.error(), ALLOWANCE * ideal)

    def test_a_held_out_tool_has_no_part_in_the_adjustment_that_scores_it(self):
        def held_out(rows):
            self.fit("tune", rows, "--test-groups", 1, "--folds", "groups", "--save-predictions")
            found = self.read_csv("run/predictions.csv")
            return {(int(row["tool"]), int(row["cut"])): row["prediction"] for row in found}

        def spoiled(tool):
            return [
                [*row[:2], 9 * row[2], *row[3:]] if row[0] == tool and row[1] > 40 else row for row in rows
            ]

        rows = cuts(1, tools=6)
        before = held_out(rows)
        scores = self.read_json("run/results.json")["models"]["gbt"]
        after = held_out(spoiled(1))
        changed = {place for place in before if before[place] != after[place]}
        self.assertEqual({(tool, cut > 40) for tool, cut in changed}, {(1, True)})
        self.assertEqual(self.read_json("run/results.json")["models"]["gbt"]["cv"], scores["cv"])
        after = held_out(spoiled(2))
        self.assertTrue(all(before[2, cut] == after[2, cut] for cut in range(41)))

        self.fit("train", [row for row in rows if row[0] != 1], "--max-depth", 4)
        self.assertEqual(
            [row["prediction"] for row in self.scored(rows) if row["tool"] == "1"],
            [value for (tool, _), value in before.items() if tool == 1],
        )
        scored = self.ask("evaluate", "run", "new.csv", "--where", "tool == 1")
        self.assertAlmostEqual(scored["rmse"], scores["test"]["rmse"])

    def test_the_adjustment_of_a_fold_is_that_of_its_training_tools_whatever_the_labels(self):
        def folds(rows):
            options = ["--test-groups", 1, "--folds", "groups", "--save-predictions"]
            self.fit("tune", rows, *options)
            found = self.read_csv("run/predictions.csv")
            return [row["prediction"] for row in found if row["tool"] == "2"]

        def adjustment(rows):
            self.fit("train", rows, "--max-depth", 4)
            return self.read_json("run/model.json")["adjustment"]

        # Tool 1 is the test set, and tool 2 a fold. A model is trained on the rest, and scores that fold.
        rows = cuts(1, tools=5)
        rest = [row for row in rows if row[0] > 2]
        expected = adjustment(rest)
        predictions = [row["prediction"] for row in self.scored(rows) if row["tool"] == "2"]
        self.assertEqual(folds(rows), predictions)

        # The test tool gets other rows, signals and conditions, and both held-out tools other labels.
        other = [[*row[:5], 9 * row[5], row[6], "wood", 7] for row in cuts(2, tools=1)]
        relabelled = [[*row[:-1], row[1] % 7] for row in rows if row[0] == 2]
        self.assertEqual(folds(other + relabelled + rest), predictions)
        self.assertEqual(adjustment([[*row[:-1], row[1] % 7] for row in rest]), expected)

    def test_a_fold_with_unseen_conditions_is_named(self):
        rows = [[*row[:7], "wood" if row[0] == 3 else row[7], row[8]] for row in cuts(1, tools=4)]
        said = self.fit("tune", rows).stderr
        count = sum(row[0] == 3 for row in rows)
        self.assertIn(f"unlike any in training, in {count} of {count} held-out rows", said)

    def test_conditions_from_paths_joins_and_pivots_give_the_same_model(self):
        rows = cuts(1, tools=4)
        for row in rows:
            row[6] = row[0] % 2 + 2
            row[2] = round(row[2] * row[6], 4)
        self.fit("train", rows, conditions="a,b,stock")
        expected = self.read_json("run/model.json")["adjustment"]
        predictions = [row["prediction"] for row in self.scored(rows)]

        self.write("settings.csv", [["tool", "cut", "stock"], *([*row[:2], row[7]] for row in rows)])
        for tool in range(1, 5):
            lines = [[row[1], HEADER[i], row[i]] for row in rows if row[0] == tool for i in (2, 3, 4, 5, 8)]
            self.write(f"logs/{tool}_at_{tool % 2 + 2}.csv", [["cut", "name", "value"], *lines])
        parts = ["--path", "{tool}_at_{b}.csv", "--pivot", "name,value", "--join", "settings.csv"]
        problem = ["--formula", FORMULA, "--order", "cut", "--conditions", "a,b,stock"]
        model = ["--model", "gbt", "--num-trees", 30]
        self.succeed("train", "logs", *parts, *problem, *model, "--out", "parts", ranks=3)
        self.assertEqual(self.read_json("parts/model.json")["adjustment"], expected)
        self.succeed("predict", "parts", "logs", "--join", "settings.csv", "--out", "parts.csv")
        self.assertEqual([row["prediction"] for row in self.read_csv("parts.csv")], predictions)
        self.refuse("predict", "parts", "logs", "--out", "none.csv", mentions=["stock", "--join"])

    def test_a_checkpoint_resumes_on_other_ranks_and_only_with_the_same_conditions(self):
        self.write("cuts.csv", [HEADER, *cuts(1, tools=6)])
        study = ["tune", "cuts.csv", "--formula", FORMULA, "--order", "cut", "--model", "gbt", "--folds", 2]
        study += ["--grid", "max-depth=3", "--num-trees", 2, "--interval", 0.8, "--save-predictions"]
        self.succeed(*study, "--conditions", "a,stock", "--out", "unbroken")
        for _ in range(4):
            stopped = self.launch(*study, "--conditions", "a,stock", "--time-limit", 0, "--out", "run")
            self.assertEqual(stopped.returncode, 75, stopped.stderr)
        self.refuse(*study, "--conditions", "stock,a", "--out", "run", mentions=["conditions"])
        resumed = self.succeed(*study, "--conditions", "a,stock", "--out", "run", ranks=3)
        self.assertIn("Resuming", resumed.stderr)
        for name in ("model.json", "results.json", "predictions.csv"):
            self.assertEqual(self.contents("run")[name], self.contents("unbroken")[name], name)

    def test_intervals_are_calibrated_on_adjusted_folds_and_hold_on_new_tools(self):
        def width(varying, conditions):
            self.fit("train", cuts(1, varying, tools=30), "--interval", 0.8, conditions=conditions)
            found = self.scored(new := cuts(2, varying, tools=30))
            bounds = [(float(row["lower"]), float(row["upper"])) for row in found]
            covered = sum(low <= row[-1] <= high for row, (low, high) in zip(new, bounds, strict=True))
            self.assertAlmostEqual(covered / len(new), 0.8, delta=0.1)
            return sum(high - low for low, high in bounds)

        self.assertLess(width(("a", "stock"), "a,stock"), ALLOWANCE * width((), None))

    def test_two_texts_with_many_combinations_that_interact(self):
        draw = random.Random(1)
        rows = cuts(1, varying=(), tools=30)
        true = [row[2] for row in rows]
        for row in rows:
            step, stock = draw.randint(1, 10), draw.randint(1, 8)
            row[2], row[6], row[7] = row[2] + step * stock, f"step {step}", f"stock {stock}"
        self.fit("train", rows, conditions="b,stock", formula="life ~ roll_mean(force, 1)")
        adjusted = [float(row["feature_roll_mean(force, 1)"]) for row in self.scored(rows, "--features")]
        groups = {}
        for row in rows:
            groups.setdefault((row[6], row[7]), []).append(row[2])
        scales = {key: (statistics.fmean(own), statistics.stdev(own)) for key, own in groups.items()}
        by_hand = [(row[2] - scales[row[6], row[7]][0]) / scales[row[6], row[7]][1] for row in rows]
        self.assertGreater(
            statistics.correlation(adjusted, true), statistics.correlation(by_hand, true) - 0.01
        )

    def test_labels_have_no_part_in_it_and_unlabelled_rows_do(self):
        self.fit("train", cuts(1))
        adjustment = self.read_json("run/model.json")["adjustment"]
        self.fit("train", [[*row[:-1], "" if row[1] % 9 else row[2]] for row in cuts(1)])
        self.assertEqual(self.read_json("run/model.json")["adjustment"], adjustment)

    def test_settings_times_switches_and_the_label_are_not_adjusted(self):
        # b is a switch that follows the conditions.
        rows = [[*row[:6], int(row[5] + row[4] > 2), *row[7:]] for row in cuts(1)]
        terms = ["roll_mean(force, 1)", "roll_mean(a, 1)", "lag(power)", "diff(cut)", "cumsum(force > 50)"]
        terms += ["cumsum(b)", "cumsum(a * b)", "cumsum(when(a, noise > 0))", "lag(ifelse(force > 50, 2, 0))"]
        self.fit("train", rows, formula="power ~ " + " + ".join(terms), ranks=2)
        self.assertEqual(
            [one["signal"] for one in self.read_json("run/model.json")["adjustment"]["signals"]], ["force"]
        )

    def test_a_test_that_compares_with_a_history_term_sees_adjusted_values_on_both_sides(self):
        terms = [f"age(when(force, {x} > baseline(force, 9)))" for x in ("force", "roll_mean(force, 1)")]
        self.fit("train", cuts(1), formula="life ~ " + " + ".join(terms))
        found = self.scored(cuts(2, tools=2), "--features")
        plain, spelled_out = ([row[f"feature_{term}"] for row in found] for term in terms)
        self.assertEqual(plain, spelled_out)

    def test_stream_gives_the_same_bits_and_both_flag_unseen_conditions(self):
        rows = cuts(2, tools=2)
        rows[20][5], rows[30][7], rows[40][7] = 3.5, "wood", ""
        lines = [json.dumps(dict(zip(HEADER, row, strict=True))) for row in rows]
        for options in ([], ["--resample", 1.5]):
            self.fit("train", cuts(1), *options)
            expected = self.scored(rows, "--features")
            flagged = [place for place, row in enumerate(expected) if "unseen_condition" in row["flags"]]
            self.assertEqual(flagged, [20, 30, 40])
            self.assert_as_batch(
                self.pipe(lines, "--features")[0],
                [
                    {name: parsed(cell) for name, cell in row.items()}
                    | {"flags": row["flags"].split(";") if row["flags"] else []}
                    for row in expected
                ],
            )

    def test_mistakes(self):
        rows = [[*row, "", f"part {place}", "2024-05-06"] for place, row in enumerate(cuts(1, tools=3))]
        self.write("cuts.csv", [[*HEADER, "empty", "part", "day"], *rows])
        for terms, conditions, options, words in [
            ("lag(force)", "stok", [], 'Did you mean "stock"'),
            ("force + lag(a)", "a", [], "history(.)"),
            ("lag(empty)", "a", [], "columns that are empty"),
            ("lag(force)", "life", [], "part of the label"),
            ("lag(force)", "cut", [], "the order"),
            ("lag(force)", "a,empty", [], "no training row"),
            ("lag(force)", "part", [], "up to 200 categories"),
            ("I(force / baseline(force, 9))", "a", [], "roll_mean(force, 1)"),
            ("I(log(force) - baseline(log(force), 9))", "a", [], "roll_mean(log(force), 1)"),
            ("I(force / baseline(when(force, b > 1), 9))", "a", [], "the raw value of force"),
            ("lag(force)", "day", [], "holds dates"),
            ("lag(force)", "a", ["--where", "diff(force) > 0"], "--where"),
        ]:
            problem = ["--formula", f"life ~ {terms}", "--order", "cut", "--conditions", conditions, *options]
            self.refuse("train", "cuts.csv", *problem, "--model", "tree", "--out", "run", mentions=[words])

    def test_explore_finds_the_columns(self):
        for varying, levels in [
            ((), None),
            (("stock",), None),
            (("a",), (1, 1.5, 3)),
            (("a", "b"), None),
            (("a", "stock"), None),
        ]:
            with self.subTest(varying):
                self.write("cuts.csv", [HEADER, *cuts(1, varying, levels=levels)])
                said = self.succeed("explore", "cuts.csv", "--out", "look", "--force").stdout
                self.assertEqual(self.read_json("look/results.json").get("conditions", []), list(varying))
                self.assertNotIn("No signal has a memory", said)
        alone = self.contents("look")
        self.succeed("explore", "cuts.csv", "--out", "look", "--force", ranks=3)
        self.assertEqual(self.contents("look")["results.json"], alone["results.json"])
        quickly = ["--model", "gbt", "--grid", "max-depth=4", "--interval", 0]
        self.succeed("tune", "--config", "look/suggested.ini", *quickly)
        self.write("cuts.csv", [HEADER, *cuts(1, varying=())])
        advice = (self.folder / "look/suggested.ini").read_text()
        (self.folder / "look/ideal.ini").write_text(re.sub(r"(?m)^conditions.*", "", advice))
        self.succeed("tune", "--config", "look/ideal.ini", *quickly, "--out", "ideal")
        self.assertLess(self.error("study"), ALLOWANCE * self.error("ideal"))

    def test_explore_finds_them_among_dropouts(self):
        rows = cuts(1, varying=("stock",))
        for row in rows[::90]:
            row[2] = row[3] = 0
        self.write("cuts.csv", [HEADER, *rows])
        self.succeed("explore", "cuts.csv", "--out", "look")
        self.assertEqual(self.read_json("look/results.json").get("conditions"), ["stock"])


if __name__ == "__main__":
    unittest.main()
