"""ONNX Runtime must give the predictions of wearcast."""

import json
import tempfile
import unittest
import warnings
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pandas as pd

import wearcast
from wearcast._errors import InputError, WearcastWarning
from wearcast._onnx import export

TOOLS = {"group": "tool", "order": "cut"}
SMALL_NETWORK = {"hidden_size": 6, "epochs": 2, "early_stopping_rounds": 0}
DOUBLE, FLOAT = 1e-12, 2e-5


def cuts(seed, tools=10, rows=40):
    """Seed 0 is for training. Other seeds have wider ranges, and categories that it lacks."""
    random = np.random.default_rng(seed)
    count, spread = tools * rows, 2 if seed else 1
    cut = np.tile(np.arange(1.0, rows + 1), tools)
    frame = pd.DataFrame(
        {
            "tool": np.repeat(np.arange(tools), rows),
            "cut": cut,
            "a": random.normal(size=count) * spread,
            "b": random.lognormal(size=count) ** spread,
            "c": random.integers(-2 * spread, 5 * spread, count).astype(float),
            "hours": random.uniform(1, 3, count),
            "load": np.sin(cut * np.pi / 3) + 0.1 * random.normal(size=count),
            "mat": random.choice(["steel", "iron", "brass", "Stähle"] + ["st", "zinc"] * (seed > 0), count),
            "coat": random.choice(["tin", "iron", "bare"], count),
            "job": [f"j{k}" for k in random.integers(0, 40 * spread, count)],
        }
    )
    frame["heat"] = 50 + 3 * frame["load"] + 0.1 * random.normal(size=count)
    signal = frame.a + np.log(frame.b) + (frame.mat == "iron") + frame.job.str[-1].astype(int) / 5
    frame["y"] = np.exp(0.2 * (signal + 0.3 * frame.c + 0.3 * random.normal(size=count)))
    frame["worn"] = (frame.y * random.lognormal(0, 0.3, count) > 1.4).astype(int)
    frame["state"] = pd.cut(frame.y * random.lognormal(0, 0.3, count), [0, 1.1, 1.6, np.inf], labels=False)
    frame["state"] = frame.state.map({0: "new", 1: "used", 2: "dull"})
    frame["failed"] = (random.uniform(size=count) < 0.8).astype(int)
    for name in ("a", "b", "c", "load", "mat", "coat", "job"):
        frame.loc[random.uniform(size=count) < 0.05, name] = "" if name in ("mat", "coat", "job") else np.nan
    if seed:
        frame.loc[::37, "mat"] = "N/A"
        frame.loc[::29, "c"] = -0.0
    return frame


TRAINING, NEW = cuts(0), cuts(1, tools=5)


def train(formula, data=TRAINING, **options):
    return wearcast.train(data, formula, ranks=1, **options)


def document_of(model):
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "model.json"))
        return json.loads(Path(folder, "model.json").read_text(encoding="utf-8"))


def session_of(model):
    with tempfile.TemporaryDirectory() as folder:
        model.to_onnx(Path(folder, "model.onnx"))
        graph = onnx.load(Path(folder, "model.onnx"))
    onnx.checker.check_model(graph, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(graph.SerializeToString(), options)


def run(session, table):
    """Each tool's rows must stand together, oldest first."""
    rows = np.arange(len(table))
    known = table.groupby("tool").cumcount().to_numpy() + 1 if "tool" in table else rows + 1
    feed = {}
    for given in session.get_inputs():
        lags = np.arange(given.shape[1])[::-1]
        values = known if given.name == "window_rows" else table[given.name].to_numpy()
        values = values[rows[:, None] - np.minimum(lags, known[:, None] - 1)]
        feed[given.name] = values.astype(object if given.type == "tensor(string)" else float)
    names = [output.name for output in session.get_outputs()]
    return {name: values[:, 0] for name, values in zip(names, session.run(None, feed), strict=True)}


class Case(unittest.TestCase):
    def setUp(self):
        catcher = warnings.catch_warnings()
        catcher.__enter__()
        self.addCleanup(catcher.__exit__, None, None, None)
        warnings.simplefilter("ignore", WearcastWarning)

    def agree(self, model, data=NEW, tolerance=DOUBLE, **options):
        expected = model.predict(data, history_terms=True, ranks=1, **options)
        terms = [name for name in expected if name.endswith(")")]
        found = run(session_of(model), data.join(expected[terms]))
        results = [name for name in expected if name not in (*data, *terms, "flags", "partial_history")]
        self.assertEqual(list(found), results)
        for name, values in found.items():
            if values.dtype == object:
                self.assertEqual(list(values), list(expected[name].astype(object).fillna("")), name)
            else:
                wanted = expected[name].to_numpy(float, na_value=np.nan)
                size = np.median(np.abs(wanted[np.isfinite(wanted)]))
                np.testing.assert_allclose(values, wanted, tolerance, tolerance * size, err_msg=name)
        return found

    def check(self, formula, tolerance=DOUBLE, **options):
        with self.subTest(formula=formula, **options):
            return self.agree(train(formula, **options), tolerance=tolerance)


class Features(Case):
    def same_bits(self, terms, data=NEW, **options):
        """The features must be wearcast's to the last bit, or a tree could send a row the other way."""
        model = train("y ~ " + " + ".join(terms), model="linear", reg_param=0.1, **options)
        self.agree(model, data)
        expected = model.predict(data, features=True, ranks=1).filter(like="feature_")
        # The graph's matrix product is the only one, and its first operand holds the features.
        graph = export(document_of(model))
        (product,) = (node for node in graph.graph.node if node.op_type == "MatMul")
        graph.graph.output.append(
            onnx.helper.make_tensor_value_info(product.input[0], onnx.TensorProto.DOUBLE, None)
        )
        session = onnxruntime.InferenceSession(graph.SerializeToString())
        feed = {given.name: data[[given.name]].to_numpy() for given in session.get_inputs()}
        (found,) = session.run([product.input[0]], feed)
        self.assertEqual(found.shape, expected.shape)
        for name, values in zip(expected, found.T, strict=True):
            np.testing.assert_array_equal(values, expected[name], name)

    def test_arithmetic(self):
        expressions = (
            "a + b - 2; -a * b; a / b; 1 / b * a; a %% 0.7; a %/% hours; a^3; b^-2; b^0.5; b^1.7; hours^a; "
            "(c - 0.5)^c; 2^a; (a / 9 - 1)^71; a * 1.00000001; 1e-50 * a + 1e-50; a * (2 + 1/3) + log(2)"
        )
        self.same_bits([f"I({text})" for text in expressions.split("; ")])

    def test_functions(self):
        terms = (
            "log(b); log(c + 3); log(base = 3, b); log(b, hours); log2(c + 3); log10(b); log1p(b / 99); "
            "exp(a); sqrt(c + 2); abs(a); floor(a); ceiling(a); round(c / 2); round(a, 1); round(b, c); "
            "pmin(a, b, 1); pmax(a, c); ifelse(a > 0, b, c); when(a, c > 0); ifelse(is.na(a), 1, b)"
        )
        self.same_bits(terms.split("; "))

    def test_extreme_numbers(self):
        values = [0, 5e-324, 1e-310, 1e-300, 2**-0.5, 2**0.5, 1, 1000, 709.7, 710, 745, 1e300, 1.7e308]
        values = np.array([np.nextafter(x, to) for x in values for to in (0, x, 1.7e308)])
        data = NEW.iloc[: 2 * len(values)].assign(b=[*values, *-values])
        self.same_bits(["log(b)", "log10(b)", "exp(-b)", "log1p(b)", "I(b^0.3)"], data)

    def test_conditions(self):
        conditions = (
            "a < 0; a <= c; c >= 1; c == 2; c != 0; a > 0 & b > 1; a > 0 | b > 1; !(a > 1); "
            'c %in% c(-1, 2:3, 0); mat < ""; '
            'is.na(a); is.na(mat); mat == "iron"; "steel" != mat; mat < "steel"; "iron" <= mat; mat > "Stä"; '
            'mat == coat; mat %in% c("iron", "zinc"); c == "2"; ifelse(mat == "iron", a, 0); (a > 0) * b'
        )
        self.same_bits([f"I({text})" for text in conditions.split("; ")])

    def test_categories(self):
        terms = (
            'job; relevel(mat, ref = "steel"); factor(c); factor(round(a)); relevel(factor(c), ref = 2); '
            "cut(a, 30); qcut(b, 4); qcut(c, 3, right = FALSE); cut(c, c(0, 2, 4)); "
            "cut(c, 0:3, right = FALSE); cut(c, c(0, 2, 4), include.lowest = TRUE); "
            "cut(c, c(-Inf, 1, 1.0001, Inf)); cut(b, c(1, 2, Inf)); "
            'cut(c, 0:2, right = FALSE, include.lowest = TRUE); cut(a, 2, labels = c("low", "high"))'
        )
        self.same_bits(terms.split("; "))

    def test_polynomials_and_interactions(self):
        terms = ["poly(a, 3) * mat", "poly(log(b), 2, raw = TRUE):c", "mat:coat", "a:b:hours", "coat:b:mat"]
        self.same_bits(terms)
        self.same_bits(["mat", "a", "0"], impute="median")

    def test_scalers_and_components(self):
        for scaler in ("minmax", "standard", "robust", "maxabs", "normalizer"):
            for pca in ({}, {"pca": 2}):
                with self.subTest(scaler=scaler, **pca):
                    self.same_bits(["a", "mat", "b", "c", "I(a > 0)"], scaler=scaler, **pca)
                    self.check("y ~ a + mat + b + c + job", model="tree", scaler=scaler, **pca)

    def test_clipped_features(self):
        self.same_bits(["a", "mat", "b", "c", "I(a > 0)"], clip_margin=0.01)

    def test_marks_for_gaps(self):
        data = NEW.assign(a=NEW.a.fillna(-999), c=NEW.c.fillna(77), mat=NEW.mat.replace("", "err"))
        model = train("y ~ a + c + is.na(mat)", model="linear", missing=["-999", "c=77", "ERR"])
        self.agree(model, data)

    def test_times(self):
        data = TRAINING.assign(when=pd.date_range("2024-02-25", periods=len(TRAINING), freq="h"))
        model = train('y ~ a + I(when >= "2024-03-01 06:00")', data, model="linear")
        seconds = (data["when"] - pd.Timestamp(0)).dt.total_seconds()
        found = run(session_of(model), data.assign(when=seconds))
        np.testing.assert_allclose(found["prediction"], model.predict(data).prediction, DOUBLE)


class Learners(Case):
    def test_linear_models(self):
        self.check("y ~ a + b + mat + offset(log(hours)) + offset(c)", model="linear")
        self.check("y ~ a + b + mat", model="linear", loss="huber")
        self.check("y ~ offset(hours)", model="linear")
        for distribution in ("weibull", "lognormal", "loglogistic"):
            self.check("y ~ a + mat", model="aft", event="failed", distribution=distribution)

    def test_links(self):
        for link in ("identity", "log", "inverse", "sqrt"):
            self.check("y ~ a + mat", model="glm", family="gamma", link=link, tolerance=1e-11)
        self.check("y ~ a + mat", model="glm", family="tweedie", variance_power=1.4)
        for link in ("logit", "probit", "cloglog"):
            self.check("worn ~ a + log(b) + mat", model="glm", family="binomial", link=link)
            self.check("factor(worn) ~ a + mat", model="glm", task="classification", link=link)

    def test_classes(self):
        for options in ({"model": "logistic"}, {"model": "tree"}, {"model": "gbt", "num_trees": 5}):
            self.check("state ~ a + b + mat", **options)
            self.check("state ~ a + b + mat", thresholds="Dull=0.2;new=2", **options)
            self.check("factor(worn) ~ a + b + mat", threshold=0.3, **options)
            self.check("y > 1.2 ~ a + b + mat", thresholds="1,3", **options)
        self.check("factor(worn) ~ a + mat + offset(c)", model="logistic")
        self.check("factor(worn) ~ a + mat", model="logistic", family="multinomial")

    def test_tied_votes(self):
        for label in ("state", "factor(worn)"):
            self.check(f"{label} ~ a + b + job", model="forest", num_trees=6, min_instances_per_node=1)

    def test_trees(self):
        formula = "y ~ a + log(b) + c + mat + job + qcut(hours, 9) + a:coat"
        self.check(formula, model="tree", max_depth=12)
        self.check(formula, model="tree", min_instances_per_node=1000)
        self.check(formula, model="forest", num_trees=30, impute="mean")
        self.check(formula, model="extra-trees", num_trees=10)
        for loss in ("squared", "absolute", "huber", "quantile", "aft"):
            self.check(formula, model="gbt", num_trees=10, loss=loss)
        self.check(formula, model="gbt", num_trees=10, event="failed", distribution="lognormal")

    def test_values_at_thresholds(self):
        for options in ({}, {"scaler": "standard"}):
            model = train("y ~ a + log(b) + exp(hours)", model="gbt", num_trees=10, **options)
            document = document_of(model)
            frames = []
            for feature, (name, inverse) in enumerate({"a": np.array, "b": np.exp, "hours": np.log}.items()):
                term = document["terms"][feature]
                nodes = [
                    node
                    for tree in document["trees"]
                    for node in zip(tree["feature"], tree["value"], strict=True)
                ]
                edges = np.array([value for own, value in nodes if own == feature and value < 1e300])
                edges = inverse(edges / term["factor"][0] + term["offset"][0])
                values = np.concatenate([edges + ulps * np.spacing(edges) for ulps in range(-2, 3)])
                frames.append(NEW.sample(len(values), replace=True, random_state=1).assign(**{name: values}))
            self.agree(model, pd.concat(frames, ignore_index=True))

    def test_kernel_and_blend(self):
        self.check("y ~ a + b + mat", 1e-9, model="kernel", landmarks=40, kernel_gamma=2)
        self.check("y ~ a + b + mat", 1e-9, model="blend", members="linear+kernel+extra-trees+gbt", **TOOLS)

    def test_networks(self):
        for model in ("mlp", "lstm", "gru", "tcn"):
            options = {"model": model, "tolerance": FLOAT, **TOOLS, **SMALL_NETWORK}
            self.check("y ~ a + b + mat", lookback=14, seeds=2, layers=2, **options)
            self.check("state ~ a + roll_mean(b, 3)", lookback=1, **options)
            segment = {} if model == "mlp" else {"segment": 3}
            self.check("factor(worn) ~ a + b", lookback=8, **segment, **options)
        self.check("y ~ a + b", FLOAT, model="mlp", event="failed", seeds=2, **SMALL_NETWORK)

    def test_bounds_and_intervals(self):
        found = self.check("y ~ a + b", model="linear", label_bounds="1,2", interval=0.8, **TOOLS)
        self.assertEqual((found["prediction"].min(), found["prediction"].max()), (1, 2))
        data = cuts(0, tools=30)
        data = data[data.cut <= 25 + data.tool % 15].reset_index(drop=True)
        data["wear"] = data.cut / data.groupby("tool").cut.transform("max") + data.hours / 10
        model = train("pmin(remaining(cut), 15) ~ wear", data, model="linear", interval=0.8, **TOOLS)
        self.assertTrue(document_of(model)["interval"]["cap"]["ages"])
        self.agree(model, data)


class Series(Case):
    def test_forecasters(self):
        options = {"task": "forecast", "horizon": 7, **TOOLS}
        formula = "load + heat ~ a + mat"
        self.check(formula, model="last-value", **options)
        self.check(formula, model="last-period", interval=0.8, **options)
        self.check(formula, model="gbt", lookback=16, num_trees=4, **options)
        self.check("hours ~ 1", model="gbt", lookback=1, num_trees=4, **options)
        self.check(formula, 1e-11, model="linear", lookback=9, **options)
        for model, mixing in (("mlp", "together"), ("gru", "separate"), ("tcn", "together")):
            self.check(
                formula, FLOAT, model=model, lookback=9, signal_mixing=mixing, **options, **SMALL_NETWORK
            )

    def test_correction_from_other_inputs(self):
        data = TRAINING.assign(late=TRAINING.hours.shift(2))
        model = train("late ~ hours", data, task="forecast", model="linear", horizon=2, lookback=6, **TOOLS)
        self.assertTrue(document_of(model)["corrections"][0]["coefficients"])
        self.agree(model, data)

    def test_detectors(self):
        faulty = cuts(0, tools=2, rows=230)
        faulty.loc[10:225, "hours"] = 2.0
        faulty.loc[300:320, "heat"] += 4
        faulty.loc[400:420, "load"] += 40
        options = {"task": "anomaly", **TOOLS}
        model = train("~ load + heat + hours + I(a > 0) + coat", **options)
        self.assertEqual(len(document_of(model)["checks"]), 5)
        self.assertLessEqual({"load", "hours", ""}, set(self.agree(model, faulty, 1e-9)["cause"]))
        for own in (
            {"model": "last-value"},
            {"model": "last-period"},
            {"model": "linear", "lookback": 6},
            {"model": "gbt", "lookback": 6, "num_trees": 4},
            {"model": "lstm", "lookback": 6, **SMALL_NETWORK},
        ):
            with self.subTest(**own):
                tolerance = FLOAT if own["model"] == "lstm" else 1e-9
                self.agree(train("~ load + heat", smoothing=3, **own, **options), faulty, tolerance)

    def test_steps_before_a_short_window_are_ignored(self):
        session = session_of(
            train("load ~ 1", task="forecast", model="linear", horizon=1, lookback=4, **TOOLS)
        )
        windows = np.array([[1.0, 1, 1, 2], [np.nan, 99, 1, 2]])
        (found,) = session.run(None, {"ffill(load)": windows, "window_rows": np.full((2, 1), 2.0)})
        self.assertEqual(found[0], found[1])


class Interface(Case):
    def notes_of(self, model):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            graph = export(document_of(model))
        for warning in caught:
            self.assertIs(warning.category, WearcastWarning)
            self.assertIn(str(warning.message), graph.doc_string)
        return "\n".join(str(warning.message) for warning in caught), {
            p.key: p.value for p in graph.metadata_props
        }

    def test_inputs(self):
        data = TRAINING.rename(columns={"a": "Force [N]", "b": "prediction"})
        model = train("y ~ `Force [N]` + log(prediction) + mat", data, model="tree")
        session = session_of(model)
        self.assertEqual(
            [(given.name, given.type, given.shape) for given in session.get_inputs()],
            [
                ("Force [N]", "tensor(double)", ["rows", 1]),
                ("prediction", "tensor(double)", ["rows", 1]),
                ("mat", "tensor(string)", ["rows", 1]),
            ],
        )
        self.assertEqual(self.notes_of(model)[0], "")
        for rows in (0, 1):
            self.assertEqual(len(run(session, data.iloc[:rows])["output_prediction"]), rows)

    def test_history_terms(self):
        model = train(
            "y ~ a + I(b / roll_mean(b, 5)) + lag(diff(a)) + history(c, 4)", model="gbt", num_trees=5, **TOOLS
        )
        notes, facts = self.notes_of(model)
        self.assertIn("roll_mean(b, 5), lag(diff(a))", notes)
        self.assertEqual(json.loads(facts["history_terms"])[:2], ["roll_mean(b, 5)", "lag(diff(a))"])
        self.agree(model)

    def test_terms_from_the_scorer(self):
        model = train("y ~ a + mat + roll_mean(heat, 4) + lag(b)", model="gbt", num_trees=5, **TOOLS)
        scorer = model.scorer(history_terms=True)
        scored = pd.DataFrame([record | scorer.score(record) for record in NEW[:20].to_dict("records")])
        np.testing.assert_allclose(run(session_of(model), scored)["prediction"], scored.prediction, DOUBLE)

    def test_windows(self):
        model = train("y ~ a", model="gru", lookback=5, **TOOLS, **SMALL_NETWORK)
        self.assertEqual(len(run(session_of(model), NEW[:0])["prediction"]), 0)
        notes, facts = self.notes_of(model)
        self.assertIn("[rows, 5]", notes)
        self.assertEqual(facts["lookback"], "5")

    def test_monotone_filter(self):
        model = train("I(cut / 9) ~ a + b", model="linear", monotone_filter="on", **TOOLS)
        notes, facts = self.notes_of(model)
        self.assertIn("leaves out the monotone filter", notes)
        self.assertEqual(facts["left_out"], '["monotone_filter"]')
        self.agree(model, monotone_filter="off")

    def test_refusals(self):
        for formula, reason in (("y ~ 1", "reads no column"), ("y ~ I(mat < coat)", "only by == and !=")):
            with self.assertRaisesRegex(InputError, reason):
                session_of(train(formula, model="linear"))
        with self.assertRaisesRegex(InputError, "built-in"):
            export(document_of(train("y ~ a", model="linear")) | {"model": "my-own"})


if __name__ == "__main__":
    unittest.main()
