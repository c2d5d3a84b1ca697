"""--task forecast, on signals whose best possible forecasts are known."""

import datetime
import json
import math
import random
import statistics
import unittest
from pathlib import Path

from live import LiveTest, parsed

FORECASTERS = ["linear", "gbt", "mlp", "lstm", "gru", "tcn", "last-value", "last-period"]
HEADER = ["tool", "t", "wave", "follower", "driver", "mode"]
NOISE = 0.1
STORED_MODEL = Path(__file__).parent / "reference" / "forecast-v2.json"


def signals(seed, tools=1, length=1500, gaps=0.0):
    """`wave` has a period of 12. `follower` is `driver` three rows earlier, which is white noise."""
    draw = random.Random(seed)
    rows = []
    for tool in range(1, tools + 1):
        driver = [draw.gauss(0, 1) for _ in range(length + 3)]
        for t in range(length):
            wave = 50 + 5 * tool + math.sin(2 * math.pi * t / 12) + draw.gauss(0, NOISE)
            follower = driver[t] + draw.gauss(0, NOISE)
            cells = [
                "" if draw.random() < gaps else round(value, 4) for value in (wave, follower, driver[t + 3])
            ]
            rows.append([tool, t, *cells, draw.choice("ab")])
    return sorted(rows, key=lambda row: row[1])


def solve(matrix, vector):
    """Gauss and Jordan's elimination, for a positive definite matrix."""
    rows = [[*row, value] for row, value in zip(matrix, vector, strict=True)]
    for i, pivot in enumerate(rows):
        pivot[:] = [value / pivot[i] for value in pivot]
        for row in rows:
            if row is not pivot:
                row[:] = [value - row[i] * own for value, own in zip(row, pivot, strict=True)]
    return [row[-1] for row in rows]


class Forecasts(LiveTest):
    def fit(self, model, *options, formula="wave + follower ~ driver + mode", command="train", ranks=None):
        chosen = ["--model", model] if model else []
        problem = ["--task", "forecast", "--formula", formula, "--order", "t"]
        return self.succeed(
            command, "train.csv", *problem, *chosen, *options, "--out", "run", "--force", ranks=ranks
        )

    def scored(self, name, *options, ranks=None):
        self.succeed("predict", "run", name, *options, "--out", "scored.csv", ranks=ranks)
        return [
            {name: parsed(cell) for name, cell in row.items()}
            | {"flags": row["flags"].split(";") if row["flags"] else []}
            for row in self.read_csv("scored.csv")
        ]

    def test_each_model_comes_near_the_best_possible_forecast(self):
        self.write("train.csv", [HEADER, *signals(1, length=3000)])
        self.write("new.csv", [HEADER, *signals(2, length=600)])
        for model in FORECASTERS[:6]:
            with self.subTest(model):
                sizes = ["--hidden-size", 24, "--epochs", 25] * (model not in ("linear", "gbt"))
                self.fit(model, "--horizon", 4, "--lookback", 12, *sizes, "--no-report", ranks=2)
                errors = self.ask("evaluate", "run", "new.csv", "--where", "t >= 12")["by_signal"]
                self.assertLess(errors["wave"]["rmse"], 1.3 * NOISE)
                *known, unknown = errors["follower"]["rmse_by_step"]
                # Trees and the window's mean blur a signal that jumps in every row.
                self.assertLess(max(known), 1.2 * NOISE if model == "linear" else 0.5)
                self.assertAlmostEqual(unknown, 1, delta=0.15)

    def test_linear_is_each_steps_own_ridge_regression(self):
        self.check_ridge(measured_every=1, first=0)

    def test_linear_learns_from_a_signal_that_is_seldom_measured_and_starts_late(self):
        self.check_ridge(measured_every=30, first=30)

    def check_ridge(self, measured_every, first):
        lookback, horizon, penalty = 4, 3, 0.05
        draw = random.Random(3)
        values = [0.0]
        while len(values) < 200 * measured_every:
            values.append(0.8 * values[-1] + draw.gauss(0, 1))
        measured = range(first, len(values), measured_every)
        self.write(
            "train.csv", [["t", "x"], *([t, x if t in measured else ""] for t, x in enumerate(values))]
        )
        values = [values[t - t % measured_every] for t in range(len(values))]
        self.fit(
            "linear", "--horizon", horizon, "--lookback", lookback, "--reg-param", penalty, formula="x ~ 1"
        )
        model = self.read_json("run/model.json")
        origins = [
            t
            for t in range(first + lookback - 1, len(values))
            if any(t + step in measured for step in range(1, horizon + 1))
        ]
        spread = statistics.pstdev(values[t] for t in origins)

        def mean(t):
            return statistics.mean(values[t - lookback + 1 : t + 1])

        def inputs(t):
            return [*((values[t - lag] - mean(t)) / spread for lag in range(lookback)), 1]

        added = penalty * sum(value**2 for t in origins for value in inputs(t)) / (lookback + 1)
        for step in range(1, horizon + 1):
            pairs = [
                (inputs(t), (values[t + step] - mean(t)) / spread) for t in origins if t + step in measured
            ]
            places = range(lookback + 1)
            gram = [[sum(x[i] * x[j] for x, _ in pairs) + added * (i == j) for j in places] for i in places]
            expected = solve(gram, [sum(x[i] * y for x, y in pairs) for i in places])
            for found, wanted in zip(
                model["shared"]["coefficients"][step - 1 :: horizon], expected, strict=True
            ):
                self.assertAlmostEqual(found, wanted, places=6)

    def test_linear_takes_no_correction_that_held_over_only_part_of_the_rows(self):
        rows = signals(1)
        unrelated = [[*row[:4], other[4], row[5]] for row, other in zip(rows[:375], signals(2), strict=False)]
        for table, is_corrected in ((rows, True), (unrelated + rows[375:], False)):
            self.write("train.csv", [HEADER, *table])
            self.fit("linear", "--horizon", 2, "--lookback", 12)
            self.assertEqual("follower" in self.ask("inspect", "run")["corrected_signals"], is_corrected)

    def test_the_baselines_and_their_errors(self):
        rows = signals(1, length=400)
        self.write("train.csv", [HEADER, *rows])
        wave = [row[2] for row in rows]
        for model, period in (("last-value", 1), ("last-period", 12)):
            self.fit(model, "--horizon", 14, formula="wave ~ 1")
            (last,) = self.scored("train.csv", "--per-group", "last")
            self.assertEqual(
                [last[f"prediction_wave_{step + 1}"] for step in range(14)], (wave[-period:] * 14)[:14]
            )
            errors = self.ask("evaluate", "run", "train.csv", "--where", "t >= 20")
            for step in (1, 13):
                back = period * math.ceil(step / period)
                squares = [(wave[t] - wave[t - back]) ** 2 for t in range(20 + step, 400)]
                self.assertAlmostEqual(errors["rmse_by_step"][step - 1] ** 2, statistics.mean(squares))

    def test_the_same_bytes_on_any_ranks_and_in_stream(self):
        self.write("train.csv", [HEADER, *signals(1, tools=3, length=300, gaps=0.03)])
        new = signals(2, tools=2, length=200, gaps=0.03)
        self.write("new.csv", [HEADER, *new])
        records = [
            json.dumps({name: cell if cell != "" else None for name, cell in zip(HEADER, row, strict=True)})
            for row in new
        ]
        for model, ranks, more in [
            ("linear", 7, ["--interval", 0.8]),
            ("gbt", 3, ["--num-trees", 10, "--resample", 2]),
            ("gru", 2, ["--epochs", 2, "--hidden-size", 8, "--signal-mixing", "separate", "--segment", 4]),
        ]:
            with self.subTest(model):
                self.fit(model, "--horizon", 5, "--lookback", 10, *more)
                alone = self.contents("run")
                self.fit(model, "--horizon", 5, "--lookback", 10, *more, ranks=ranks)
                for name in ("model.json", "results.json", "report.html"):
                    self.assertEqual(self.contents("run")[name], alone[name], name)
                expected = self.scored("new.csv", "--limit", "wave > 55.5", ranks=ranks)
                self.assertEqual(
                    sum("short_window" in row["flags"] for row in expected), 2 * 9 * (1 + (model == "gbt"))
                )
                self.assert_as_batch(self.pipe(records, "--limit", "wave > 55.5")[0], expected)
                self.assertEqual(
                    self.scored("new.csv", "--limit", "wave > 55.5", "--per-group", "last"), expected[-2:]
                )

    def test_no_training_target_lies_in_a_scored_stretch(self):
        def first_forecast_of_the_test_rows(rows):
            self.write("train.csv", [HEADER, *rows])
            options = [
                "--horizon",
                30,
                "--lookback",
                8,
                "--test-fraction",
                0.25,
                "--folds",
                2,
                "--save-predictions",
            ]
            self.fit(
                "linear,gbt,mlp",
                *options,
                "--epochs",
                2,
                "--num-trees",
                5,
                formula="wave + follower ~ 1",
                command="tune",
            )
            results = self.read_json("run/results.json")
            self.assertEqual(results["validation"]["split_by"], "time")
            first = next(row for row in self.read_csv("run/predictions.csv") if row["fold"] == "test")
            self.assertEqual(first["t"], "600")
            own = {name: first[name] for name in first if name.endswith(("_linear", "_gbt", "_mlp"))}
            return own, [model["cv"] for model in results["models"].values()]

        rows = signals(1, length=800)
        changed = [[*row[:2], 3 * row[2], -row[3], *row[4:]] if row[1] > 600 else row for row in rows]
        self.assertEqual(first_forecast_of_the_test_rows(changed), first_forecast_of_the_test_rows(rows))

    def test_tune_with_its_defaults_validates_on_unseen_tools(self):
        self.write("train.csv", [HEADER, *signals(1, tools=3, length=300)])
        printed = self.fit(None, "--horizon", 3, "--epochs", 5, command="tune", ranks=3).stdout
        results = self.read_json("run/results.json")
        self.assertTrue(results["validation"]["unseen_tools"])
        self.assertEqual(list(results["models"]), ["linear", "gbt", "mlp"])
        best = results["models"][results["best"]]["cv"]
        self.assertLess(best["rmse"], results["last_period"]["cv"]["rmse"] / 2)
        # Both signals have as many targets, so each counts half.
        scaled = [(own["rmse"] / own["scale"]) ** 2 for own in best["by_signal"].values()]
        self.assertAlmostEqual(best["mse"], statistics.mean(scaled))
        self.assertIn("repeats the last period", printed)
        self.assertLessEqual({"errors-by-step.svg", "forecast-wave.svg"}, set(self.contents("run/figures")))

    def test_intervals_hold_for_each_step_and_for_the_crossing_of_a_limit(self):
        def walks(seed, tools):
            draw = random.Random(seed)
            rows = []
            for tool in range(tools):
                level = 0
                for t in range(120):
                    level += 0.5 + draw.gauss(0, 1)
                    rows.append([tool, t, level])
            return rows

        self.write("train.csv", [["tool", "t", "x"], *walks(1, 40)])
        new = walks(2, 60)
        self.write("new.csv", [["tool", "t", "x"], *new])
        self.fit("linear", "--horizon", 20, "--lookback", 4, "--interval", 0.9, formula="x ~ 1")
        self.assertAlmostEqual(self.ask("evaluate", "run", "new.csv")["coverage"], 0.9, delta=0.025)
        scored = self.scored("new.csv", "--limit", "x > 30")
        for step in (1, 16):
            width = scored[50][f"upper_x_{step}"] - scored[50][f"lower_x_{step}"]
            self.assertAlmostEqual(width / (2 * 1.645 * math.sqrt(step)), 1, delta=0.12)

        held = []
        for row, found in enumerate(scored):
            steps = [found[f"steps_until_x_above{end}"] for end in ("_earliest", "", "_latest")]
            path = [new[row][2], *(found[f"prediction_x_{step}"] for step in range(1, 21))]
            self.assertEqual(steps[1], next((step for step, value in enumerate(path) if value > 30), None))
            if new[row][1] < 100 and 15 < new[row][2] <= 30:
                crossing = next((step for step in range(21) if new[row + step][2] > 30), math.inf)
                held.append((steps[0] or math.inf) <= crossing <= (steps[2] or math.inf))
        self.assertGreater(statistics.mean(held), 0.9)

    def test_stream_alerts_once_for_each_approach_to_a_limit(self):
        saw = [[t, t % 100] for t in range(300)]
        self.write("train.csv", [["t", "x"], *([t, t] for t in range(300))])
        self.fit("linear", "--horizon", 10, "--lookback", 2, formula="x ~ 1")
        lines = ["t,x", *(f"{t},{x}" for t, x in saw)]
        for options, first in (([], 81), (["--alert-below", 4], 88)):
            alerts = [
                alert
                for row in self.pipe(lines, "--limit", "x > 90.5", *options)[0]
                for alert in row.get("alerts", [])
            ]
            self.assertEqual([alert["t"] for alert in alerts], [first, first + 100, first + 200])
            self.assertEqual(
                {(alert["limit"], alert["steps_until_x_above"]) for alert in alerts},
                {("x > 90.5", 91 - first)},
            )
            self.assertEqual(len({alert["alert_id"] for alert in alerts}), 3)
        self.pipe(lines, "--alert-above", 90, status=2)
        self.assertIn("--limit", self.said)

    def test_a_log_with_dates_needs_neither_order_nor_group_even_newest_first(self):
        rows = [[f"2024-01-{1 + t // 24:02} {t % 24:02}:00:00", t, "cutting"] for t in range(200)]
        self.write("log.csv", [["Date", "x", "state"], *rows[::-1]])
        self.succeed(
            "train", "log.csv", "--formula", ". ~ .", "--horizon", 2, "--model", "linear", "--out", "run"
        )
        (last,) = self.scored("log.csv", "--per-group", "last")
        self.assertEqual(list(last), ["Date", "prediction_x_1", "prediction_x_2", "flags"])
        self.assertAlmostEqual(last["prediction_x_2"], 201, places=2)

    def test_numbers_that_are_named_like_a_time_order_the_rows_unless_they_are_durations(self):
        train = ["train", "log.csv", "--formula", "x ~ 1", "--horizon", 1, "--model", "last-value"]
        for time_of, said, last in (
            (lambda t: 1e9 + t, "ordered by", 49),
            (lambda t: t % 7, "oldest first", 0),
        ):
            self.write("log.csv", [["Time", "x"], *([time_of(t), t] for t in range(49, -1, -1))])
            self.assertIn(said, self.succeed(*train, "--out", "run", "--force").stderr)
            self.assertEqual(
                self.scored("log.csv", "--per-group", "last", "--force")[0]["prediction_x_1"], last
            )

    def test_early_stopping_holds_out_the_latest_rows_of_a_log_that_is_newest_first(self):
        rows = signals(1, length=200)
        forecasts = []
        for ordered in (rows, rows[::-1]):
            self.write("train.csv", [HEADER[1:], *(row[1:] for row in ordered)])
            self.fit("mlp", "--horizon", 2, "--lookback", 12, "--epochs", 3, formula="wave ~ 1")
            forecasts.append(self.scored("train.csv", "--per-group", "last")[0]["prediction_wave_1"])
        self.assertAlmostEqual(*forecasts, places=4)

    def test_new_data_for_a_model_of_one_series(self):
        rows = [["t", "wave"], *(row[1:3] for row in signals(1, length=600))]
        self.write("train.csv", rows[:401])
        self.write("all.csv", rows)
        self.assertIn("on later rows", self.fit("linear", "--horizon", 200, formula="wave ~ 1").stdout)
        self.assertIn("Training errors", self.succeed("evaluate", "run", "all.csv").stdout)
        self.assertEqual(self.ask("evaluate", "run", "all.csv", "--where", "t >= 400")["training_tools"], [])

        both = ["predict", "run", "train.csv", "all.csv", "--per-group", "last", "--out", "p.csv"]
        self.refuse(*both, mentions=['same "t"', "--group"])
        self.succeed(*both, "--group", "none")
        done = self.launch(
            "predict", "run", "all.csv", "--out", "q.csv", environment={"SLURM_MEM_PER_NODE": "0.5"}
        )
        self.assertIn("--per-group last", done.stderr)
        self.write("train.csv", rows + rows[1:])
        self.fit("last-value", "--horizon", 2, "--group", "none", formula="wave ~ 1")
        self.succeed(*both, "--force")

    def test_tools_that_are_short_beside_the_lookback_or_the_horizon(self):
        self.write("train.csv", [HEADER, *signals(1, tools=6, length=30)])
        self.fit("linear", "--horizon", 29, "--lookback", 40)
        scored = self.scored("train.csv")
        self.assertEqual([row["flags"] for row in scored], [[]] * 180)
        records = [json.dumps(dict(zip(HEADER, row, strict=True))) for row in signals(1, tools=6, length=30)]
        self.assert_as_batch(self.pipe(records)[0], scored)
        problem = ["train.csv", "--formula=wave ~ 1", "--order=t", "--model=linear", "--out=other"]
        self.refuse("train", *problem, "--horizon", 30, mentions=["29 steps", "--horizon"])
        done = self.succeed("tune", *problem, "--horizon", 10, "--split-by", "time")
        self.assertIn("after step 2.", done.stderr)

    def test_a_report_compares_with_the_better_baseline(self):
        self.write("train.csv", [HEADER, *signals(1, length=300)])
        for command in ("train", "tune"):
            self.fit("last-value", "--horizon", 6, formula="wave ~ 1", command=command)
            page = (self.folder / "run/report.html").read_text()
            self.assertIn("baseline that repeats the last period", page)
        self.assertIn("no better than that", page)

    def test_a_model_of_format_2_forecasts_as_worked_out_from_its_file(self):
        # It stands for those that users have saved; never change it.
        model = json.loads(STORED_MODEL.read_text())
        self.write("new.csv", [["t", "x"], [1, ""], [2, 4], [3, ""], [4, 6]])
        self.succeed("predict", STORED_MODEL, "new.csv", "--limit", "x > 6.5", "--out", "p.csv")
        first, *_, last = self.read_csv("p.csv")
        (factor,) = model["input_factors"]
        inputs = [(6 - 5) * factor, (4 - 5) * factor, 1]
        for step in (1, 2):
            weights = model["shared"]["coefficients"][step - 1 :: 2]
            forecast = 5 + sum(w * x for w, x in zip(weights, inputs, strict=True)) / factor
            self.assertAlmostEqual(float(last[f"prediction_x_{step}"]), forecast)
            reach = model["forecast_interval"]["above"][step - 1]
            self.assertAlmostEqual(float(last[f"upper_x_{step}"]), forecast + reach)
        # The training mean is past the limit, but says nothing of this tool.
        self.assertEqual([row["steps_until_x_above"] for row in (first, last)], ["", "1"])

    def test_a_filter_compares_dates_as_times_in_any_spelling(self):
        days = [datetime.date(2024, 1, 1) + datetime.timedelta(day) for day in range(200)]
        for spelling in ("%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y 00:00"):
            self.write(
                "log.csv", [["day", "x"], *([day.strftime(spelling), i] for i, day in enumerate(days))]
            )
            fit = ["train", "log.csv", "--formula", "x ~ 1", "--horizon", 1, "--model", "last-value"]
            self.succeed(*fit, "--where", '"2024-03-01" > day', "--out", "run", "--force")
            self.assertEqual(self.read_json("run/results.json")["rows"]["filtered"], 140)
            scored = self.scored("log.csv", "--where", 'day >= "2024-02-01" & day <= "2024-02-03"')
            self.assertEqual([row["prediction_x_1"] for row in scored], [31, 32, 33])
        later = ["--where", 'day > "2024-02-01 00:00Z"']
        self.refuse("predict", "run", "log.csv", *later, "--out", "p.csv", mentions=["time zone"])

    def test_mistakes(self):
        self.write("train.csv", [["unit", *HEADER[1:]], *signals(1, tools=2, length=50)])
        train = ["train", "train.csv", "--order", "t", "--out", "run", "--model", "linear", "--formula"]
        self.refuse(*train, "wave ~ .", "--horizon", 2, mentions=['same "t"', "--group"])
        train.insert(2, "--group=unit")
        self.refuse(*train, "mode ~ .", "--horizon", 2, mentions=['"mode" holds text'])
        self.refuse(*train, "log(wave) ~ .", "--horizon", 2, mentions=["left side"])
        self.refuse(*train, "wave ~ .", "--horizon", 2001, mentions=["--horizon", "2000"])
        self.refuse(*train, "wave ~ .", "--horizon", 2, "--task", "regression", mentions=["--horizon"])
        self.refuse(
            *train[:-2], "forest", "--formula", "wave ~ .", "--horizon", 2, mentions=["for forecasts"]
        )
        self.refuse(*train[:-2], "last-value", "--formula", "wave ~ .", mentions=["--task forecast"])
        self.succeed(*train, "wave ~ .", "--horizon", 2)
        predict = ["predict", "run", "train.csv", "--out", "p.csv", "--limit"]
        self.refuse(*predict, "driver > 1", mentions=['does not forecast "driver"'])
        self.refuse(*predict, "wave", mentions=["> or <"])


class TimingTerms(LiveTest):
    TERMS = ("time_since(a)", "report_count(a, 7)", "time_slope(a)")

    def test_they_follow_the_reports_of_a_pivoted_log_whatever_the_resampling(self):
        draw = random.Random(5)
        # Many reports of `a` repeat its value, so only the log tells them from a held one.
        log = [[t, name, draw.choice([1, 1, 2])] for t in range(1500) for name in "ab" if draw.random() < 0.4]
        self.write("log.csv", [["time", "name", "value"], *log])
        expected = []
        for now in sorted({line[0] for line in log}):
            reports = [(t, value) for t, name, value in log if name == "a" and t <= now][-10:]
            slope = (
                (reports[-1][1] - reports[-2][1]) / (reports[-1][0] - reports[-2][0]) if reports[1:] else None
            )
            expected.append(
                [now - reports[-1][0] if reports else None, sum(t > now - 7 for t, _ in reports), slope]
            )

        formula = "b ~ roll_mean(a, 3) + " + " + ".join(self.TERMS)
        pivot = ["--pivot", "name,value"]
        for more in ([], ["--resample", 5]):
            problem = [
                "--formula",
                formula,
                "--order",
                "time",
                "--group",
                "none",
                "--task",
                "regression",
                *more,
            ]
            self.succeed("train", "log.csv", *pivot, *problem, "--model", "tree", "--out", "run", "--force")
            self.succeed("predict", "run", "log.csv", "--features", "--out", "p.csv", ranks=3)
            scored = self.read_csv("p.csv")
            names = [name for name in scored[0] if name.startswith("feature_")][1:]
            self.assertEqual([[parsed(row[name]) for name in names] for row in scored], expected)
            records = self.succeed("replay", "log.csv", *pivot, "--reports").stdout.splitlines()
            self.assertEqual(
                [[row[name] for name in names] for row in self.pipe(records, "--features")[0]], expected
            )
        self.pipe(self.succeed("replay", "log.csv", *pivot).stdout.splitlines()[:3], status=2)
        self.assertIn("--reports", self.said)

    def test_mistakes(self):
        self.write("rows.csv", [["t", "a", "b"], *([t, t % 3, t % 5] for t in range(30))])
        train = ["train", "rows.csv", "--group", "none", "--model", "tree", "--out", "run", "--formula"]
        self.refuse(*train, "b ~ time_since(a)", mentions=["--order"])
        self.refuse(*train, "b ~ report_count(a, 0)", "--order", "t", mentions=["span"])
        self.refuse(*train, "b ~ roll_mean(time_since(a), 3)", "--order", "t", mentions=["nested"])


if __name__ == "__main__":
    unittest.main()
