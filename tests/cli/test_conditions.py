"""--conditions, on tools whose signals depend on the operating point far more than on their wear."""

import json
import math
import random
import unittest

from live import LiveTest, parsed

HEADER = ["tool", "cut", "force", "power", "noise", "a", "b", "stock", "life"]
FORMULA = "life ~ cut + history(force + power, 4) + roll_median(drift_ratio(when(force, noise > -1), 8), 5)"
HARDNESS = {"steel": 2, "brass": 1, "0,5 Ti": 3}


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
        problem = ["--formula", formula, "--order", "cut", "--conditions", conditions]
        model = ["--model", "gbt", "--num-trees", 30, *(["--grid", "max-depth=4"] * (command == "tune"))]
        self.succeed(command, "cuts.csv", *problem, *model, *options, "--out", "run", "--force", ranks=ranks)

    def scored(self, rows, *options):
        self.write("new.csv", [HEADER, *rows])
        self.succeed("predict", "run", "new.csv", *options, "--out", "scored.csv", "--force")
        return self.read_csv("scored.csv")

    def test_adjusting_uncovers_the_wear_on_any_ranks(self):
        self.fit("tune", cuts(1), "--interval", 0.8)
        alone = self.contents("run")
        self.assertGreater(self.read_json("run/results.json")["models"]["gbt"]["cv"]["r2"], 0.8)
        self.fit("tune", cuts(1), "--interval", 0.8, ranks=3)
        for name in ("model.json", "results.json", "report.html"):
            self.assertEqual(self.contents("run")[name], alone[name], name)
        self.fit("train", cuts(1), "--interval", 0.8, "--max-depth", 4, ranks=2)
        self.assertEqual(self.contents("run")["model.json"], alone["model.json"])
        self.fit("tune", cuts(1), conditions="b")
        self.assertLess(self.read_json("run/results.json")["models"]["gbt"]["cv"]["r2"], 0.75)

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

    def test_labels_have_no_part_in_it_and_unlabelled_rows_do(self):
        self.fit("train", cuts(1))
        adjustment = self.read_json("run/model.json")["adjustment"]
        self.fit("train", [[*row[:-1], "" if row[1] % 9 else row[2]] for row in cuts(1)])
        self.assertEqual(self.read_json("run/model.json")["adjustment"], adjustment)

    def test_settings_times_and_the_label_are_not_adjusted(self):
        formula = (
            "power ~ roll_mean(force, 1) + roll_mean(a, 1) + lag(power) + diff(cut) + cumsum(force > 50)"
        )
        self.fit("train", cuts(1), formula=formula)
        self.assertEqual(
            [one["signal"] for one in self.read_json("run/model.json")["adjustment"]["signals"]], ["force"]
        )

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
        rows = [[*row, "", f"part {place}"] for place, row in enumerate(cuts(1, tools=3))]
        self.write("cuts.csv", [[*HEADER, "empty", "part"], *rows])
        for terms, conditions, options, words in [
            ("lag(force)", "stok", [], 'Did you mean "stock"'),
            ("force + lag(a)", "a", [], "history(.)"),
            ("lag(force)", "life", [], "part of the label"),
            ("lag(force)", "cut", [], "the order"),
            ("lag(force)", "a,empty", [], "no training row"),
            ("lag(force)", "part", [], "up to 200 categories"),
            ("I(force / baseline(force, 9))", "a", [], "roll_mean(force, 1)"),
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
        self.assertGreater(self.read_json("study/results.json")["models"]["gbt"]["cv"]["r2"], 0.8)


if __name__ == "__main__":
    unittest.main()
