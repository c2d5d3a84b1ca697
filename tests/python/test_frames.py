"""Types and indexes of pandas, Polars and NumPy."""

import datetime
import decimal
import unittest

import numpy as np
import onnxruntime
import pandas as pd
import polars as pl
from support import ROLES, PackageTest, cuts, flags_of

import wearcast


def fit(data, formula="wear ~ .", **options):
    return wearcast.train(data, formula, **{"model": "gbt", "num_trees": 5, **ROLES, **options})


class Types(PackageTest):
    def test_each_type_gives_the_plain_model(self):
        plain = cuts()
        plain["teeth"] = np.where(plain.noise.isna(), np.nan, plain.force // 20)
        plain["wet"] = plain.wet.astype(object).where(plain.cut % 7 > 0, None)
        plain.loc[plain.cut % 11 == 0, "material"] = None
        unused_first = pd.CategoricalDtype(["unused", "steel", "cast iron", "brass"], ordered=True)
        polars = pl.from_pandas(plain).with_columns(pl.col("teeth").cast(pl.Int16))
        variants = {
            "categories": plain.astype({"material": unused_first, "cutter": "category"}),
            "nullable": plain.convert_dtypes(),
            "arrow": plain.convert_dtypes(dtype_backend="pyarrow"),
            "objects": plain.astype(object),
            "decimals": plain.assign(teeth=[None if x != x else decimal.Decimal(x) for x in plain.teeth]),
            "narrow": plain.astype({"cut": np.uint8, "teeth": np.float16, "force": ">f8"}),
            "sparse": plain.astype({"teeth": "Sparse[float]"}),
            "strided": plain.loc[plain.index.repeat(2)][::2],
            "dict": {name: column.to_numpy() for name, column in plain.items()},
            "records": plain.to_records(index=False),
            "polars": polars,
            "polars categories": polars.with_columns(pl.col("material", "cutter").cast(pl.Categorical)),
            "polars lazy": polars.lazy(),
        }
        expected = fit(plain)
        predictions = expected.predict(plain).prediction
        for name, data in variants.items():
            with self.subTest(name):
                self.assertEqual(self.bytes_of(fit(data, ranks=2)), self.bytes_of(expected))
                np.testing.assert_array_equal(expected.predict(data)["prediction"], predictions)

    def test_numbers_as_categories(self):
        frame = cuts().assign(grade=lambda own: own.cut % 3)
        model = fit(frame.astype({"grade": "category"}), "wear ~ grade", model="linear", num_trees=None)
        self.assertEqual(sorted(model.details["coefficients"]), ["(Intercept)", "grade1", "grade2"])
        means = frame.groupby("grade").wear.transform("mean")
        for dtype in int, float, str, "category":
            np.testing.assert_allclose(model.predict(frame.astype({"grade": dtype})).prediction, means)

    def test_a_whole_number_is_one_category_in_any_spelling(self):
        frame = cuts().assign(grade=lambda own: own.cut % 3)
        model = fit(frame.astype({"grade": "category"}), "wear ~ grade", model="linear", num_trees=None)
        expected = model.predict(frame).prediction
        floats = frame.astype({"grade": float})
        np.testing.assert_array_equal(model.predict(self.folder / self.csv_of(floats)).prediction, expected)
        scorer = model.scorer()
        np.testing.assert_array_equal([scorer(row)["prediction"] for row in floats.itertuples()], expected)
        model.to_onnx(self.folder / "model.onnx")
        session = onnxruntime.InferenceSession(self.folder / "model.onnx")
        inputs = {"grade": floats[["grade"]].astype(str).to_numpy(object)}
        np.testing.assert_allclose(session.run(None, inputs)[0][:, 0], expected)

    def test_numbers_with_a_stray_word(self):
        frame = cuts()
        frame.loc[7, "force"] = np.nan
        expected = fit(frame).predict(frame).prediction
        objects = frame.assign(force=frame.force.astype(object).fillna("ERR"))
        strings = objects.astype({"force": str})
        for data in objects, strings, pl.from_pandas(strings):
            np.testing.assert_array_equal(fit(data, missing="ERR").predict(frame).prediction, expected)
            with self.assertRaisesRegex(wearcast.InputError, '"ERR" is not a number'):
                fit(data)

    def test_several_marks_for_one_column(self):
        frame = cuts().assign(feed=lambda own: own.cut % 2 * 2 - 1)
        frame.loc[[3, 4], "force"] = -999, -1
        clean = frame.assign(force=frame.force.mask(frame.index.isin([3, 4])))
        model = fit(
            frame, "wear ~ force + feed", model="linear", num_trees=None, missing={"force": [-999, -1]}
        )
        expected = fit(clean, "wear ~ force + feed", model="linear", num_trees=None)
        self.assertEqual(model.details["coefficients"], expected.details["coefficients"])

    def test_na_can_be_a_category(self):
        frame = cuts().assign(coolant=lambda own: np.array(["None", "NA", "oil"])[own.cut % 3])
        frame["wear"] += 50 * (frame.coolant == "NA")
        model = fit(frame, "wear ~ coolant", model="linear", num_trees=None, missing="")
        means = frame.groupby("coolant").wear.transform("mean")
        np.testing.assert_allclose(model.predict(frame).prediction, means)
        self.assertAlmostEqual(model.scorer()(frame.iloc[1])["prediction"], means[1])

    def test_long_identifiers_stay_apart(self):
        frame = cuts()
        serials = 2**60 + frame.cutter.str[1].astype(int)
        for data in frame.assign(cutter=serials), pl.from_pandas(frame.assign(cutter=serials)):
            model = fit(data)
            self.assertEqual(len(model.evaluate(data).by_tool), 6)
            self.assertEqual(list(model.predict(data)["cutter"]), serials.tolist())

    def test_times(self):
        frame = cuts()
        # The clocks go back during these hours.
        start = pd.Timestamp("2024-10-26 23:00:00.25", tz="Europe/Berlin")
        frame["cut"] = start + pd.to_timedelta(frame.cut * 10, unit="min")
        formula = "remaining(cut) ~ age() + force"
        naive = frame.assign(cut=frame.cut.dt.tz_convert(None))
        for times in frame, naive:
            options = flags_of({"formula": formula, "model": "linear", **ROLES})
            self.succeed("train", self.csv_of(times), *options, "--out", "run", "--force", "--no-report")
            as_text = self.frame_in("cuts.csv")
            for data in times, times.convert_dtypes(dtype_backend="pyarrow"), pl.from_pandas(times), as_text:
                model = fit(data, formula, model="linear", num_trees=None)
                self.assertEqual(self.bytes_of(model), (self.folder / "run/model.json").read_bytes())
            predicted = model.predict(times)
            pd.testing.assert_series_equal(predicted.cut, times.cut)
            self.assertAlmostEqual(predicted.prediction[0], 99 * 600, delta=1e-6)
            self.assertEqual(model.scorer()(times.iloc[0])["prediction"], predicted.prediction[0])
            self.assertEqual(model.predict(self.folder / "cuts.csv").cut.tolist(), times.cut.tolist())

    def test_dates_and_durations(self):
        frame = cuts()
        days = [datetime.date(2024, 1, 1) + datetime.timedelta(int(cut)) for cut in frame.cut]
        for order in days, pd.PeriodIndex(days, freq="D"), pd.to_timedelta(frame.cut, unit="D"):
            data = frame.assign(cut=order)
            model = fit(data, "remaining(cut) ~ age()", model="linear", num_trees=None)
            self.assertAlmostEqual(model.predict(data).prediction[0], 99 * 86400, delta=1e-4)

    def test_arrays(self):
        frame = cuts()[["force", "noise", "wear"]]
        options = {"model": "gbt", "num_trees": 5}
        expected = self.bytes_of(
            wearcast.train(frame.set_axis(["V1", "V2", "V3"], axis=1), "V3 ~ .", **options)
        )
        values = frame.to_numpy()
        masked = np.ma.masked_equal(np.nan_to_num(values, nan=-1), -1)
        backwards = values[::-1].copy()[::-1]
        for array in (
            np.ascontiguousarray(values),
            np.asfortranarray(values),
            masked,
            backwards,
            values.tolist(),
        ):
            self.assertEqual(self.bytes_of(wearcast.train(array, "V3 ~ .", ranks=2, **options)), expected)

    def test_unused_columns_may_hold_anything(self):
        frame = cuts().assign(spectrum=lambda own: [[1, 2]] * len(own), phase=1j, nothing=None)
        self.assertEqual(
            self.bytes_of(fit(frame, "wear ~ force")), self.bytes_of(fit(cuts(), "wear ~ force"))
        )


class Indexes(PackageTest):
    def test_results_line_up_with_shuffled_and_filtered_rows(self):
        frame = cuts()
        model = fit(frame, "wear ~ roll_mean(force, 5)")
        expected = model.predict(frame)
        shuffled = frame.sample(frac=1, random_state=0)
        pd.testing.assert_frame_equal(model.predict(shuffled, ranks=3).sort_index(), expected)
        late = model.predict(shuffled, where="cut > 90", ranks=3)
        pd.testing.assert_frame_equal(late.sort_index(), expected[frame.cut > 90], check_dtype=False)
        self.assertEqual(
            model.explain(shuffled, per_group="last").index.sort_values().tolist(), list(range(99, 600, 100))
        )
        study = wearcast.tune(shuffled, "wear ~ force", model="linear", report=False, **ROLES)
        pd.testing.assert_series_equal(study.predictions.label, shuffled.wear, check_names=False)
        chosen = model.predict(pl.from_pandas(frame), where="cut > 90")
        self.assertEqual(chosen["prediction"].to_list(), expected.prediction[frame.cut > 90].tolist())
        self.assertEqual(chosen["cut"].to_list(), frame.cut[frame.cut > 90].tolist())

    def test_levels_of_the_index_can_have_roles(self):
        frame = cuts()
        indexed = frame.set_index(["cutter", "cut"])
        model = fit(indexed, "wear ~ . + lag(force, 1)")
        self.assertEqual(self.bytes_of(model), self.bytes_of(fit(frame, "wear ~ . + lag(force, 1)")))
        predicted = model.predict(indexed)
        self.assertEqual(list(predicted.columns), ["prediction", "flags"])
        pd.testing.assert_index_equal(predicted.index, indexed.index)

    def test_an_index_is_no_feature(self):
        frame = cuts()
        times = pd.date_range("2024-01-01", periods=len(frame), freq="min")
        for data in frame.rename_axis("gbt"), frame.rename_axis("gold"), frame.set_axis(times):
            self.assertEqual(
                fit(data, where='material != "gold"').details["dot_took"],
                ["force", "noise", "material", "wet"],
            )

    def test_a_tool_in_the_index_is_the_default_group(self):
        data = cuts().rename(columns={"cutter": "tool"}).set_index("tool")
        self.assertEqual(fit(data, group=None).details["group"], ["tool"])


if __name__ == "__main__":
    unittest.main()
