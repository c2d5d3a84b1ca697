"""Results do not depend on the number of ranks, the groups of ranks or the instruction set."""

import shutil
import unittest

from harness import MODELS, ProgramTest, fleet_rows

COLUMNS = ["--formula", "life ~ . + time", "--order", "time", "--event", "failed"]


class SameBytes(ProgramTest):
    def write_fleet(self, rows):
        for machine in {row[0] for row in rows[1:]}:
            self.write(f"fleet/machine{machine}.csv", [rows[0]] + [row for row in rows if row[0] == machine])

    def settings(self):
        """Each SIMD target but the best runs on one of the rank counts, so both vary at little cost."""
        self.write("probe.csv", [["x", "y"], [1, 2]])
        self.succeed(
            "train", "probe.csv", "--formula", "y ~ x", "--model", "tree", "--out", "probe", "--force"
        )
        best, *others = self.read_json("probe/run.json")["simd"]["available"]
        return [(ranks, best) for ranks in (1, 2, 3, 7)] + [
            (2 + i % 2, name) for i, name in enumerate(others)
        ]

    def outputs(self, arguments, ranks, target):
        options = {"ranks": ranks, "environment": {"WEARCAST_SIMD": target}}
        printed = self.succeed(*arguments, "--out", "run", **options).stdout
        self.succeed("predict", "run/model.json", "fleet", "--out", "run/scored.csv", **options)
        record = self.read_json("run/run.json")
        self.assertEqual((record["ranks"], record["simd"]["used"]), (ranks, target))
        files = self.contents("run") | {"stdout": printed}
        del files["run.json"]
        shutil.rmtree(self.folder / "run")
        return files, record

    def assert_same(self, arguments, settings):
        expected, _ = self.outputs(arguments, *settings[0])
        self.assertLessEqual({"model.json", "results.json", "scored.csv"}, set(expected))
        for ranks, target in settings[1:]:
            files, _ = self.outputs(arguments, ranks, target)
            differing = [name for name in expected | files if files.get(name) != expected.get(name)]
            self.assertEqual(differing, [], f"{ranks} ranks, {target}")
        return expected

    def test_every_model(self):
        self.write_fleet(fleet_rows())
        settings = self.settings()
        extras = {
            "linear": ["--scaler", "standard"],
            "forest": ["--num-trees", 8],
            "gbt": ["--num-trees", 8, "--subsampling-rate", 0.7, "--scaler", "minmax"],
        }
        for model in MODELS:
            with self.subTest(model):
                self.assert_same(
                    ["train", "fleet", *COLUMNS, "--model", model, *extras.get(model, [])], settings
                )

    def test_tune(self):
        self.write_fleet(fleet_rows(machines=4))
        tune = ["tune", "fleet", *COLUMNS, "--grid", "num-trees=2,5", "--folds", 3, "--save-predictions"]
        settings = self.settings()
        expected = self.assert_same(tune, settings)
        self.assertLessEqual(
            {f"models/{model}.json" for model in MODELS} | {"predictions.csv"}, set(expected)
        )
        # The data takes 0.5 MB, so these budgets allow groups of two ranks, and no copy at all.
        for ranks, budget, groups in [(5, 0.3, 2), (3, 0.01, 1)]:
            files, record = self.outputs([*tune, "--memory-budget", budget], ranks, settings[0][1])
            self.assertEqual(record["rank_groups"], groups)
            self.assertTrue(files == expected, f"{groups} groups")

    def test_tuned_features_losses_and_classes(self):
        self.write_fleet(fleet_rows(machines=4, rows=150))
        best, other = self.settings()[0][1], self.settings()[-1][1]
        terms = "poly(heat, 2) * alloy + qcut(load, 4) + factor(level) + time"
        common = [
            "--weight",
            "tool",
            "--where",
            "time != 3",
            "--folds",
            2,
            "--num-trees",
            4,
            "--save-predictions",
        ]
        features = ["--grid", "scaler=robust,normalizer", "--grid", "pca=0,0.9", "--impute", "median"]
        for label, options in {
            "life": "--model linear,glm,gbt --family poisson --grid loss=huber,absolute "
            "--early-stopping-rounds 2",
            "cut(life, c(-1, 50, 120, Inf))": "--reg-param 0.01 --elastic-net-param 0.5 "
            "--class-weight balanced",
        }.items():
            with self.subTest(label):
                tune = [
                    "tune",
                    "fleet",
                    "--formula",
                    f"{label} ~ {terms}",
                    *common,
                    *features,
                    *options.split(),
                ]
                self.assert_same([*tune, "--memory-budget", 0.01], [(1, best), (2, other)])
                self.assert_same(tune, [(1, other), (3, best)])

    def test_history_censoring_and_intervals(self):
        header, *rows = fleet_rows(machines=4, rows=150)
        self.write_fleet([header, *sorted(rows, key=lambda row: -row[2])])
        best, other = self.settings()[0][1], self.settings()[-1][1]
        formula = "pmin(remaining(time), 60) ~ history(heat) + roll_sd(load, 20) + ewm(diff(load), 5)"
        tune = [
            "tune",
            "fleet",
            "--formula",
            formula,
            *COLUMNS[2:],
            "--model",
            "gbt,aft",
            "--num-trees",
            4,
            "--folds",
            2,
            "--interval",
            0.8,
        ]
        self.assert_same(tune, [(1, best), (2, other), (7, best)])
        self.assert_same(
            [*tune, "--split-by", "time", "--resample", 0.7, "--memory-budget", 0.01], [(1, best), (3, other)]
        )

    def test_three_rows_on_eight_ranks(self):
        self.write("fleet/few.csv", [["x", "y"], [1, 3], [2, 4], [4, 9]])
        best = self.settings()[0][1]
        self.assert_same(["tune", "fleet", "--formula", "y ~ x", "--num-trees", 3], [(1, best), (8, best)])

    def test_a_rank_with_only_censored_rows(self):
        rows = fleet_rows(tools=2, rows=256)
        for row in rows[1:]:
            row[9] = int(row[0] != 3)
        self.write_fleet(rows)
        best = self.settings()[0][1]
        tune = ["tune", "fleet", *COLUMNS, "--num-trees", 3, "--memory-budget", 0.01]
        self.assert_same(tune, [(1, best), (3, best)])

    def test_three_hundred_levels_some_on_one_rank(self):
        rows = [
            [f"part{i // 7 if i % 2 else i % 40}", i % 11, (i // 7) % 13 + i % 3 + 1] for i in range(2100)
        ]
        self.assertEqual(len({row[0] for row in rows}), 300)
        self.write("fleet/parts.csv", [["part", "x", "y"], *rows])
        best = self.settings()[0][1]
        for model in ["linear", "forest"]:
            size = ["--num-trees", 5] if model == "forest" else []
            self.assert_same(
                ["train", "fleet", "--formula", "y ~ .", "--model", model, *size], [(1, best), (7, best)]
            )


if __name__ == "__main__":
    unittest.main()
