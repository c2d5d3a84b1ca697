"""What `explore` advises for forecasts and detectors. Each test has data that is built for one rule."""

import itertools
import math
import random
import unittest

from harness import ProgramTest


def autoregression(lag, count=3000):
    draw = random.Random(lag)
    values = [draw.gauss(0, 1) for _ in range(lag)]
    while len(values) < count:
        values.append(0.9 * values[-lag] + draw.gauss(0, 0.4))
    return [["time", "x"], *enumerate(values)]


def wave(times, period):
    draw = random.Random(1)
    return [["time", "x"], *([t, math.sin(2 * math.pi * t / period) + draw.gauss(0, 0.02)] for t in times)]


def random_times(count, mean_gap):
    draw = random.Random(2)
    return list(itertools.accumulate(draw.expovariate(1 / mean_gap) for _ in range(count)))


def clock_and_more(jitter=0.0):
    """A report every 60 s, and about two others in between."""
    draw = random.Random(3)
    return sorted([60 * tick + draw.uniform(0, jitter) for tick in range(1000)] + random_times(1900, 30))


class Assistant(ProgramTest):
    def advise(self, rows, *options, task="forecast", ranks=None):
        """Returns the settings, and keeps the numbers of the rules in `self.rules`."""
        data = self.write("data.csv", rows) if isinstance(rows, list) else rows
        self.said = self.succeed(
            "explore", data, "--task", task, *options, "--out", "look", "--force", ranks=ranks
        ).stdout
        results = self.read_json("look/results.json")
        self.series = results["series"]
        self.advice = {item["topic"]: item for item in results["advice"]}
        self.rules = {rule for item in results["advice"] for rule in item["rules"]}
        return {name: value for item in results["advice"] for name, value in item["settings"].items()}

    def follow(self):
        self.succeed(
            "tune", "--config", "look/suggested.ini", "--epochs", 2, "--folds", 2, "--force", "--no-report"
        )
        return self.read_json("study/results.json")

    def test_regular_rows_with_a_short_memory_get_a_feed_forward_network(self):
        settings = self.advise(autoregression(1))
        self.assertEqual((settings["model"], self.series["dependency_steps"]), ("mlp, linear", 1))
        self.assertEqual(self.rules, {6, 8})
        self.assertAlmostEqual(self.series["step_correlation"], 0.9, delta=0.03)
        self.assertNotIn("resample", settings)
        self.assertEqual(set(self.follow()["models"]), {"mlp", "linear"})

    def test_rules_1_and_2_irregular_rows_of_a_slow_signal_are_resampled(self):
        settings = self.advise(wave(random_times(3000, 10), 1000))
        self.assertEqual((self.rules & {1, 2, 3, 4}, self.series["clock"]), ({1, 2}, None))
        self.assertEqual(float(settings["resample"]), 10)
        self.assertEqual(self.follow()["resample"], 10)

    def test_rule_3_bursts_of_a_fast_signal_get_timing_features(self):
        times = [start + step for start in random_times(100, 500) for step in random_times(30, 0.01)]
        settings = self.advise(wave(sorted(times), 0.2))
        self.assertEqual(self.rules & {1, 2, 3, 4}, {1, 3})
        self.assertEqual(settings["formula"], ". ~ . + diff(time) + time_slope(x)")
        self.assertNotIn("resample", self.follow())

    def test_rule_4_a_clock_is_kept_only_if_it_carries_the_dynamics(self):
        for jitter in (0, 0.5):
            settings = self.advise(wave(clock_and_more(jitter), 3000))
            self.assertEqual((self.rules & {1, 2, 3, 4}, float(settings["resample"])), ({1, 4}, 60))
        self.advise(wave(clock_and_more(), 130))
        self.assertEqual(self.series["clock"]["step"], 60)
        self.assertNotIn(4, self.rules)

    def test_a_clock_may_skip_readings_and_keeps_its_exact_period(self):
        draw = random.Random(4)
        header, *rows = autoregression(1, 1500)
        weekdays = [[86400 * day, x] for day, x in rows if day % 7 < 5]
        dropouts = [[60 * tick + draw.uniform(0, 0.5), x] for tick, x in rows if draw.random() > 0.1]
        gaps = [[tick, x if draw.random() > 0.2 else ""] for tick, x in rows]
        more = wave([1440 * time for time in clock_and_more()], 1440 * 3000)[1:]
        for own, period in ((weekdays, 86400), (dropouts, 60), (gaps, 1), (more, 86400)):
            settings = self.advise([header, *own])
            self.assertEqual((self.series["clock"]["step"], float(settings["resample"])), (period, period))

    def test_sensors_on_one_clock_need_not_report_at_once(self):
        draw = random.Random(5)
        log = [[60 * tick + k, name, draw.gauss(0, 1)] for tick in range(500) for k, name in enumerate("abc")]
        settings = self.advise([["time", "name", "value"], *log], "--pivot", "name,value")
        self.assertEqual((float(settings["resample"]), self.series["clock"]["variance_lost"]), (60, 0))

    def test_an_outage_changes_neither_the_step_nor_the_model(self):
        header, *rows = wave(random_times(3000, 10), 1000)
        expected = self.advise([header, *rows])
        settings = self.advise([header, *rows[:1500], *([time + 1e6, x] for time, x in rows[1500:])])
        self.assertEqual((settings["resample"], settings["model"]), (expected["resample"], expected["model"]))

    def test_rule_5_several_steps_get_a_recurrent_network(self):
        settings = self.advise(autoregression(1), "--horizon", 6)
        self.assertEqual((settings["model"], settings["horizon"]), ("lstm, linear", "6"))
        self.assertIn(5, self.rules)
        self.assertEqual(self.follow()["horizon"], 6)

    def test_rule_6_long_dependencies_get_a_convolutional_network_that_sees_them(self):
        settings = self.advise(autoregression(100))
        self.assertEqual((settings["model"], self.series["dependency_steps"]), ("tcn, linear", 100))
        self.assertLess(self.follow()["models"]["linear"]["cv"]["rmse"], 0.55)

    def test_rule_7_a_budget_rules_out_what_was_measured_to_be_too_slow(self):
        # No machine takes a minute for a record, or a picosecond.
        self.assertEqual(
            self.advise(autoregression(100), "--latency-budget", 60000, ranks=3)["model"], "tcn, linear"
        )
        self.assertRegex(self.advice["Latency"]["reason"], r"[\d.]+ ms for tcn and [\d.]+ ms for linear")
        self.assertIn(7, self.rules)
        self.assertIn(self.advise(autoregression(100), "--latency-budget", 1e-9)["model"], ("tcn", "linear"))
        self.assertIn("No model meets", self.advice["Latency"]["verdict"])

    def test_rule_8_effort_decides_between_basic_and_complex_models(self):
        self.assertEqual(self.advise(autoregression(100), "--effort", "low")["model"], "linear")
        settings = self.advise(autoregression(1, 600), "--effort", "high")
        self.assertEqual((settings["model"], settings["seeds"]), ("mlp, linear, tcn, gru, gbt", "3"))
        self.assertEqual(len(self.follow()["models"]), 5)

    def test_a_detector_for_a_log_of_reports(self):
        fleet = ["--machines", 1, "--tools", 2, "--rows", 8000, "--report-every", 2]
        self.succeed("simulate", *fleet, "--out", "log")
        self.advise("log", "--pivot", "name,value", task="anomaly")
        alone = self.contents("look")
        settings = self.advise("log", "--pivot", "name,value", task="anomaly", ranks=3)
        self.assertEqual(self.contents("look")["results.json"], alone["results.json"])
        self.assertEqual((settings["model"], self.series["clock"]["step"]), ("checks", 2))
        self.assertIn("wearcast train --config", self.said)
        for command in ("train", "tune"):
            self.succeed(command, "--config", "look/suggested.ini", "--force", "--no-report")
        self.advise("log", "--pivot", "name,value", "--latency-budget", 60000, task="anomaly")
        self.assertIn("The detector meets", self.advice["Latency"]["verdict"])

    def test_counters_and_empty_columns_are_not_forecast_and_mistakes_are_named(self):
        header, *rows = autoregression(1)
        rows = [[*header, "spare", "serial"], *([time, x, "", 500 + time] for time, x in rows)]
        self.advise(rows[:30])
        self.assertIn("Too few rows", self.said)
        self.advise(rows, "--effort", "low")
        self.succeed("tune", "--config", "look/suggested.ini")
        self.assertEqual(self.read_json("study/results.json")["signals"], ["x"])
        explore = ["explore", "data.csv", "--out", "other"]
        self.refuse(*explore, "--effort", "high", mentions=["--task forecast"])
        self.refuse(*explore, "--task", "anomaly", "--horizon", 3, mentions=["--horizon"])
        self.refuse(*explore, "--horizon", 3, "--latency-budget", 0, mentions=["--latency-budget"])


if __name__ == "__main__":
    unittest.main()
