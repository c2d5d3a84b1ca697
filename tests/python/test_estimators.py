"""Regressor and Classifier in scikit-learn."""

import pickle
import unittest
import warnings

import numpy as np
import pandas as pd
import polars as pl
from sklearn.base import clone
from sklearn.exceptions import SkipTestWarning
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator
from support import PackageTest, cuts

import wearcast
from wearcast import Classifier, Regressor

FRAME = cuts()
X = FRAME[["force", "noise", "material"]]
NUMBERS = FRAME[["force", "cut"]].to_numpy()


class Estimators(PackageTest):
    def test_the_checks_of_scikit_learn(self):
        warnings.simplefilter("ignore", SkipTestWarning)
        for estimator in Regressor(), Classifier(), Regressor("linear"), Classifier("forest", num_trees=10):
            results = check_estimator(estimator, on_fail=None)
            self.assertGreater(len(results), 35)
            failures = {own["check_name"]: own["exception"] for own in results if own["status"] == "failed"}
            with self.subTest(estimator):
                self.assertEqual(failures, {})

    def test_linear_models_with_weights(self):
        weights = 1.0 + FRAME.cut % 4
        ours, theirs = (
            own.fit(NUMBERS, FRAME.wear, sample_weight=weights)
            for own in (Regressor("linear"), LinearRegression())
        )
        np.testing.assert_allclose(ours.predict(NUMBERS), theirs.predict(NUMBERS))
        # The class to detect is the rarer one, which here sorts first.
        for labels in (
            np.where(FRAME.noise > 0.8, "bad", "good"),
            FRAME.material,
            FRAME.wet,
            FRAME.wet * 2.0 - 1,
        ):
            ours = Classifier("logistic").fit(NUMBERS, labels)
            theirs = LogisticRegression(C=1e12, tol=1e-12, solver="newton-cg").fit(NUMBERS, labels)
            np.testing.assert_array_equal(ours.classes_, theirs.classes_)
            np.testing.assert_allclose(ours.predict_proba(NUMBERS), theirs.predict_proba(NUMBERS), atol=1e-6)
            np.testing.assert_array_equal(ours.predict(NUMBERS), theirs.predict(NUMBERS))

    def test_threshold(self):
        labels = np.where(FRAME.wear > 100, "bad", "good")
        classifier = Classifier(threshold=0.1, num_trees=20).fit(X, labels)
        np.testing.assert_array_equal(classifier.predict(X) == "bad", classifier.predict_proba(X)[:, 0] > 0.1)

    def test_predictions_are_those_of_the_model(self):
        for options in (
            {"num_trees": 9},
            {"model": "linear"},
            {"model": "kernel"},
            {"model": "gru", "epochs": 1},
        ):
            regressor = Regressor(**options).fit(X, FRAME.wear)
            expected = regressor.model_.predict(X).prediction
            for own in regressor, pickle.loads(pickle.dumps(regressor)), clone(regressor).fit(X, FRAME.wear):
                np.testing.assert_array_equal(own.predict(X), expected)
            np.testing.assert_array_equal(regressor.predict(pl.from_pandas(X)), expected)

    def test_plain_numbers_skip_no_step(self):
        # The first column is constant, so that the features' positions differ from the columns'.
        numbers = FRAME[["noise", "cut", "force"]].copy()
        numbers.insert(0, "constant", 1.0)
        numbers.loc[::7, "force"] = -999
        numbers.loc[0, "cut"] = 400
        for options in (
            {"num_trees": 9, "missing": -999},
            {"num_trees": 9, "not_missing": -999},
            {"model": "linear", "scaler": "robust", "not_missing": -999},
            {"model": "linear", "pca": 2, "not_missing": -999},
            {"model": "kernel", "scaler": "normalizer", "not_missing": -999},
            {"model": "linear", "clip_margin": 0.1, "not_missing": -999},
            {"model": "blend", "not_missing": -999},
            {"model": "mlp", "epochs": 1, "not_missing": -999},
        ):
            regressor = Regressor(**options).fit(numbers[1:], FRAME.wear[1:])
            expected = regressor.model_.predict(numbers).prediction
            for rows in 600, 1, 70:
                for kind in numbers, pl.from_pandas(numbers):
                    np.testing.assert_array_equal(
                        regressor.predict(kind[:rows]), expected[:rows], str(options)
                    )
        with self.assertRaisesRegex(ValueError, "force"):
            regressor.predict(numbers.assign(force=np.inf))

    def test_habits_of_scikit_learn(self):
        x = np.arange(1.0, 50)[:, None]
        masked = np.ma.masked_greater(np.vstack([x, [[1e6]]]), 100)
        regressor = Regressor(model="linear").fit(masked, [*(2 * x[:, 0]), 50])
        np.testing.assert_allclose(regressor.predict([[-10]]), -20)
        for names in ["EU", "NA", "US"], ["False", "True"], [False, True]:
            labels = np.array(names)[np.arange(49) * len(names) // 49]
            np.testing.assert_array_equal(Classifier(model="tree").fit(x, labels).predict(x), labels)
        named = FRAME[["force", "cut"]].set_axis(["", "a\nb`"], axis=1)
        self.assertAlmostEqual(Regressor(num_trees=9).fit(named, FRAME.wear).feature_importances_.sum(), 1)

    def test_a_feature_that_resembles_the_label_stays(self):
        wear = np.cumsum(np.random.default_rng(0).uniform(size=300))
        x = pd.DataFrame({"y2": wear + np.sin(wear / 9), "noise": np.cos(wear)})
        self.assertGreater(Regressor(model="linear").fit(x, wear).score(x, wear), 0.99)
        self.assertEqual(
            wearcast.train(x.assign(y=wear), "y ~ .", model="linear").details["dot_took"], ["noise"]
        )

    def test_many_rows_on_several_ranks(self):
        regressor = Regressor(num_trees=9, ranks=3).fit(NUMBERS, FRAME.wear)
        np.testing.assert_array_equal(
            regressor.predict(np.tile(NUMBERS, (200, 1))), np.tile(regressor.predict(NUMBERS), 200)
        )
        self.assertEqual(regressor.feature_importances_.argmax(), 1)

    def test_names_that_the_program_gives_a_role(self):
        named = FRAME[["force", "cut", "noise"]].set_axis(["y", "tool", "Force [N]"], axis=1)
        expected = Regressor(num_trees=9).fit(named.to_numpy(), FRAME.wear)
        regressor = Regressor(num_trees=9).fit(named, FRAME.wear)
        np.testing.assert_array_equal(regressor.predict(named), expected.predict(named.to_numpy()))
        np.testing.assert_array_equal(regressor.feature_importances_, expected.feature_importances_)
        with self.assertRaisesRegex(ValueError, "same order"):
            regressor.predict(named.iloc[:, ::-1])

    def test_search_in_workers(self):
        pipeline = make_pipeline(StandardScaler(), wearcast.Regressor(num_trees=30))
        grid = {"regressor__max_depth": [0, 3]}
        searches = [
            GridSearchCV(pipeline, grid, cv=GroupKFold(3), n_jobs=jobs, error_score="raise")
            for jobs in (1, 2)
        ]
        for search in searches:
            search.fit(NUMBERS, FRAME.wear, groups=FRAME.cutter)
        self.assertEqual(searches[1].best_params_, {"regressor__max_depth": 3})
        self.assertEqual(searches[1].best_score_, searches[0].best_score_)


if __name__ == "__main__":
    unittest.main()
