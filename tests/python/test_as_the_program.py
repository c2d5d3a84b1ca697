"""The package gives what the program gives for the same data."""

import json
import pickle
import unittest

import numpy as np
import pandas as pd
from support import ROLES, PackageTest, cuts, flags_of

import wearcast

SMALL = {"num_trees": 5}
NETWORK = {"epochs": 2, "lookback": 4}
FITS = [
    ("wear ~ .", {"model": "linear", "interval": 0.9}),
    ("wear ~ . + history(force, 5)", {"model": "gbt", "max_depth": 3, **SMALL}),
    ("wear ~ poly(force, 2) * material", {"model": "glm", "family": "gamma", "link": "log"}),
    ("wear ~ .", {"model": "forest", "where": "cut > 9", **SMALL}),
    ("wear ~ .", {"model": "blend"}),
    ("wear ~ .", {"model": "gru", **NETWORK}),
    ("wear > 90 ~ .", {"model": "logistic", "threshold": 0.3}),
    ("material ~ .", {"model": "gbt", **SMALL}),
    ("remaining(cut) ~ force + noise", {"model": "aft", "remaining": 1}),
    ("force + wear ~ force + wear", {"model": "linear", "task": "forecast", "horizon": 2, "lookback": 4}),
    ("~ force + noise", {"task": "anomaly"}),
]


class SameResults(PackageTest):
    def test_models_and_predictions(self):
        frame = cuts(rows=150)
        data = self.csv_of(frame)
        for formula, own in FITS:
            with self.subTest(formula=formula, **own):
                options = ROLES | own
                self.succeed(
                    "train",
                    data,
                    "--formula",
                    formula,
                    *flags_of(options),
                    "--out",
                    "run",
                    "--force",
                    "--no-report",
                )
                expected = (self.folder / "run/model.json").read_bytes()
                for source, ranks in (frame, 1), (frame, 3), (self.folder / data, 2):
                    model = wearcast.train(source, formula, ranks=ranks, **options)
                    self.assertEqual(self.bytes_of(model), expected)
                self.assertEqual(self.bytes_of(pickle.loads(pickle.dumps(model))), expected)
                self.succeed("predict", "run", data, "--out", "predicted.csv", "--force")
                predicted = wearcast.load(self.folder / "run").predict(frame, ranks=2)
                self.assert_same_numbers(predicted, self.frame_in("predicted.csv"))

    def test_study_scores_and_explanation(self):
        frame = cuts()
        data = self.csv_of(frame)
        search = ["--model", "linear,gbt", "--grid", "gbt.max-depth=2,3", "--grid", "num-trees=5,20"]
        self.succeed(
            "tune",
            data,
            "--formula",
            "wear ~ .",
            *flags_of(ROLES),
            *search,
            "--save-predictions",
            "--out",
            "run",
        )
        grid = {"gbt.max_depth": [2, 3], "num_trees": np.array([5, 20])}
        study = wearcast.tune(frame, "wear ~ .", model=["linear", "gbt"], grid=grid, ranks=3, **ROLES)
        results = self.read_json("run/results.json")
        self.assertEqual(study.details, results)
        self.assertEqual(self.bytes_of(study.best), (self.folder / "run/model.json").read_bytes())
        self.assert_same_numbers(study.predictions, self.frame_in("run/predictions.csv"))
        self.assertEqual(study.results.model.iloc[[0, -1]].tolist(), [results["best"], "baseline"])
        self.assertEqual(study.results.cv_rmse[0], results["models"][results["best"]]["cv"]["rmse"])
        self.assertEqual((study.candidates.model == "gbt").sum(), 4)
        self.assertIn("&lt;svg", study._repr_html_())
        study.report.save(self.folder / "page")
        self.assertEqual(self.contents("page/figures"), self.contents("run/figures"))

        new = cuts(2, seed=1)
        scores = study.best.evaluate(new)
        self.assertEqual(dict(scores), self.ask("evaluate", "run", self.csv_of(new, "new.csv")))
        self.assertEqual(scores.by_tool.tool.tolist(), ["c0", "c1"])
        self.succeed("explain", "run", "new.csv", "--out", "explained.csv")
        self.assert_same_numbers(study.best.explain(new), self.frame_in("explained.csv"))
        self.assertEqual(study.best.details, self.ask("inspect", "run"))

    def test_advice_runs(self):
        frame = cuts()
        found = wearcast.explore(frame, "wear ~ .", **ROLES)
        self.succeed(
            "explore", self.csv_of(frame), "--formula", "wear ~ .", *flags_of(ROLES), "--out", "look"
        )
        self.assertEqual(found.details["columns"], self.read_json("look/results.json")["columns"])
        self.assertAlmostEqual(found.columns.loc["force", "sd"], frame.force.std())
        few = {"model": "linear", "report": False}
        advised = wearcast.tune(frame, **found.options | few)
        configured = wearcast.tune(frame, config=self.folder / "look/suggested.ini", **few)
        self.assertEqual(advised.details, configured.details)

    def test_extraction(self):
        draw = np.random.default_rng(0)
        cut = np.repeat(np.arange(30), 256)
        raw = pd.DataFrame({"cut": cut, "force": draw.normal(0, 1 + cut), "wear": cut * 2.0})
        options = {"by": "cut", "keep": "wear", "rate": 1000}
        self.succeed("extract", self.csv_of(raw, "raw.csv"), *flags_of(options), "--out", "features.csv")
        expected = self.frame_in("features.csv")
        from_file = wearcast.extract(self.folder / "raw.csv", **options)
        self.assert_same_numbers(from_file, expected)
        features = wearcast.extract(raw, **options)
        self.assert_same_numbers(features, expected[features.columns])
        model = wearcast.train(features, "wear ~ force_rms", model="linear")
        np.testing.assert_array_equal(
            model.predict(self.folder / "raw.csv").prediction, model.predict(features).prediction
        )
        scaled = features.assign(force_rms=1000 * features.force_rms)
        with self.assertRaisesRegex(wearcast.InputError, "force_rms"):
            wearcast.train(scaled, "wear ~ force_rms", model="linear").predict(self.folder / "raw.csv")

    def test_scorer_takes_the_lines_of_a_file(self):
        frame = cuts()[["cutter", "cut", "wear", "material"]]
        model = wearcast.train(frame, "wear ~ material", model="linear", **ROLES)
        with open(self.folder / self.csv_of(frame)) as lines:
            _, *messages = map(model.scorer(), lines)
        self.assertEqual([own["prediction"] for own in messages], model.predict(frame).prediction.tolist())

    def test_scorer(self):
        frame = cuts()
        model = wearcast.train(frame, "wear ~ . + roll_mean(force, 5)", model="gbt", **ROLES, **SMALL)
        model.save(self.folder / "model.json")
        live = cuts(2, seed=1).sort_values("cut", kind="stable")
        scorer = model.scorer(alert_above=80)
        messages = [scorer.score(record) for record in live.to_dict("records")]
        self.assertEqual([own["prediction"] for own in messages], model.predict(live).prediction.tolist())
        self.assertEqual(sorted(own["cutter"] for own in messages if "alerts" in own), ["c0", "c1"])

        for record, kind in (live.iloc[-1], "duplicate"), (live.iloc[9], "late"), ({"cut": 1}, "unreadable"):
            with self.assertRaises(wearcast.RejectedRecordError) as raised:
                scorer(record)
            self.assertEqual(raised.exception.kind, kind)

        primed = model.scorer(history=live[:100])
        later = [primed(record)["prediction"] for _, record in live[100:].iterrows()]
        self.assertEqual(later, [own["prediction"] for own in messages[100:]])
        self.assertEqual(model.scorer()(json.dumps(live.to_dict("records")[0])), messages[0])


if __name__ == "__main__":
    unittest.main()
