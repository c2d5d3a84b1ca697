"""Remaining life, censored tools, intervals and splits by time."""

import itertools
import math
import random
import statistics
import unittest

from harness import REPOSITORY, ProgramTest

JOBS = REPOSITORY / "jobs"
HEADER = ["tool", "t", "VB", "failed", "left"]
# Tool 10 wears out at t = 3 and is measured once more. Tool 9 comes off early, and tool 2 breaks.
CUTS = [
    *([10, t, vb, int(t == 4), 0] for t, vb in [(1, 0.2), (2, ""), (3, 0.6), (4, 0.5)]),
    *([9, t, t / 10, "", 8 - t] for t in (1, 2, 3)),
    *([2, t, t / 20, int(t == 5), 1] for t in (1, 5)),
]


class Life(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("cuts.csv", [HEADER, *CUTS])

    def mean_label(self, label, *options):
        fit = ["--formula", f"{label} ~ I(0 * t)", "--order", "t", "--model", "tree", *options]
        self.told = self.succeed("train", "cuts.csv", *fit, "--out", "run", "--force").stderr
        self.succeed("predict", "run", "cuts.csv", "--out", "run/life.csv")
        return float(self.read_csv("run/life.csv")[0]["prediction"])

    def test_labels(self):
        for label, options, lives, words in [
            ("remaining(t)", [], [3, 2, 1, 0, 2, 1, 0, 4, 0], "all 3 tools failed"),
            ("remaining(t)", ["--where", "t < 3"], [3, 2, 2, 1, 4], ""),
            ("remaining(t)", ["--per-group", "first"], [3, 2, 4], ""),
            ("remaining(t)", ["--event", "failed"], [3, 2, 1, 0, 4, 0], "3 censored"),
            # Tool 9 is known to outlast the cap from its first row.
            ("pmin(remaining(t), 2)", ["--event", "failed"], [2, 2, 1, 0, 2, 2, 0], "2 censored"),
            ("remaining(t, VB >= 0.6)", [], [2, 1, 0], "2 are censored. Left out 1 row"),
            ("remaining(t, VB >= 0.6)", ["--event", "failed"], [2, 1, 0, 4, 0], "1 is censored"),
        ]:
            with self.subTest(label=label, options=options):
                known_only = ["--censored", "drop"] if "censored" in words else []
                self.assertAlmostEqual(self.mean_label(label, *options, *known_only), statistics.mean(lives))
                self.assertIn(words, self.told)

    def test_remaining_is_no_feature(self):
        for term in ["remaining(t)", "roll_mean(remaining(t), 2)"]:
            self.refuse(
                "train",
                "cuts.csv",
                "--formula",
                f"VB ~ {term}",
                "--model",
                "tree",
                "--out",
                "run",
                mentions=["remaining", "feature"],
            )

    def test_evaluate_needs_to_know_how_tools_ended(self):
        guess = self.mean_label("remaining(t)")
        self.refuse("evaluate", "run", "cuts.csv", mentions=["still running", "--remaining 0", "--event"])
        self.write("lives.txt", [[1], [5], [0]])
        self.write("named.csv", [["life", "Tool"], [5, 9], [0, 10], [3, 77], [1, 2]])
        errors = {"2": guess - 1, "9": guess - 5, "10": guess}
        for source in ["left", "lives.txt", "named.csv"]:
            scores = self.ask("evaluate", "run", "cuts.csv", "--remaining", source, "--per-group", "last")
            self.assertAlmostEqual(scores["mse"], statistics.mean(error**2 for error in errors.values()))
            self.assertAlmostEqual(
                scores["phm08"], sum(math.expm1(max(error / 10, -error / 13)) for error in errors.values())
            )
            self.assertEqual(len(scores["by_tool"]), 3)
            for tool in scores["by_tool"]:
                self.assertAlmostEqual(tool["rmse"], abs(errors[tool["tool"]]))
        self.assertAlmostEqual(self.ask("evaluate", "run", "cuts.csv", "--remaining", 0)["r2"], 0)
        self.assertEqual(self.ask("evaluate", "run", "cuts.csv", "--event", "failed")["censored"], 3)
        for rows, words in [
            ([[1], [2]], "2 values"),
            ([["tool"], [2], [9], [10]], "one column of lives"),
            ([[1], [-2], [3]], "negative"),
            ([["tool", "life"], [9, 1], [2, 1]], "tool 10"),
        ]:
            self.refuse(
                "evaluate", "run", "cuts.csv", "--remaining", self.write("bad.csv", rows), mentions=[words]
            )

    def test_life_left_at_an_age(self):
        draw = random.Random(3)
        self.write("tools.csv", [["x", "life"], *([i % 2, draw.weibullvariate(100, 2)] for i in range(300))])
        self.succeed("train", "tools.csv", "--formula", "life ~ x", "--model", "aft", "--out", "run")
        fit = self.ask("inspect", "run")
        scale, shape = math.exp(fit["coefficients"]["(Intercept)"]), 1 / fit["scale"]
        self.write("now.csv", [["x", "age"], [0, 0], [0, 80], [0, 500]])
        self.succeed("predict", "run", "now.csv", "--age", "age", "--quantiles", 0.1, "--out", "left.csv")
        for age, row in zip([0, 80, 500], self.read_csv("left.csv"), strict=True):
            used = (age / scale) ** shape
            for name, share in [("prediction", 0.5), ("quantile_0.1", 0.1)]:
                self.assertAlmostEqual(
                    float(row[name]), scale * (used - math.log(1 - share)) ** (1 / shape) - age
                )
            area = (
                sum(math.exp(used - ((age + (i + 0.5) / 200) / scale) ** shape) for i in range(100000)) / 200
            )
            self.assertAlmostEqual(float(row["mean"]), area, places=5)

    def test_boosting_on_two_kinds_of_tool_reaches_afts_estimate(self):
        draw = random.Random(6)
        lives = [(draw.weibullvariate(50 + i % 2 * 70, 1.5), draw.uniform(0, 200)) for i in range(400)]
        self.write(
            "tools.csv",
            [
                ["x", "life", "failed"],
                *([i % 2, int(min(pair)), int(pair[0] < pair[1])] for i, pair in enumerate(lives)),
            ],
        )
        for distribution in ["weibull", "lognormal", "loglogistic"]:
            found = []
            for model in ["aft", "gbt --loss aft --step-size 0.5"]:
                fit = [
                    "--formula",
                    "life ~ x",
                    "--event",
                    "failed",
                    "--distribution",
                    distribution,
                    "--model",
                    *model.split(),
                ]
                self.succeed("train", "tools.csv", *fit, "--out", "run", "--force")
                self.succeed("predict", "run", "tools.csv", "--quantiles", 0.1, "--out", "life.csv")
                found.append(
                    [
                        float(row[name])
                        for row in self.read_csv("life.csv")[:2]
                        for name in ("prediction", "quantile_0.1")
                    ]
                )
            for linear, boosted in zip(*found, strict=True):
                self.assertAlmostEqual(boosted / linear, 1, places=6)

    def test_concordance_counts_the_pairs_whose_order_is_known(self):
        draw = random.Random(4)
        rows = [[x, x + draw.randint(1, 9), int(draw.random() < 0.6)] for x in draw.choices(range(6), k=80)]
        self.write("tools.csv", [["x", "life", "failed"], *rows])
        self.succeed(
            "train",
            "tools.csv",
            "--formula",
            "life ~ x",
            "--event",
            "failed",
            "--model",
            "aft",
            "--out",
            "run",
        )
        pairs = [
            (a[0] < b[0]) + (a[0] == b[0]) / 2
            for a, b in itertools.permutations(rows, 2)
            if a[2] and (a[1] < b[1] or (a[1] == b[1] and not b[2]))
        ]
        self.assertAlmostEqual(
            self.ask("evaluate", "run", "tools.csv")["concordance"], statistics.mean(pairs)
        )

    def test_a_split_by_time_trains_on_the_past_alone(self):
        times = random.Random(5).sample(range(60), 60)
        self.write("log.csv", [["t", "x", "y"], *([t, 0, t] for t in times)])
        fit = ["--formula", "y ~ x", "--order", "t", "--model", "tree", "--split-by", "time", "--folds", 2]
        self.succeed("tune", "log.csv", *fit, "--save-predictions", "--out", "run")
        guesses = {
            float(row["t"]): float(row["prediction"])
            for row in self.read_csv("run/predictions.csv")
            if row["prediction"]
        }
        self.assertEqual(guesses, {t: 9.5 if t < 40 else 19.5 for t in range(20, 60)})

    def test_too_few_tools_for_an_interval(self):
        fit = ["--formula", "remaining(t) ~ t", "--model", "linear", "--interval", 0.9]
        self.assertIn(
            "too few tools for a 90% interval", self.succeed("train", "cuts.csv", *fit, "--out", "run").stderr
        )
        self.assertIn("too few tools", self.succeed("predict", "run", "cuts.csv", "--out", "life.csv").stderr)
        self.refuse(
            "predict", "run", "cuts.csv", "--interval", 0.8, "--out", "other.csv", mentions=["--interval 0.8"]
        )


class SimulatedFleets(ProgramTest):
    def simulate(self, name, *options):
        self.succeed("simulate", "--tools", 40, "--rows", 20000, *options, "--out", name)

    def setUp(self):
        super().setUp()
        self.simulate("unseen", "--seed", 2)

    def test_censored_models_win_and_tune_can_tell(self):
        self.simulate("fleet", "--retire-fraction", 0.5)
        estimated, true = {}, {}
        for censored in ["auto", "failed"]:
            self.succeed(
                "tune",
                "fleet",
                "--config",
                JOBS / "retired.ini",
                "--censored",
                censored,
                "--out",
                censored,
                ranks=2,
            )
            for model, found in self.read_json(f"{censored}/results.json")["models"].items():
                estimated[model, censored] = found["cv"]["weighted_rmse"]
                true[model, censored] = self.ask("evaluate", f"{censored}/models/{model}.json", "unseen")[
                    "rmse"
                ]
        for model in ["aft", "gbt"]:
            self.assertLess(true[model, "auto"], true[model, "failed"])
        self.assertEqual(sorted(estimated, key=estimated.get), sorted(true, key=true.get))

    def test_the_quick_start_on_another_fleet(self):
        self.succeed("simulate", "--out", "fleet")
        self.succeed("simulate", "--seed", 2, "--out", "other")
        self.succeed("train", "fleet", "--config", JOBS / "fleet.ini", "--model", "gbt", "--out", "run")
        self.assertGreater(self.ask("evaluate", "run", "other")["r2"], 0.95)
        # Tools last about 2,500 s.
        self.assertLess(self.ask("evaluate", "run", "other", "--per-group", "last")["mae"], 50)

    def test_intervals_hold_on_unseen_tools(self):
        self.simulate("fleet")
        self.succeed(
            "train", "fleet", "--config", JOBS / "life.ini", "--model", "gbt", "--out", "run", ranks=2
        )
        scores = self.ask("evaluate", "run", "unseen")
        self.assertTrue(0.87 <= scores["coverage"] <= 0.93, scores["coverage"])

        self.succeed("predict", "run", "unseen", "--out", "life.csv")
        rows = self.read_csv("life.csv")
        ends = {(row["machine"], row["tool"]): float(row["time"]) for row in rows}
        lives = [ends[row["machine"], row["tool"]] - float(row["time"]) for row in rows]
        held = [
            float(row["lower"]) <= life <= float(row["upper"]) for row, life in zip(rows, lives, strict=True)
        ]
        self.assertAlmostEqual(scores["coverage"], statistics.mean(held))
        widths = [float(row["upper"]) - float(row["lower"]) for row in rows]
        self.assertAlmostEqual(scores["mean_width"], statistics.mean(widths))
        late = [width for width, life in zip(widths, lives, strict=True) if life < 2]
        self.assertLess(statistics.mean(late), 0.6 * statistics.mean(widths))


if __name__ == "__main__":
    unittest.main()
