"""The blend and its members, the monotone filter, and measured wear."""

import itertools
import math
import random
import statistics
import unittest

from wearing import HEADER, PROBLEM, WearTest, by_tool, wearing_tools


def rmse(rows, labels):
    return math.sqrt(
        statistics.fmean(
            (float(row["prediction"]) - label) ** 2 for row, label in zip(rows, labels, strict=True)
        )
    )


def never_falls(values):
    return all(before <= after for before, after in itertools.pairwise(values))


class Models(WearTest):
    def test_each_predicts_unseen_tools_with_the_same_bytes_on_any_ranks(self):
        labels = [row[-1] for row in wearing_tools(2, 4)]
        for model, *options in [
            ["blend"],
            ["kernel", "--landmarks", 50],
            ["extra-trees", "--num-trees", 20],
            ["gbt", "--monotone", "auto", "--leaf-l2", 3, "--screening", 0.5],
        ]:
            with self.subTest(model):
                self.fit(model, *options)
                alone = self.contents("run")["model.json"], self.scored()
                self.assertLess(rmse(alone[1], labels), statistics.pstdev(labels) / 3)
                self.fit(model, *options, ranks=3)
                self.assertTrue((self.contents("run")["model.json"], self.scored(ranks=3)) == alone)

    def test_screening_keeps_the_trends_and_the_settings(self):
        self.fit("linear", "--screening", 0.5)
        terms = list(self.ask("inspect", "run")["coefficients"])
        self.assertEqual(terms, ["(Intercept)", "force", "sound", "alloysteel"])

    def test_monotone_trees_never_go_the_other_way(self):
        draw = random.Random(3)
        self.write("grid.csv", [HEADER] + [
            [f"t{k}", 0, force, sound, noise, "steel", ""]
            for k, (sound, noise) in enumerate((draw.uniform(10, 50), draw.random()) for _ in range(20))
            for force in range(100, 260, 4)
        ])  # fmt: skip
        for model in ("tree", "forest", "extra-trees", "gbt"):
            for constraint, is_monotone in (("none", False), ("force=+", True)):
                self.fit(model, "--monotone", constraint, "--monotone-filter", "off", "--max-depth", 8)
                courses = by_tool(self.scored("--allow-unusual-inputs", data="grid.csv"), "prediction")
                self.assertEqual(all(map(never_falls, courses)), is_monotone, model)

    def test_a_constraint_is_on_the_prediction_whatever_the_link(self):
        self.fit("glm", "--family", "gamma", "--monotone", "force=+")
        self.assertLess(self.ask("inspect", "run")["coefficients"]["force"], 0)

    def test_the_default_study_has_the_blend_only_with_few_tools(self):
        self.write("train.csv", [HEADER, *wearing_tools(1, 4)])
        self.assertEqual(self.tune("--no-report")["best"], "blend")
        self.write("train.csv", [HEADER, *wearing_tools(1, 16, cuts=8)])
        self.assertNotIn("blend", self.tune("--no-report")["models"])

    def test_a_clearly_better_model_beats_the_blend(self):
        rows = [[*row[:-1], 100 * (row[4] > 0.5) + 50 * (row[2] > 150)] for row in wearing_tools(1, 4)]
        self.write("train.csv", [HEADER, *rows])
        self.assertIn(self.tune("--no-report")["best"], ["tree", "forest", "gbt"])

    def test_mistakes(self):
        train = ["train", "train.csv", *PROBLEM, "--out", "run", "--model"]
        self.refuse(*train, "blend", "--members", "linear+svm", mentions=["--members", "svm"])
        self.refuse(*train, "gbt", "--monotone", "speed=+", mentions=["speed", "force"])
        self.refuse(*train, "gbt", "--monotone", "force", mentions=["force=+"])
        self.refuse(*train, "gbt", "--monotone", "alloy=+", mentions=["no order"])


class Filter(WearTest):
    def test_it_is_the_default_where_labels_rise_and_lowers_the_error(self):
        self.fit("linear")
        filtered, plain = self.scored(), self.scored("--monotone-filter", "off")
        self.assertTrue(all(map(never_falls, by_tool(filtered, "prediction"))))
        self.assertFalse(any(map(never_falls, by_tool(plain, "prediction"))))
        labels = [row[-1] for row in wearing_tools(2, 4)]
        self.assertLess(rmse(filtered, labels), rmse(plain, labels))
        self.assertAlmostEqual(self.ask("evaluate", "run", "new.csv")["rmse"], rmse(filtered, labels))
        self.fit("linear", problem=["--formula", "sound ~ force", *PROBLEM[2:]])
        self.assertNotIn("monotone_filter", self.ask("inspect", "run"))

    def test_it_starts_when_the_windows_are_full(self):
        cases = [
            ("roll_mean(force, 5)", ["linear"], 4),
            ("ewm(force, 30)", ["linear"], 6),
            ("lag(force)", ["linear"], 1),
            ("roll_mean(drift_ratio(force, 2, skip = 1), 3)", ["linear"], 4),
            ("roll_mean(force, 2)", ["mlp", "--lookback", 5], 5),
        ]
        for term, model, skipped in cases:
            with self.subTest(term):
                self.fit(*model, problem=["--formula", f"wear ~ {term}", *PROBLEM[2:]])
                self.assertIn(
                    f"never fall after its row {skipped + 1}", self.succeed("inspect", "run").stdout
                )
                filtered = by_tool(self.scored(ranks=3), "prediction")
                plain = by_tool(self.scored("--monotone-filter", "off"), "prediction")
                self.assertEqual([own[:skipped] for own in filtered], [own[:skipped] for own in plain])
                self.assertTrue(all(never_falls(own[skipped:]) for own in filtered))
                self.assertEqual(by_tool(self.streamed(), "prediction"), filtered)

    def test_a_measurement_at_a_wild_first_row_is_taken_back_while_the_windows_fill(self):
        self.fit("linear", problem=["--formula", "wear ~ roll_mean(force, 6)", *PROBLEM[2:]])
        first, *later = wearing_tools(2, 1)
        first[2] += 80
        self.write("new.csv", [[*HEADER, "vb"], [*first, first[-1]], *([*row, ""] for row in later)])
        self.assertEqual(
            by_tool(self.scored("--measured", "vb"), "prediction"), by_tool(self.scored(), "prediction")
        )

    def test_noisy_first_predictions_do_not_raise_the_error(self):
        draw = random.Random(5)
        for name in ("train.csv", "new.csv"):
            rows = [[tool, cut, (cut / 300) ** 2] for tool in range(30) for cut in range(300)]
            self.write(
                name, [["tool", "cut", "wear", "force"], *([*row, draw.gauss(row[2], 0.2)] for row in rows)]
            )
        self.fit("linear", problem=["--formula", "wear ~ roll_mean(force, 30)", *PROBLEM[2:]])
        plain = self.ask("evaluate", "run", "new.csv", "--monotone-filter", "off")["rmse"]
        self.assertLess(self.ask("evaluate", "run", "new.csv")["rmse"], 1.05 * plain)

    def test_it_uses_only_the_past_in_any_order_of_rows(self):
        self.fit("linear")
        whole = self.scored()
        rows = wearing_tools(2, 4)
        self.write("early.csv", [HEADER, *(row for row in rows[::-1] if row[1] < 30)])
        self.assertEqual(
            [row["prediction"] for row in self.scored(data="early.csv", ranks=2)],
            [row["prediction"] for row in whole[::-1] if int(row["cut"]) < 30],
        )
        last = self.scored("--per-group", "last")
        self.assertEqual(by_tool(last, "prediction"), [own[-1:] for own in by_tool(whole, "prediction")])

    def test_wild_readings_and_a_new_tool_do_not_hold_the_predictions_up(self):
        self.fit("linear")
        rows = wearing_tools(2, 1)
        usual = by_tool(self.scored(), "prediction")[0]
        for cut in (0, 2, 30):
            self.write(
                "wild.csv", [HEADER, *([*row[:2], row[2] + 80 * (row[1] == cut), *row[3:]] for row in rows)]
            )
            wild = by_tool(self.scored(data="wild.csv"), "prediction")[0]
            self.assertLess(
                max(abs(a - b) for a, b in zip(wild[cut + 2 :], usual[cut + 2 :], strict=True)), 12, cut
            )
        self.write("two.csv", [HEADER, *([row[0], i, *row[2:]] for i, row in enumerate(rows + rows))])
        second = by_tool(self.scored(data="two.csv"), "prediction")[0][60:]
        self.assertLess(max(abs(a - b) for a, b in zip(second[2:], usual[2:], strict=True)), 12)

    def test_rows_of_one_time_are_alternatives(self):
        self.fit("linear")
        self.write("new.csv", [HEADER, *(["x", 5, force, 40, 0.5, "steel", ""] for force in (150, 146, 148))])
        self.assertEqual(self.scored(), self.scored("--monotone-filter", "off"))


class Measured(WearTest):
    def setUp(self):
        super().setUp()
        rows = sorted(wearing_tools(2, 4), key=lambda row: row[1])
        self.write(
            "new.csv", [[*HEADER, "vb"], *([*row, row[-1] if row[1] % 10 == 9 else ""] for row in rows)]
        )
        self.fit("linear", "--interval", 0.8)

    def test_a_measurement_moves_only_its_tools_later_rows(self):
        offsets = {}
        for given, plain, corrected in zip(
            self.read_csv("new.csv"), self.scored(), self.scored("--measured", "vb"), strict=True
        ):
            expected = float(plain["prediction"]) + offsets.get(given["tool"], 0)
            self.assertAlmostEqual(float(corrected["prediction"]), expected)
            self.assertLess(float(corrected["lower"]), float(corrected["upper"]))
            rows = "" if given["tool"] not in offsets else str(int(given["cut"]) % 10 + 1)
            self.assertEqual(corrected["rows_since_measurement"], rows)
            if given["vb"]:
                offsets[given["tool"]] = float(given["vb"]) - float(plain["prediction"])

    def test_stream_equals_predict(self):
        for options in ([], ["--measured", "vb"]):
            for name in ("prediction", "lower", "upper"):
                self.assertEqual(by_tool(self.streamed(*options), name), by_tool(self.scored(*options), name))

    def test_stream_goes_on_from_the_history(self):
        header, *rows = (self.folder / "new.csv").read_text().splitlines(keepends=True)
        (self.folder / "before.csv").write_text(header + "".join(rows[:100]))
        (self.folder / "after.csv").write_text(header + "".join(rows[100:]))
        later = self.streamed("--measured", "vb", "--history", "before.csv", data="after.csv")
        self.assertEqual(
            by_tool(later, "prediction"), by_tool(self.scored("--measured", "vb")[100:], "prediction")
        )

    def test_mistaken_measurements(self):
        self.write("new.csv", [[*HEADER, "vb"], *([*row, row[-1] / 1000] for row in wearing_tools(2, 1))])
        self.refuse(
            "predict", "run", "new.csv", "--measured", "vb", "--out", "p.csv", mentions=["line 2", "scale"]
        )
        records = self.streamed("--measured", "vb")
        self.assertEqual(by_tool(records, "prediction"), by_tool(self.scored(), "prediction"))
        self.assertIn("out_of_range:vb", records[0]["flags"])
        self.pipe((self.folder / "new.csv").read_bytes(), "--measured", "wb", status=2)

    def test_validation_can_simulate_measurements(self):
        simulated = self.ask("evaluate", "run", "new.csv", "--measure-every", 10)
        self.assertEqual(
            simulated["rmse"], self.ask("evaluate", "run", "new.csv", "--measured", "vb")["rmse"]
        )
        linear = ["--model", "linear", "--reg-param", 0, "--test-fraction", 0, "--no-report"]
        plain = self.tune(*linear)["models"]["linear"]["cv"]["rmse"]
        results = self.tune(*linear, "--measure-every", 5, "--save-predictions")
        held_out = self.read_csv("study/predictions.csv")
        measured = results["models"]["linear"]["cv"]["rmse"]
        self.assertAlmostEqual(measured, rmse(held_out, [float(row["label"]) for row in held_out]))
        self.assertLess(measured, plain)


if __name__ == "__main__":
    unittest.main()
