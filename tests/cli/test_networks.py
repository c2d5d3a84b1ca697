"""The four networks as ordinary models, on tools whose wear takes a window of rows to tell."""

import itertools
import json
import math
import random
import statistics
import unittest
from pathlib import Path

from interrupting import InterruptedTest
from live import COLUMNS, LiveTest, as_json, tool_rows

NETWORKS = ["mlp", "lstm", "gru", "tcn"]
FORMULA = "life ~ load + heat + alloy + roll_mean(drift(load, 8), 4)"
SMALL = ["--lookback", 7, "--hidden-size", 10, "--epochs", 3]


def echoes(seed, tools=10, length=150):
    """y is x three rows earlier plus noise with a deviation of 0.1, so no single row tells anything of it."""
    draw = random.Random(seed)
    rows = []
    for tool in range(tools):
        x = [draw.gauss(0, 1) for _ in range(length)]
        rows += [[tool, t, x[t], x[max(0, t - 3)] + draw.gauss(0, 0.1)] for t in range(length)]
    draw.shuffle(rows)
    return [["tool", "t", "x", "y"], *rows]


class Networks(LiveTest):
    def fit(self, data, formula, model, *options, command="train", **launch):
        arguments = [command, data, "--formula", formula, "--model", model, *options]
        return self.succeed(*arguments, "--out", "run", "--force", **launch)

    def test_each_learns_from_earlier_rows_with_its_defaults(self):
        self.write("train.csv", echoes(1))
        self.write("new.csv", echoes(2, tools=3))
        for model in NETWORKS:
            with self.subTest(model):
                self.fit("train.csv", "y ~ x", model, "--order", "t", "--lookback", 6, "--no-report")
                self.assertLess(self.ask("evaluate", "run", "new.csv")["rmse"], 0.125)

    def test_the_same_bytes_on_any_ranks_and_instruction_set(self):
        self.write("train.csv", [COLUMNS, *tool_rows(1)])
        self.fit("train.csv", "life ~ load", "tree")
        targets = self.read_json("run/run.json")["simd"]["available"][::-1]
        for model, ranks, target in zip(NETWORKS, [2, 3, 7, 3], itertools.cycle(targets)):
            with self.subTest(model):
                options = ["--order", "time", *SMALL, "--seeds", 2, "--batch-size", 100, "--weight", "feed"]
                self.fit(
                    "train.csv",
                    FORMULA,
                    model,
                    *options,
                    "--interval",
                    0.8,
                    environment={"WEARCAST_SIMD": target},
                )
                alone = self.contents("run")
                self.succeed("predict", "run", "train.csv", "--out", "alone.csv")
                self.fit("train.csv", FORMULA, model, *options, "--interval", 0.8, ranks=ranks)
                for name in ("model.json", "results.json", "figures/epochs-" + model + ".svg"):
                    self.assertEqual(self.contents("run")[name], alone[name], name)
                self.succeed("predict", "run", "train.csv", "--out", "shared.csv", ranks=ranks)
                self.assertEqual(self.read_csv("shared.csv"), self.read_csv("alone.csv"))

    def test_a_window_sees_neither_other_tools_nor_the_future_nor_past_its_lookback(self):
        self.train("life ~ load + heat", "gru", *SMALL)
        rows = tool_rows(2)

        def is_seen(row):
            return row[:2] == [2, 2] and 44 <= row[2] <= 50

        def prediction(table):
            (found,) = (
                one for one in self.batch(table) if (one["machine"], one["tool"], one["time"]) == (2, 2, 50)
            )
            return found["prediction"]

        def changed(is_changed):
            return [[*row[:3], row[3] + 3 * is_changed(row), *row[4:]] for row in rows]

        self.assertEqual(prediction(changed(lambda row: not is_seen(row))), prediction(rows))
        self.assertNotEqual(prediction(changed(lambda row: row[:3] == [2, 2, 44])), prediction(rows))

    def test_stream_gives_the_bits_of_predict(self):
        rows = tool_rows(2)
        uneven = [row for row in rows if row[2] % 7 not in (2, 3, 4)]
        for model, table, more in [
            ("mlp", rows, []),
            ("lstm", rows, ["--interval", 0.9]),
            ("gru", uneven, ["--resample", 2]),
            ("tcn", uneven, ["--resample", 0.5, "--segment", 3]),
        ]:
            with self.subTest(model):
                self.train(FORMULA, model, *SMALL, *more)
                expected = [
                    {name: row[name] for name in row if name != "partial_history"}
                    for row in self.batch(table)
                ]
                self.assert_as_batch(self.pipe(map(as_json, table))[0], expected)
                self.write("earlier.csv", [COLUMNS, *table[:300]])
                self.assert_as_batch(
                    self.pipe(map(as_json, table[300:]), "--history", "earlier.csv")[0], expected[300:]
                )

    def test_a_tool_that_is_first_seen_in_mid_life_is_flagged_until_its_window_is_whole(self):
        self.train("life ~ load", "lstm", *SMALL)
        rows = [row for row in tool_rows(2, machines=1, tools=2) if row[1] == 1 or row[2] >= 40]
        for found in (self.batch(rows), self.pipe(map(as_json, rows))[0]):
            flagged = [(row["tool"], row["time"]) for row in found if "short_window" in row["flags"]]
            self.assertEqual(flagged, [(2, time) for time in range(40, 46)])

    def test_classes_reach_the_log_loss_of_their_true_probabilities(self):
        draw = random.Random(3)
        for classes in (2, 3):
            rows, losses = [], []
            for _ in range(6000):
                a, b = draw.gauss(0, 1), draw.gauss(0, 1)
                odds = [1, math.exp(2 * a * b), math.exp(2 * a)][:classes]
                (label,) = draw.choices(range(classes), odds)
                rows.append([a, b, f"class {label}"])
                losses.append(-math.log(odds[label] / sum(odds)))
            self.write("train.csv", [["a", "b", "y"], *rows[:4000]])
            self.write("new.csv", [["a", "b", "y"], *rows[4000:]])
            self.fit("train.csv", "y ~ a + b", "mlp")
            self.assertLess(
                self.ask("evaluate", "run", "new.csv")["log_loss"], statistics.mean(losses[4000:]) + 0.02
            )

    def test_censored_lives_give_the_true_medians_and_scale(self):
        draw = random.Random(4)
        rows = []
        for _ in range(5000):
            x = draw.uniform(-1, 1)
            life, watched = draw.weibullvariate(100 * math.exp(x * x), 4), draw.uniform(50, 300)
            rows.append([x, min(life, watched), int(life <= watched)])
        self.write("lives.csv", [["x", "life", "failed"], *rows])
        self.fit("lives.csv", "life ~ x", "mlp", "--event", "failed")
        self.assertAlmostEqual(self.ask("inspect", "run")["scale"], 1 / 4, delta=0.02)
        self.write("new.csv", [["x"], [-0.8], [0], [0.5]])
        self.succeed("predict", "run", "new.csv", "--quantiles", 0.1, "--out", "p.csv")
        for x, row in zip((-0.8, 0, 0.5), self.read_csv("p.csv"), strict=True):
            for name, share in (("prediction", 0.5), ("quantile_0.1", 0.1)):
                expected = 100 * math.exp(x * x) * (-math.log(1 - share)) ** 0.25
                self.assertAlmostEqual(float(row[name]) / expected, 1, delta=0.06)

    def test_weights_give_the_weighted_mean(self):
        self.write("rows.csv", [["x", "y", "w"], *([i % 5, i % 2, 1 + 2 * (i % 2)] for i in range(1000))])
        self.fit(
            "rows.csv", "y ~ x", "mlp", "--weight", "w", "--task", "regression", "--early-stopping-rounds", 0
        )
        self.succeed("predict", "run", "rows.csv", "--out", "p.csv")
        for row in self.read_csv("p.csv")[:5]:
            self.assertAlmostEqual(float(row["prediction"]), 0.75, delta=0.02)

    def test_a_few_heavy_rows_keep_their_weight(self):
        draw = random.Random(5)
        rare = set(draw.sample(range(8000), 8))
        self.write("rows.csv", [["x", "y"], *([0.5, int(i in rare)] for i in range(8000))])
        options = ["--class-weight", "balanced", "--early-stopping-rounds", 0, "--hidden-size", 16]
        self.fit("rows.csv", "y ~ x", "mlp", *options, "--no-report")
        self.succeed("predict", "run", "rows.csv", "--out", "p.csv")
        self.assertAlmostEqual(float(self.read_csv("p.csv")[0]["probability_1"]), 0.5, delta=0.03)

    def test_one_wild_reading_or_label_does_not_hide_the_others(self):
        draw = random.Random(6)
        rows = [[x := draw.gauss(0, 1), 2 * x + draw.gauss(0, 0.1)] for _ in range(900)]
        self.write("new.csv", [["x", "y"], *rows[600:]])
        for wild, loss in [([1234567, 0], "squared"), ([0, -1e9], "absolute")]:
            with self.subTest(loss):
                self.write("train.csv", [["x", "y"], wild, *rows[:600]])
                self.fit("train.csv", "y ~ x", "mlp", "--loss", loss, "--no-report", ranks=3)
                self.assertLess(self.ask("evaluate", "run", "new.csv")["rmse"], 0.2)

    def test_early_stopping_leaves_every_class_and_a_failure_in_training(self):
        quick = ["--epochs", 2, "--no-report"]
        one_rare = [[i // 20, i, "rare" if i < 3 else "ab"[i % 2]] for i in range(100)]
        one_each = [[i // 50, i, "ab"[i // 50]] for i in range(100)]
        for rows, held_out_tools in [(one_rare, 1), (one_each, 0)]:
            self.write("rows.csv", [["tool", "x", "y"], *rows])
            self.fit("rows.csv", "y ~ x", "mlp", *quick, ranks=2)
            held_out = self.ask("inspect", "run")["early_stopping"]["held_out"]
            self.assertEqual((len(held_out), "0" in held_out), (held_out_tools, False))
        for failing in (0, 1):
            rows = [[i // 50, i, 10 + i, int(i // 50 == failing)] for i in range(100)]
            self.write("rows.csv", [["tool", "x", "y", "failed"], *rows])
            self.fit("rows.csv", "y ~ x", "mlp", "--event", "failed", "--censored", "correct", *quick)
            self.assertEqual(self.ask("inspect", "run")["early_stopping"]["held_out"], [str(1 - failing)])
        self.write("rows.csv", [["x", "y", "failed"], *([i, 10 + i, int(i >= 90)] for i in range(100))])
        self.fit("rows.csv", "y ~ x", "mlp", "--event", "failed", "--censored", "correct", *quick)
        # 14 of the 90 censored rows are held out, and 2 of the 10 failures.
        self.assertEqual(self.read_json("run/model.json")["training_rows"], 84)

    def test_a_stored_network_scores_as_worked_out_from_its_file(self):
        # It stands for those that users have saved; never change it.
        path = Path(__file__).parent / "reference" / "network-v2.json"
        model = json.loads(path.read_text())
        values = [0.5, -1, 2, 0.25]
        self.write("new.csv", [["tool", "t", "x"], *([1, t, x] for t, x in enumerate(values))])
        self.succeed("predict", path, "new.csv", "--out", "p.csv")

        def affine(weights, inputs, width):
            """Takes a row of weights for each input, and then the biases."""
            rows = [[x * next(weights) for _ in range(width)] for x in [*inputs, 1]]
            return [sum(column) for column in zip(*rows, strict=True)]

        scaled = [(x - model["input_offsets"][0]) * model["input_factors"][0] for x in values]
        for t, row in enumerate(self.read_csv("p.csv")):
            outputs = []
            for network in model["networks"]:
                weights = iter(network["weights"])
                hidden = affine(weights, [scaled[max(0, t - 1)], scaled[t]], 3)
                outputs += affine(weights, [max(0, unit) for unit in hidden], 1)
            expected = model["label_offset"] + model["label_scale"] * statistics.mean(outputs)
            self.assertAlmostEqual(float(row["prediction"]), expected, places=5)

    def test_several_seeds_give_the_mean_of_their_networks(self):
        rows = tool_rows(2, machines=1)

        def predictions(*options):
            self.train(
                FORMULA, "gru", *SMALL, "--early-stopping-rounds", 0, "--label-bounds", "none", *options
            )
            return [row["prediction"] for row in self.batch(rows)]

        for both, first, second in zip(
            predictions("--seeds", 2, "--seed", 5),
            predictions("--seed", 5),
            predictions("--seed", 6),
            strict=True,
        ):
            self.assertNotEqual(first, second)
            self.assertAlmostEqual(both, (first + second) / 2, places=9)

    def test_tune_beside_trees_and_with_a_fit_that_diverges(self):
        self.write("train.csv", echoes(1, tools=4))
        options = [
            "--order",
            "t",
            "--lookback",
            5,
            "--epochs",
            20,
            "--grid",
            "mlp.step-size=0.01,1",
            "--layers",
            4,
        ]
        told = self.fit(
            "train.csv", "y ~ x", "mlp,tree", *options, "--save-predictions", command="tune", ranks=3
        )
        results = self.read_json("run/results.json")
        self.assertEqual([one["status"] for one in results["models"]["mlp"]["candidates"]], ["ok", "failed"])
        self.assertIn("diverged", told.stderr)
        self.assertEqual(results["best"], "mlp")
        errors = [
            (float(row["prediction"]) - float(row["label"])) ** 2
            for row in self.read_csv("run/predictions.csv")
        ]
        self.assertAlmostEqual(statistics.mean(errors), results["models"]["mlp"]["cv"]["mse"])
        # The tree does not need the tools that the network does.
        self.write("one.csv", [["x"], [0.5]])
        self.succeed("predict", "run/models/tree.json", "one.csv", "--out", "p.csv")
        self.refuse("predict", "run", "one.csv", "--out", "q.csv", mentions=["tool"])
        self.assertGreater(
            self.ask("tune", "train.csv", "--formula", "y ~ x", "--model", "lstm", "--dry-run")[
                "memory_per_rank_mb"
            ],
            0,
        )

    def test_mistakes(self):
        self.write("flat.csv", [["x", "y"], *([i, i % 7] for i in range(50))])
        train = ["train", "flat.csv", "--out", "run", "--formula"]
        self.refuse(*train, "y ~ x", "--model", "lstm", mentions=["--lookback", "--group none"])
        self.refuse(*train, "y ~ x + offset(x)", "--model", "mlp", mentions=["offset"])
        self.refuse(*train, "y ~ x", "--model", "mlp", "--epochs", 2.5, mentions=["--epochs", "whole number"])
        self.refuse(
            *train, "y ~ x", "--model", "mlp", "--hidden-size", 4096, "--layers", 9, mentions=["limit"]
        )

    def test_bench(self):
        sizes = ["--rows", 32000, "--scaling", "strong", "--num-trees", 5, "--repeats", 1]
        self.succeed("bench", "--work", ",".join(NETWORKS), *sizes, ranks=2)
        measurements = self.read_json("bench/scaling.json")["measurements"]
        self.assertEqual([one["same_model"] for one in measurements], [True] * 8)


class Resuming(InterruptedTest):
    def test_a_network_that_is_stopped_again_and_again_has_the_bytes_of_an_unbroken_fit(self):
        network = ["--model", "gru", "--lookback", 5, "--hidden-size", 8, "--epochs", 3, "--batch-size", 32]
        command = ["train", "fleet.csv", "--formula", "life ~ load + heat", *network, "--seeds", 2]
        stops = 0
        while (done := self.launch(*command, "--time-limit", 0, "--out", "run")).returncode != 0:
            self.assertEqual(done.returncode, 75, done.stderr)
            stops += 1
            self.assertLess(stops, 50)
        self.assertGreater(stops, 3)
        self.assert_results("run", self.unbroken(command))

    def test_a_fit_and_a_study_go_on_with_other_ranks(self):
        network = ["--model", "tcn", "--lookback", 3, "--hidden-size", 4, "--epochs", 3, "--batch-size", 64]
        for name, more in [("train", []), ("tune", ["--folds", 2])]:
            command = [name, "fleet.csv", "--formula", "life ~ load + heat", *network, *more]
            for ranks in (3, 1):
                done = self.launch(*command, "--time-limit", 0, "--out", name, ranks=ranks)
                self.assertEqual(done.returncode, 75, done.stderr)
            self.succeed(*command, "--out", name, ranks=2)
            self.assert_results(name, self.unbroken(command))

    def test_a_checkpoint_holds_only_the_latest_state(self):
        network = [
            "--model",
            "mlp",
            "--epochs",
            100000,
            "--early-stopping-rounds",
            0,
            "--checkpoint-interval",
            0.01,
        ]
        done = self.launch(
            "train", "fleet.csv", "--formula", "life ~ load", *network, "--time-limit", 2, "--out", "run"
        )
        self.assertEqual(done.returncode, 75, done.stderr)
        self.assertEqual(len(self.saved_work()), 1)


if __name__ == "__main__":
    unittest.main()
