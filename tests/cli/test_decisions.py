"""How sure a study's scores are, and when to change a tool."""

import random
import statistics
import unittest

from wearing import HEADER, PROBLEM, WearTest, wearing_tools

LINEAR = ["--model", "linear", "--test-fraction", 0, "--no-report"]
COSTS = ["--planned-cost", 1, "--failure-cost", 6]


class Uncertainty(WearTest):
    def test_repeats_draw_other_folds_and_average_them(self):
        once = self.tune(*LINEAR, "--reg-param", 0)["models"]["linear"]
        thrice = self.tune(*LINEAR, "--reg-param", 0, "--repeats", 3)["models"]["linear"]
        self.assertEqual(len(set(thrice["repeat_scores"])), 3)
        self.assertIn(once["cv"]["rmse"], thrice["repeat_scores"])
        self.assertAlmostEqual(thrice["cv"]["rmse"], statistics.fmean(thrice["repeat_scores"]))
        tune = ["tune", "train.csv", *PROBLEM, "--out", "other"]
        self.refuse(*tune, "--repeats", 2, "--folds", "groups", mentions=["every repeat would be the same"])

    def test_a_nested_score_is_that_of_studies_which_each_hold_one_tool_out(self):
        self.write("train.csv", [HEADER, *wearing_tools(1, 4)])
        search = ["--model", "linear,tree", "--folds", "groups", "--no-report"]
        nested = self.tune(*search, "--nested")["nested"]
        studies = [self.tune(*search, "--test-groups", f"t{tool}") for tool in range(4)]
        errors = [study["models"][study["best"]]["test"]["mse"] for study in studies]
        self.assertAlmostEqual(nested["cv"]["mse"], statistics.fmean(errors))

    def test_a_learning_curve_ends_at_the_studys_own_score(self):
        options = ["--model", "tree", "--test-fraction", 0, "--learning-curve", "--repeats", 1]
        results = self.tune(*options)
        curve = {point["tools"]: point["cv"]["rmse"] for point in results["learning_curve"]}
        self.assertEqual((min(curve), max(curve)), (1, 8))
        self.assertAlmostEqual(curve[8], results["models"]["tree"]["cv"]["rmse"])
        self.assertGreater(curve[1], curve[8])
        self.assertIn("figures/learning-curve.svg", self.contents("study"))
        self.assertEqual(self.tune(*options, ranks=3), results)

    def test_the_confidence_interval_holds_the_error_on_many_more_tools(self):
        self.fit("linear")
        self.write("many.csv", [HEADER, *wearing_tools(3, 2000, cuts=10)])
        truth = self.ask("evaluate", "run", "many.csv")["rmse"]
        ranges = []
        for seed in range(10, 50):
            self.write("few.csv", [HEADER, *wearing_tools(seed, 8, cuts=10)])
            ranges.append(self.ask("evaluate", "run", "few.csv")["confidence"])
        self.assertGreaterEqual(sum(own["lower"] < truth < own["upper"] for own in ranges), 34)
        # No wider than if each tool gave a single error, by the chi-squared distribution.
        self.assertLess(
            statistics.median(own["upper"] / own["lower"] for own in ranges), (17.53 / 2.18) ** 0.5
        )


def lives(seed, count):
    """A sensor shows the life that is left, with less noise near the end."""
    draw = random.Random(seed)
    rows = [["tool", "cut", "load"]]
    for tool in range(count):
        life = int(draw.weibullvariate(70, 4)) + 15
        rows += [
            [tool, cut, round((life - cut + 8) * draw.lognormvariate(0, 0.2), 2)] for cut in range(life + 1)
        ]
    return rows


class Replacement(WearTest):
    def study(self, label, *options):
        self.write("lives.csv", lives(1, 60))
        problem = ["--formula", f"{label} ~ load", "--order", "cut", "--group", "tool", "--test-fraction", 0]
        arguments = [*problem, "--model", "tree", "--max-depth", 6, *options]
        self.succeed("tune", "lives.csv", *arguments, "--out", "run", "--force")
        return self.read_json("run/results.json").get("replacement")

    def test_the_costs_follow_from_the_out_of_fold_predictions(self):
        plan = self.study("remaining(cut)", *COSTS, "--save-predictions")
        tools = {}
        for row in self.read_csv("run/predictions.csv"):
            tools.setdefault(row["tool"], []).append(float(row["prediction"]))

        def cost_rate(threshold):
            cost = time = 0
            for *before, _ in tools.values():
                alert = next((cut for cut, value in enumerate(before) if value < threshold), None)
                cost += 6 if alert is None else 1
                time += len(before) if alert is None else alert
            return cost / time

        for threshold, rate in zip(plan["thresholds"], plan["cost_rates"], strict=True):
            self.assertAlmostEqual(rate, cost_rate(threshold), delta=1e-3 * rate)
        self.assertEqual(cost_rate(plan["threshold"]), min(map(cost_rate, plan["thresholds"])))
        rates = {name: policy["cost_rate"] for name, policy in plan["policies"].items()}
        mean_life = statistics.fmean(len(own) - 1 for own in tools.values())
        self.assertAlmostEqual(rates["run_to_failure"], 6 / mean_life)
        self.assertAlmostEqual(rates["perfect_foresight"], 1 / mean_life)
        self.assertEqual(
            sorted(rates, key=rates.get), ["perfect_foresight", "alert", "fixed_age", "run_to_failure"]
        )
        self.assertIn("figures/costs.svg", self.contents("run"))

        self.write("new.csv", lives(2, 10))
        thresholds = [alert["threshold"] for record in self.streamed() for alert in record.get("alerts", [])]
        self.assertEqual(thresholds, [plan["threshold"]] * 10)

    def test_a_threshold_from_few_tools_is_in_time_for_most_new_ones(self):
        # The latest threshold that is in time for 4 tools would be too late for one new tool in 5.
        self.write("new.csv", [HEADER, *wearing_tools(99, 100)])
        new = self.read_csv("new.csv")
        late = 0
        for seed in range(10):
            self.write("train.csv", [HEADER, *wearing_tools(seed, 4)])
            self.fit("linear", *COSTS, "--wear-limit", 60)
            threshold = self.ask("inspect", "run")["replacement"]["threshold"]
            self.succeed("predict", "run", "new.csv", "--out", "p.csv", "--force")
            rows = list(zip(new, self.read_csv("p.csv"), strict=True))
            worn = {row["tool"] for row in new if float(row["wear"]) >= 60}
            in_time = {
                row["tool"]
                for row, own in rows
                if float(row["wear"]) < 60 and float(own["prediction"]) > threshold
            }
            late += len(worn - in_time) / len(worn) / 10
        self.assertLess(late, 0.1)

    def test_a_column_of_lives_gives_the_same_plan(self):
        header, *rows = lives(1, 20)
        ends = {row[0]: row[1] for row in rows}
        self.write("train.csv", [[*header, "rul"], *([*row, ends[row[0]] - row[1]] for row in rows)])
        plans = []
        for label in ("rul", "remaining(cut)"):
            self.fit(
                "tree", *COSTS, "--where", "cut > 12", problem=["--formula", f"{label} ~ load", *PROBLEM[2:]]
            )
            plans.append(self.ask("inspect", "run")["replacement"])
        self.assertEqual(plans[0], plans[1])
        self.assertEqual(plans[0]["alerts"], "below")

    def test_classes_and_wear_alert_above_their_threshold(self):
        self.assertEqual(self.study("remaining(cut) < 10", *COSTS, "--no-report")["alerts"], "above")
        self.assertEqual(self.study("remaining(cut) > 10", *COSTS, "--no-report")["alerts"], "below")
        self.write("train.csv", [HEADER, *wearing_tools(1, 30)])
        self.fit("linear", *COSTS, "--wear-limit", 90)
        plan = self.ask("inspect", "run")["replacement"]
        self.assertEqual(plan["alerts"], "above")
        self.assertTrue(70 < plan["threshold"] < 90, plan["threshold"])
        self.fit("linear", *COSTS, "--wear-limit", 90, ranks=3)
        self.assertEqual(self.ask("inspect", "run")["replacement"], plan)

    def test_mistakes(self):
        train = ["train", "train.csv", *PROBLEM, "--model", "linear", "--out", "run"]
        self.refuse(*train, "--failure-cost", 5, mentions=["--planned-cost"])
        self.refuse(*train, *COSTS, mentions=["--wear-limit"])
        self.refuse(*train, *COSTS, "--wear-limit", 900, mentions=["at least 3 tools that failed"])
        self.write(
            "train.csv", [HEADER, *([i // 120, i, *row[2:]] for i, row in enumerate(wearing_tools(1, 10)))]
        )
        self.refuse(*train, *COSTS, "--wear-limit", 90, mentions=["the tool was changed"])


if __name__ == "__main__":
    unittest.main()
