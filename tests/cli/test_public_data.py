"""Public data, from the folder that WEARCAST_DATA names. The pages in docs/ that quote it say whose it is."""

import array
import collections
import os
import re
import statistics
import sys
import unittest
from pathlib import Path

from harness import REPOSITORY, ProgramTest

DATA = os.environ.get("WEARCAST_DATA")
SKIPPED = 77
SENSORS = [f"V{column}" for column in range(1, 27)]


class PublicData(ProgramTest):
    def tune(self, name, *arguments):
        self.succeed("tune", Path(DATA).resolve() / name, *arguments, "--out", "run", ranks=2)
        results = self.read_json("run/results.json")
        self.assertTrue(results["validation"]["unseen_tools"])
        return {name: model["cv"]["rmse"] for name, model in results["models"].items()}

    # The expected errors are those of scikit-learn's forest and of LightGBM, on the same folds.
    def test_the_default_study_of_phm2010_on_cutters_that_have_no_part_in_any_choice(self):
        formula = "pmax(flute_1, flute_2, flute_3) ~ . - cut"
        errors = self.tune("phm2010", "--group", "cutter", "--formula", formula, "--nested")
        self.assertLess(errors["forest"], 1.1 * 19.6)
        self.assertLess(errors["gbt"], 1.1 * 19.0)
        self.assertLessEqual(self.read_json("run/results.json")["nested"]["cv"]["rmse"], 16.0)

    def test_engines_from_a_network_alone(self):
        folder = Path(DATA).resolve() / "cmapss"
        job = ["--config", REPOSITORY / "jobs" / "cmapss-network.ini"]
        self.succeed("train", folder / "train_FD001.txt", *job, "--out", "run", ranks=2)
        truth = ["--remaining", folder / "RUL_FD001.txt", "--per-group", "last"]
        self.assertLessEqual(self.ask("evaluate", "run", folder / "test_FD001.txt", *truth)["rmse"], 11.0)

    def test_forecasts_of_a_transformer(self):
        header, *lines = (Path(DATA) / "ett" / "ETTh1.csv").read_text().splitlines()
        rows = [line.split(",") for line in lines[:14400]]
        signals = header.split(",")[1:]
        self.write("past.csv", [["date", *signals], *rows[:11520]])
        self.write("all.csv", [["date", *signals], *rows])
        columns = [[float(row[1 + j]) for row in rows] for j in range(7)]

        def mse():
            starts = f'date >= "{rows[11519][0]}" & date <= "{rows[-97][0]}"'
            self.succeed("predict", "run", "all.csv", "--where", starts, "--out", "p.csv", "--force", ranks=2)
            forecasts = self.read_csv("p.csv")
            self.assertEqual(len(forecasts), 2785)
            return statistics.fmean(
                statistics.fmean(
                    (float(row[f"prediction_{name}_{step}"]) - truth[origin + step]) ** 2
                    for origin, row in enumerate(forecasts, 11519)
                    for step in range(1, 97)
                )
                / statistics.pvariance(truth[:8640])
                for name, truth in zip(signals, columns, strict=True)
            )

        problem = ["past.csv", "--task", "forecast", "--formula", ". ~ .", "--horizon", 96, "--out", "run"]
        self.succeed("train", *problem, "--model", "last-value")
        self.assertAlmostEqual(mse(), 1.294, places=3)
        self.succeed("tune", *problem, "--force", ranks=2)
        self.assertLessEqual(mse(), 0.372)

    def test_anomalies_of_a_pump(self):
        counts = collections.Counter()
        for path in sorted((Path(DATA).resolve() / "skab").glob("*/[0-9]*.csv")):
            first_scored = path.read_text().splitlines()[401].split(";")[0]
            healthy = ["--formula", "~ .", "--where", f'datetime < "{first_scored}"', "--no-report"]
            self.succeed("train", path, *healthy, "--out", "run", "--force")
            found = self.ask("evaluate", "run", path, "--where", f'datetime >= "{first_scored}"')
            counts.update(
                {name: found[name] for name in found if name.endswith(("_positives", "_negatives"))}
            )
        self.assertEqual(counts.total(), 23801)
        hits, false = counts["true_positives"], counts["false_positives"]
        self.assertGreaterEqual(2 * hits / (2 * hits + false + counts["false_negatives"]), 0.78)
        self.assertLessEqual(false / (false + counts["true_negatives"]), 0.15)

    def test_engines_at_six_operating_points(self):
        folder = Path(DATA).resolve() / "cmapss"
        job = ["--config", REPOSITORY / "jobs" / "cmapss.ini", "--conditions", "V3,V4,V5", "--interval", 0]
        winner = ["--max-depth", 5, "--num-trees", 400, "--feature-subset-strategy", "onethird"]
        self.succeed("train", folder / "train_FD002.txt.gz", *job, *winner, "--out", "run", ranks=2)
        truth = ["--remaining", folder / "RUL_FD002.txt", "--per-group", "last"]
        last = self.ask("evaluate", "run", folder / "test_FD002.txt.gz", *truth)
        self.assertEqual(last["rows"], 259)
        self.assertLessEqual(last["rmse"], 11.0)
        self.assertNotIn("unseen_condition", last["flags"])

    def test_the_envelope_finds_the_faults_of_cwru(self):
        self.succeed("extract", Path(DATA).resolve() / "cwru", "--rate", 12000, "--out", "faults.csv")
        found = {
            row["file"]: float(row["drive_end_envelope_frequency"]) for row in self.read_csv("faults.csv")
        }
        self.assertAlmostEqual(found["inner_race"], 161.7, delta=0.1)
        self.assertAlmostEqual(found["outer_race"], 107.6, delta=0.1)

    def engines(self, name):
        lines = (Path(DATA) / "cmapss" / f"{name}_FD001.txt").read_text().splitlines()
        return [[float(cell) for cell in line.split()] for line in lines]

    def evaluate_engines(self, rows, *options):
        self.write("engines.csv", [SENSORS, *rows])
        lives = Path(DATA).resolve() / "cmapss" / "RUL_FD001.txt"
        return self.ask("evaluate", "run", "engines.csv", "--remaining", lives, *options)

    def test_engines_that_are_replaced_at_cycle_200(self):
        rows = self.engines("train")
        ends = {row[0]: row[1] for row in rows}
        cut = [[*row, int(ends[row[0]] <= 200)] for row in rows if row[1] <= 200]
        problem = [
            "--formula",
            "remaining(V2) ~ . + V2",
            "--group",
            "V1",
            "--order",
            "V2",
            "--event",
            "failed",
        ]
        data = self.write("cut.csv", [[*SENSORS, "failed"], *cut])
        self.succeed("tune", data, *problem, "--interval", 0.9, "--out", "run", ranks=2)
        scores = self.evaluate_engines(self.engines("test"))
        # Without the censored rows, the bias is -36 cycles and the coverage 49%.
        self.assertLess(
            abs(sum(tool["bias"] * tool["rows"] for tool in scores["by_tool"]) / scores["rows"]), 15
        )
        self.assertGreater(scores["coverage"], 0.8)

    def test_a_linear_model_of_engines_with_constant_sensors(self):
        formula = "pmin(remaining(V2), 125) ~ V2 + history(., 20)"
        fit = self.train(
            "cmapss/train_FD001.txt", formula, "--group", "V1", "--order", "V2", "--model", "linear"
        )
        self.assertLess(max(map(abs, fit["coefficients"].values())), 1e7)
        rows = self.engines("test")
        single = [array.array("f", row) for row in rows]
        self.assertAlmostEqual(
            self.evaluate_engines(single)["rmse"], self.evaluate_engines(rows)["rmse"], delta=0.01
        )

    def test_uniwear(self):
        formula = "tool_wear ~ timestamp + force_z + vibration_x + vibration_y"
        errors = self.tune("uniwear", "--group", "experiment_tag", "--folds", "groups", "--formula", formula)
        self.assertLess(errors["forest"], 1.1 * 0.049)
        self.assertLess(errors["gbt"], 1.1 * 0.048)

    def train(self, name, formula, *options):
        self.succeed(
            "train", Path(DATA).resolve() / name, "--formula", formula, *options, "--out", "run", "--force"
        )
        return self.ask("inspect", "run")

    def test_nists_certified_digits(self):
        formulas = {
            "Longley": "V1 ~ .",
            "NoInt1": "V1 ~ V2 - 1",
            "Norris": "V1 ~ V2",
            "Pontius": "V1 ~ V2 + I(V2^2)",
            "Wampler1": "V1 ~ poly(V2, 5, raw = TRUE)",
        }
        for name, formula in formulas.items():
            text = (Path(DATA) / "nist_strd" / f"{name}.dat").read_text()
            certified = re.findall(r"^ +B\d +(\S+) +(\S+)\s*$", text, re.MULTILINE)
            fit = self.train(f"nist_strd/{name}.dat", formula, "--skip", 60, "--model", "linear")
            found = zip(fit["coefficients"].values(), fit["std_errors"].values(), strict=True)
            for pair, expected in zip(found, certified, strict=True):
                for value, digits in zip(pair, map(float, expected), strict=True):
                    self.assertAlmostEqual(value, digits, delta=1e-11 * (abs(digits) or 1), msg=name)

    def test_sparks_elastic_net_example(self):
        penalty = ["--reg-param", 0.3, "--elastic-net-param", 0.8]
        fit = self.train(
            "spark_mllib/sample_linear_regression_data.txt", "label ~ .", "--model", "linear", *penalty
        )
        sparks = [
            0.159894,
            0,
            0.322924,
            -0.343856,
            1.9156,
            0.052884,
            0.765966,
            0,
            -0.151055,
            -0.215879,
            0.220254,
        ]
        for value, expected in zip(fit["coefficients"].values(), sparks, strict=True):
            self.assertAlmostEqual(value, expected, delta=1e-6 if expected else 0)

    def test_ai4i2020(self):
        lines = (Path(DATA) / "ai4i2020" / "ai4i2020.csv").read_text("utf-8-sig").splitlines()
        header, *rows = (line.split(",")[2:9] for line in lines)
        # The rows of each class go to the five folds in turn.
        seen = {"0": 0, "1": 0}
        for row in rows:
            seen[row[-1]] += 1
            row.append(seen[row[-1]] % 5)
        self.write("folds.csv", [[*header, "fold"], *rows])
        options = ["--fold-column", "fold", "--model", "gbt", "--max-depth", 6, "--num-trees", 100]
        self.succeed("tune", "folds.csv", "--formula", "`Machine failure` ~ .", *options, "--out", "run")
        # LightGBM 4.7 with its defaults, on these folds.
        self.assertAlmostEqual(
            self.read_json("run/results.json")["models"]["gbt"]["cv"]["pr_auc"], 0.8368, delta=0.02
        )


if __name__ == "__main__":
    if not DATA:
        print("WEARCAST_DATA is not set.")
        sys.exit(SKIPPED)
    unittest.main()
