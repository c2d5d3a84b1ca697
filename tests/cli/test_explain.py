"""`explain`, and the inputs that alerts and reports name. test_references.py holds trees to LightGBM."""

import itertools
import math
import statistics
import unittest

from wearing import HEADER, PROBLEM, WearTest, wearing_tools

INPUTS = ["force", "sound", "noise", "alloy"]
UNFILTERED = ["--monotone-filter", "off", "--label-bounds", "none"]


def contributions(row):
    return {name[13:]: float(cell) for name, cell in row.items() if name.startswith("contribution_")}


class Explain(WearTest):
    def explained(self, *options, **more):
        return self.scored(*options, command="explain", **more)

    def test_contributions_add_up_to_the_prediction_on_the_scale_of_the_link(self):
        def logit(chance):
            return math.log(chance / (1 - chance))

        terms = "roll_mean(force, 5) + drift(force, 5) + sound * noise + alloy"
        for label, model, column, link in [
            ("wear", "linear", "prediction", float),
            ("wear", "linear --pca 2", "prediction", float),
            ("wear", "glm --family gamma --link log", "prediction", math.log),
            ("wear", "glm --family gamma --link log --pca 2", "prediction", math.log),
            ("wear", "aft", "prediction", math.log),
            ("wear", "forest --num-trees 5", "prediction", float),
            ("wear", "gbt --num-trees 5 --loss aft", "prediction", math.log),
            ("wear", "blend", "prediction", float),
            ("wear", "gru --epochs 1 --lookback 4", "prediction", float),
            ("wear > 60", "logistic --reg-param 0.1", "probability_TRUE", logit),
            ("wear > 60", "gbt --num-trees 5", "probability_TRUE", logit),
        ]:
            with self.subTest(label=label, model=model):
                problem = ["--formula", f"{label} ~ {terms}", *PROBLEM[2:]]
                self.fit(*model.split(), *UNFILTERED * (label == "wear"), problem=problem)
                some = ["--where", "cut > 55"]
                for predicted, row in zip(self.scored(*some), self.explained(*some), strict=True):
                    self.assertEqual(list(contributions(row)), INPUTS)
                    total = float(row["base"]) + sum(contributions(row).values())
                    self.assertAlmostEqual(float(row["prediction"]), total)
                    self.assertAlmostEqual(total, link(float(predicted[column])), places=4)

    def test_the_filter_and_an_offset_have_their_part(self):
        self.fit(
            "linear", "--pca", 1, problem=["--formula", "wear ~ force + sound + offset(noise)", *PROBLEM[2:]]
        )
        filtered, plain = self.scored(), self.scored("--monotone-filter", "off")
        for after, before, row in zip(filtered, plain, self.explained(), strict=True):
            self.assertAlmostEqual(float(row["prediction"]), float(after["prediction"]))
            change = float(after["prediction"]) - float(before["prediction"])
            self.assertAlmostEqual(contributions(row)["filter_and_bounds"], change)

    def test_those_of_a_linear_model_are_slopes_times_distances_from_the_mean(self):
        self.fit("linear")
        slope = self.ask("inspect", "run")["coefficients"]["force"]
        mean = statistics.fmean(row[2] for row in wearing_tools(1, 10))
        for given, row in zip(wearing_tools(2, 4), self.explained(), strict=True):
            self.assertAlmostEqual(contributions(row)["force"], slope * (given[2] - mean))
            self.assertNotIn("standard_error", row)

    def test_sampled_ones_are_within_their_error_of_the_exact_shapley_values(self):
        columns = [1, 2, 3, 4]
        names = [HEADER[j] for j in columns]
        problem = ["--formula", "wear ~ " + " + ".join(names), "--group", "tool"]
        self.fit("kernel", "--kernel-gamma", 4, *UNFILTERED, problem=problem)
        row = wearing_tools(2, 1)[50]
        means = [statistics.fmean(own[j] for own in wearing_tools(1, 10)) for j in columns]
        subsets = list(itertools.product((0, 1), repeat=4))
        mixed = [[row[j] if own[k] else means[k] for k, j in enumerate(columns)] for own in subsets]
        self.write("mixed.csv", [names, *mixed])
        value = dict(
            zip(subsets, (float(own["prediction"]) for own in self.scored(data="mixed.csv")), strict=True)
        )
        found = self.explained("--samples", 200, data="mixed.csv")[-1]
        self.assertLess(float(found["standard_error"]), 0.5)
        for k, name in enumerate(names):
            exact = sum(
                (value[(*own[:k], 1, *own[k + 1 :])] - value[own]) / (4 * math.comb(3, sum(own)))
                for own in subsets
                if not own[k]
            )
            self.assertAlmostEqual(
                contributions(found)[name], exact, delta=4 * float(found["standard_error"])
            )

    def test_a_wild_reading_in_training_gives_its_sensor_no_part(self):
        rows = wearing_tools(1, 10)
        rows[5][HEADER.index("sound")] = 1e7
        self.write("train.csv", [HEADER, *rows])
        for model in "blend", "kernel", "mlp":
            self.fit(model, *UNFILTERED)
            sound = [contributions(row)["sound"] for row in self.explained()]
            self.assertLess(abs(statistics.fmean(sound)), statistics.stdev(sound), model)

    def test_the_same_bytes_on_any_ranks(self):
        for model in ("gbt", "blend"):
            self.fit(model)
            self.assertEqual(self.explained(data="train.csv", ranks=3), self.explained(data="train.csv"))

    def test_an_alert_names_the_three_largest(self):
        self.fit("gbt", *UNFILTERED)
        records = self.streamed("--alert-above", 70)
        alerts = [
            (record["alerts"][0]["top_inputs"], contributions(row))
            for record, row in zip(records, self.explained(), strict=True)
            if "alerts" in record
        ]
        self.assertEqual(len(alerts), 4)
        for named, own in alerts:
            largest = sorted(own, key=lambda name: -abs(own[name]))[:3]
            self.assertEqual(named, [{"input": name, "contribution": own[name]} for name in largest])

    def test_a_report_gives_each_sensor_its_direction(self):
        problem = ["--formula", "wear ~ history(force) + history(sound)", *PROBLEM[2:]]
        for command, options in [
            ("train", [*problem, "--model", "forest"]),
            ("train", [*PROBLEM, "--model", "glm", "--family", "gamma", "--monotone", "auto"]),
            ("tune", [*PROBLEM, "--model", "mlp", "--lookback", 3, "--folds", 2]),
        ]:
            self.succeed(command, "train.csv", *options, "--out", "run", "--force", ranks=2)
            page = (self.folder / "run" / "report.html").read_text()
            self.assertRegex(page, r"A higher [^<]*force[^<]* raises the prediction")
            self.assertRegex(page, r"A higher [^<]*sound[^<]* lowers the prediction")

    def test_what_cannot_be_explained(self):
        self.fit("gbt")
        explain = ["explain", "run", "new.csv", "--out", "why.csv"]
        self.refuse(*explain, "--output", "lower", mentions=["--output", "prediction"])
        self.refuse("explain", "run", "new.csv", "--out", "train.csv", mentions=["--force"])


if __name__ == "__main__":
    unittest.main()
