"""What the commands print and write."""

import itertools
import math
import random
import re
import shlex
import unittest
from xml.etree import ElementTree

from harness import MODELS, REPOSITORY, ProgramTest, fleet_rows

LINE = [["x", "y"], [1, 11], [2, 12], [3, 13], [4, 14]]


def rmse(rows):
    return math.sqrt(sum((float(row["label"]) - float(row["prediction"])) ** 2 for row in rows) / len(rows))


class Help(ProgramTest):
    def test_version_and_help_appear_once(self):
        self.assertRegex(self.succeed("--version", ranks=3).stdout, r"\Awearcast \d+\.\d+\.\d+\n\Z")
        self.assertEqual(self.succeed("--help", ranks=3).stdout.count("Commands:"), 1)

    def test_the_first_examples_run(self):
        examples = re.findall(
            r"^  (?:mpirun -n 4 )?wearcast (.*)$", self.succeed("--help").stdout, re.MULTILINE
        )
        smaller = {"simulate": ["--rows", 200], "tune": ["--num-trees", 3]}
        for words in map(shlex.split, examples):
            self.succeed(*words, *smaller.get(words[0], []))
        self.assertEqual(len(self.read_csv("life.csv")), 200)

    def test_the_manual_names_every_option(self):
        manual = "".join(page.read_text() for page in (REPOSITORY / "docs").glob("*.md"))
        commands = re.findall(r"^  (\w+)  +[A-Z]", self.succeed("--help").stdout, re.MULTILINE)
        self.assertIn("tune", commands)
        for command in commands:
            options = re.findall(r"^  (--[\w-]+)", self.succeed(command, "--help").stdout, re.MULTILINE)
            self.assertEqual([option for option in options if option not in manual], [], command)


class Training(ProgramTest):
    def train(self, rows, formula, model, *more):
        self.write("data.csv", rows)
        return self.succeed(
            "train", "data.csv", "--formula", formula, "--model", model, "--out", "run", *more
        )

    def test_metrics_of_a_constant_error(self):
        self.train(LINE, "y ~ x", "linear")
        self.write("truth.csv", [["x", "y"], [1, 1], [2, 2], [3, 3], [4, 4], [5, ""]])
        scores = self.ask("evaluate", "run/model.json", "truth.csv")
        expected = {"rmse": 10, "mse": 100, "mae": 10, "r2": -79, "explained_variance": 1, "unlabelled": 1}
        for name, value in expected.items():
            self.assertAlmostEqual(scores[name], value, places=9, msg=name)

    def test_coefficients_are_in_the_datas_units(self):
        rows = [
            [x, z, kind, 5 + 2 * x - z / 1000 + 3 * (kind == "b")]
            for x in range(4)
            for z in (0, 7e3)
            for kind in "ab"
        ]
        self.train([["x", "z", "kind", "y"], *rows], "y ~ .", "linear", "--scaler", "minmax")
        description = self.ask("inspect", "run")
        self.assertTrue(description["converged"])
        self.assertEqual(list(description["coefficients"]), ["(Intercept)", "x", "z", "kindb"])
        for found, expected in zip(description["coefficients"].values(), [5, 2, -0.001, 3], strict=True):
            self.assertAlmostEqual(found, expected, places=9)

    def test_terms_of_the_same_name_are_told_apart(self):
        rows = [[kind, x, 10 * (kind == "b") + 2 * x] for kind in "ab" for x in range(3)]
        self.train([["mat", "matb", "y"], *rows], "y ~ .", "linear")
        coefficients = self.ask("inspect", "run")["coefficients"]
        self.assertEqual((round(coefficients["matb"], 9), round(coefficients["matb'"], 9)), (10, 2))

    def test_a_duplicated_column_is_named_and_left_out(self):
        for model in ("linear", "aft"):
            self.train(fleet_rows(), "life ~ load + heat", model, "--force")
            alone = self.ask("inspect", "run")["coefficients"]
            self.assertIn(
                "twin", self.train(fleet_rows(), "life ~ load + twin + heat", model, "--force").stderr
            )
            description = self.ask("inspect", "run")
            self.assertEqual(description["left_out"], ["twin"])
            for term, value in alone.items():
                self.assertAlmostEqual(description["coefficients"][term] / value, 1, places=8)

    def test_a_countdown_to_zero_is_counted(self):
        told = self.train(fleet_rows(), "life ~ load", "aft", "--event", "failed").stderr
        self.assertIn("1,800 failed rows, 900 censored rows", told)
        self.assertIn("The label is 0 in 6 rows", told)
        self.assertIn("failed tools only", self.succeed("evaluate", "run", "data.csv").stdout)

    def test_an_unseen_category_is_scored_as_missing(self):
        self.write("new.csv", [["alloy", "load"], ["gold", 120], ["", 120], ["brass", 120]])
        for model in ("linear", "gbt"):
            self.train(fleet_rows(), "pmin(life, 300) ~ alloy + load", model, "--force")
            told = self.succeed("predict", "run", "new.csv", "--out", "scored.csv", ranks=2).stderr
            self.assertEqual(told.count('"alloy": 1 row with a category unseen'), 1)
            unseen, missing, known = (row["prediction"] for row in self.read_csv("scored.csv"))
            self.assertEqual(unseen, missing)
            self.assertNotEqual(unseen, known)

    def test_a_huge_label_leaves_the_other_rows_fitted(self):
        rows = [[x, x // 25 + 0.125] for x in range(200)] + [[200, 1e12]]
        self.train([["x", "y"], *rows], "y ~ x", "tree")
        self.succeed("predict", "run", "data.csv", "--out", "scored.csv")
        self.assertEqual(
            [float(row["prediction"]) for row in self.read_csv("scored.csv")], [y for _, y in rows]
        )

    def test_predictions_keep_the_rows_names_and_order(self):
        rows = fleet_rows()
        self.train(rows, "life ~ load", "tree", "--order", "time")
        self.succeed("predict", "run", "data.csv", "--out", "scored.csv", ranks=3)
        scored = self.read_csv("scored.csv")
        self.assertEqual(list(scored[0]), ["machine", "tool", "time", "prediction", "flags"])
        self.assertEqual(
            [[float(cell) for cell in list(row.values())[:3]] for row in scored],
            [row[:3] for row in rows[1:]],
        )

    def test_a_configuration_as_people_save_it(self):
        self.write("my#data.csv", LINE)
        text = '\ufeff; a study\r\nData = my#data.csv\r\nformula = "y ~ x"  # all\r\n\r\n'
        (self.folder / "study.ini").write_text(
            text + "model=tree\r\nmax_depth = 1\r\nfolds = 2\r\nmax-bins = 9\r\n", newline=""
        )
        done = self.succeed("train", "--config", "study.ini", "--max-bins", 5, "--out", "run")
        self.assertIn("no use for folds", done.stderr)
        parameters = self.ask("inspect", "run")["parameters"]
        self.assertEqual((parameters["max-depth"], parameters["max-bins"]), (1, 5))


class Tuning(ProgramTest):
    def test_the_shipped_studies(self):
        self.succeed("simulate", "--out", "fleet", "--rows", 4000, ranks=2)
        for job, hidden in [("fleet", {"beta", "usurage", "failed"}), ("thesis", {"usurage", "time"})]:
            config = REPOSITORY / "jobs" / f"{job}.ini"
            done = self.succeed("tune", "fleet", "--config", config, "--num-trees", 20, "--out", job, ranks=2)
            results = self.read_json(f"{job}/results.json")
            self.assertEqual(list(results["models"]), MODELS)
            scores = {name: model["cv"]["rmse"] for name, model in results["models"].items()}
            self.assertEqual(results["best"], min(scores, key=scores.get))
            self.assertLess(min(scores.values()), 0.8 * results["baseline"]["cv"]["rmse"])
            self.assertEqual(
                self.contents(job)["model.json"], self.contents(job)[f"models/{results['best']}.json"]
            )
            features = set(self.ask("inspect", f"{job}/models/gbt.json")["importances"])
            inputs = set(re.findall(r"\w+", " ".join(features)))
            self.assertEqual((len(features), inputs & hidden), (2 if job == "fleet" else 9, set()))
            self.assertRegex(done.stdout, r"\nbaseline +\d")

    def test_scores_follow_from_the_saved_predictions_and_the_refit_from_train(self):
        self.write("data.csv", fleet_rows(machines=4))
        problem = ["data.csv", "--formula", "pmin(life, 400) ~ load + heat", "--model", "gbt"]
        self.succeed(
            "tune", *problem, "--grid", "num-trees=5,20", "--save-predictions", "--out", "run", ranks=2
        )
        gbt = self.read_json("run/results.json")["models"]["gbt"]
        rows = self.read_csv("run/predictions.csv")
        self.assertAlmostEqual(
            rmse([row for row in rows if row["fold"] != "test"]), gbt["cv"]["rmse"], places=9
        )
        self.assertAlmostEqual(
            rmse([row for row in rows if row["fold"] == "test"]), gbt["test"]["rmse"], places=9
        )
        self.succeed("train", *problem, "--num-trees", gbt["parameters"]["num-trees"], "--out", "alone")
        self.assertEqual(self.contents("alone")["model.json"], self.contents("run")["model.json"])

    def test_a_fingerprint_per_tool_gives_no_skill(self):
        draw = random.Random(3)
        rows = [["machine", "tool", "fingerprint", "y"]]
        for machine in range(8):
            for tool in range(6):
                fingerprint, label = draw.random(), draw.gauss(0, 1)
                rows += [[machine, tool, fingerprint, label] for _ in range(20)]
        self.write("data.csv", rows)
        tune = [
            "tune",
            "data.csv",
            "--formula",
            "y ~ .",
            "--model",
            "tree",
            "--max-depth",
            20,
            "--force",
            "--out",
            "run",
        ]
        self.succeed(*tune, "--save-predictions", ranks=2)
        results = self.read_json("run/results.json")
        self.assertLess(results["models"]["tree"]["cv"]["r2"], 0)
        parts = [*results["validation"]["folds"], results["validation"]["test"]]
        listed = sorted((tool, part["name"]) for part in parts for tool in part["tools"])
        used = {
            (f"{row['machine']}/{row['tool']}", row["fold"]) for row in self.read_csv("run/predictions.csv")
        }
        self.assertEqual((len(listed), listed), (48, sorted(used)))

        self.assertIn("not for unseen tools", self.succeed(*tune, "--split-by", "rows").stderr)
        self.assertGreater(self.read_json("run/results.json")["models"]["tree"]["cv"]["r2"], 0.9)

    def test_other_spellings_of_a_tool_or_file_stay_in_one_fold(self):
        for name, ending in [("whole.csv", ""), ("pandas.csv", ".0")]:
            self.write(
                name, [["tool", "x", "y"], *([f"{tool}{ending}", tool, tool % 2] for tool in range(4))]
            )
        tune = ["--formula", "y ~ x", "--model", "tree", "--folds", "groups", "--force", "--out", "run"]
        self.assertIn("on 4 tools", self.succeed("tune", "whole.csv", "pandas.csv", *tune).stderr)
        self.succeed("tune", "whole.csv", "./whole.csv", "pandas.csv", "--split-by", "file", *tune)
        self.assertEqual(
            [fold["rows"] for fold in self.read_json("run/results.json")["validation"]["folds"]], [4, 8]
        )

    def test_the_command_line_narrows_a_configured_study(self):
        self.write("data.csv", [["x", "part", "y"], *([x, x % 2, x * x] for x in range(12))])
        lines = [
            "formula = y ~ .",
            "fold-column = part",
            "step-size = 0.2",
            "grid = max-depth=2,3",
            "grid = aft.tol=0,1",
        ]
        (self.folder / "study.ini").write_text("\n".join(lines))
        narrowed = ["data.csv", "--config", "study.ini", "--model", "tree", "--max-depth", 4]
        self.succeed("tune", *narrowed, "--out", "run")
        self.succeed("train", *narrowed, "--out", "alone")
        self.assertEqual(self.contents("alone")["model.json"], self.contents("run")["model.json"])

    def test_force_removes_the_earlier_runs_files_and_no_others(self):
        self.write("data.csv", LINE)
        problem = ["data.csv", "--formula", "y ~ x", "--model", "linear", "--out", "run", "--force"]
        self.succeed("tune", *problem, "--save-predictions")
        self.succeed("train", *problem)
        left = sorted(name for name in self.contents("run") if not name.startswith("figures"))
        self.assertEqual(left, ["model.json", "report.html", "results.json", "run.json"])
        self.succeed("predict", "run", "data.csv", "--out", "run/predictions.csv")
        self.succeed("train", *problem)
        self.assertIn("predictions.csv", self.contents("run"))

    def test_a_failed_family_is_listed_and_the_others_go_on(self):
        self.write("data.csv", [["x", "y"], *([x, x - 3] for x in range(20))])
        done = self.succeed("tune", "data.csv", "--formula", "y ~ x", "--model", "aft,linear", "--out", "run")
        results = self.read_json("run/results.json")
        self.assertEqual((results["best"], results["models"]["aft"]["status"]), ("linear", "failed"))
        self.assertIn("line 2", done.stderr)


class Scaling(ProgramTest):
    def test_bench_writes_the_same_measurements_four_ways(self):
        sizes = ["--rows", 8000, "--rows-per-rank", 4000, "--num-trees", 4, "--repeats", 1, "--control"]
        printed = self.succeed("bench", *sizes, ranks=3).stdout
        measurements = self.read_json("bench/scaling.json")["measurements"]
        expected = list(
            itertools.product(["strong", "weak"], ["boosting", "forest", "aft", "tune"], [1, 2, 3])
        )
        self.assertEqual([(one["scaling"], one["work"], one["ranks"]) for one in measurements], expected)
        for start in range(0, len(measurements), 3):
            series = measurements[start : start + 3]
            weak = series[0]["scaling"] == "weak"
            self.assertEqual(len({one["model_hash"] for one in series}), 3 if weak else 1)
            for one in series:
                parts = sum(one[f"{part}_seconds"] for part in ("computing", "communicating", "waiting"))
                self.assertAlmostEqual(parts, one["seconds"], places=5)
                self.assertEqual(one["bytes_sent"] > 0, one["ranks"] > 1)
                share = one["control_seconds"] / one["seconds"] if weak else None
                self.assertAlmostEqual(one["share_of_control"], share, delta=(share or 0) / 100 + 1e-6)
                efficiency = series[0]["seconds"] / one["seconds"] / (1 if weak else one["ranks"])
                self.assertAlmostEqual(one["efficiency"], efficiency, delta=efficiency / 100 + 1e-6)

        times = [float(row["seconds"]) for row in self.read_csv("bench/scaling.csv")]
        self.assertEqual(times, [one["seconds"] for one in measurements])
        self.assertEqual(len(printed.splitlines()), 1 + len(expected))
        plot = ElementTree.parse(self.folder / "bench/scaling.svg")
        self.assertEqual(len(plot.findall(".//{*}circle")), 2 * len(expected))
        self.refuse("bench", *sizes, mentions=["--force"])


if __name__ == "__main__":
    unittest.main()
