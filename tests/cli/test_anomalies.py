"""--task anomaly, on a machine that repeats a cycle."""

import itertools
import json
import random
import unittest

from live import LiveTest, parsed

HEADER = ["time", "speed", "load", "flow", "pressure", "valve", "setting", "anomaly"]
# Each changes a row's signals, given those at the fault's start. Its cause must be among those named.
FAULTS = {
    "a level that moves": (lambda row, start: {"speed": 1.2 * row["speed"]}, {"speed", "valve"}),
    "a contradiction": (lambda row, start: {"pressure": -row["pressure"]}, {"pressure", "flow"}),
    "a new state": (lambda row, start: {"load": 27 + row["load"] % 1}, {"load"}),
    "a frozen reading": (
        lambda row, start: {n: start[n] for n in ("flow", "pressure")},
        {"flow", "pressure"},
    ),
    "a constant that changes": (lambda row, start: {"setting": 4}, {"setting"}),
}


def cycles(seed, length=3000, fault=None, faulty=range(1000, 1300)):
    draw = random.Random(seed)
    rows, level, start = [], 0, None
    for t in range(length):
        level = 0.95 * level + draw.gauss(0, 0.3)
        is_on, is_loaded = t % 100 < 60, 10 < t % 100 < 55
        row = {
            "time": t,
            "speed": (100 if is_on else 20) + draw.gauss(0, 1),
            "load": (50 if is_loaded else 5) + draw.gauss(0, 1),
            "flow": level + draw.gauss(0, 0.05),
            "pressure": 2 * level + draw.gauss(0, 0.1),
            "valve": int(is_on),
            "setting": 3,
            "anomaly": 0,
        }
        if fault and t in faulty:
            start = start or row
            row = row | FAULTS[fault][0](row, start) | {"anomaly": 1}
        rows.append([round(row[name], 5) for name in HEADER])
    return rows


class Anomalies(LiveTest):
    def setUp(self):
        super().setUp()
        self.write("healthy.csv", [HEADER, *cycles(1, 4000)])

    def fit(self, *options, data="healthy.csv", formula="~ . - anomaly", ranks=None):
        problem = ["--task", "anomaly", "--formula", formula]
        return self.succeed("train", data, *problem, *options, "--out", "run", "--force", ranks=ranks)

    def scored(self, rows, *options, header=HEADER, ranks=None):
        self.write("new.csv", [header, *rows])
        self.succeed("predict", "run", "new.csv", *options, "--out", "scored.csv", ranks=ranks)
        return [
            {name: parsed(cell) for name, cell in row.items()}
            | {"flags": row["flags"].split(";") if row["flags"] else []}
            for row in self.read_csv("scored.csv")
        ]

    def test_the_default_finds_each_kind_of_fault_and_names_its_signal(self):
        self.fit()
        self.assertLess(sum(row["alarm"] for row in self.scored(cycles(2))), 15)
        for fault, (_, causes) in FAULTS.items():
            with self.subTest(fault):
                alarms = [
                    row["cause"] for row in self.scored(cycles(2, fault=fault))[1000:1300] if row["alarm"]
                ]
                self.assertGreater(len(alarms), 240)
                self.assertGreater(sum(cause in causes for cause in alarms), 0.9 * len(alarms))

    def test_the_false_alarm_rate_holds_on_new_healthy_rows(self):
        self.write("long.csv", [HEADER, *cycles(1, 40000)])
        self.fit("--false-alarm-rate", 0.05, data="long.csv")
        self.write("new.csv", [HEADER, *cycles(2, 20000)])
        self.assertAlmostEqual(self.ask("evaluate", "run", "new.csv")["false_alarm_rate"], 0.05, delta=0.015)

    def test_a_score_uses_only_the_past(self):
        self.fit()
        rows = cycles(2, 1200, "a contradiction")
        self.assertEqual(self.scored(rows)[:1005], self.scored(rows[:1005]))

    def test_the_same_bytes_on_any_ranks_and_in_stream(self):
        rows = cycles(2, 1500, "a level that moves")
        records = [json.dumps(dict(zip(HEADER, row, strict=True))) for row in rows]
        for ranks, options in [
            (7, []),
            (3, ["--model", "linear", "--lookback", 8]),
            (2, ["--model", "gbt", "--lookback", 6, "--num-trees", 5]),
            (3, ["--model", "gru", "--lookback", 5, "--epochs", 2, "--hidden-size", 8]),
        ]:
            with self.subTest(options):
                self.fit(*options)
                alone = self.contents("run")
                self.fit(*options, ranks=ranks)
                for name in ("model.json", "results.json", "report.html"):
                    self.assertEqual(self.contents("run")[name], alone[name], name)
                self.assert_as_batch(self.pipe(records)[0], self.scored(rows, ranks=ranks))

    def test_a_forecaster_finds_a_jump(self):
        rows = cycles(2, 500)
        rows[330][3] += 8
        for model in ("linear", "mlp", "last-value"):
            with self.subTest(model):
                self.fit("--model", model)
                self.assertEqual(self.scored(rows)[330]["cause"], "flow")

    def test_evaluate_counts_rows_and_episodes_and_stream_alerts_at_both_ends(self):
        self.fit("--false-alarm-rate", 0.02)
        rows = cycles(2, 3000, "a frozen reading", faulty=[*range(1000, 1300), *range(2000, 2003)])
        alarms = [row["alarm"] for row in self.scored(rows)]
        pairs = list(zip([row[-1] for row in rows], alarms, strict=True))
        found = json.loads(
            self.succeed("evaluate", "run", "new.csv", "--json", "--report", "a.html", ranks=3).stdout
        )
        hits, false, missed = pairs.count((1, 1)), pairs.count((0, 1)), pairs.count((1, 0))
        self.assertAlmostEqual(found["precision"], hits / (hits + false))
        self.assertAlmostEqual(found["recall"], hits / 303)
        self.assertAlmostEqual(found["f1"], 2 * hits / (2 * hits + false + missed))
        self.assertAlmostEqual(found["false_alarm_rate"], false / 2697)
        self.assertEqual([fault["rows"] for fault in found["faults"]], [300, 3])
        self.assertEqual(found["faults"][0]["delay"], alarms.index(1, 1000) - 1000)
        runs = [
            [t for t, _ in run]
            for alarm, run in itertools.groupby(enumerate(alarms), lambda pair: pair[1])
            if alarm
        ]
        self.assertEqual(
            [(int(one["start"]), int(one["end"])) for one in found["episodes"]],
            [(run[0], run[-1]) for run in runs],
        )
        self.assertIn("threshold", (self.folder / "a.html").read_text())

        lines = [",".join(map(str, row)) for row in [HEADER, *rows]]
        alerts = [(one["alert"], one["time"]) for row in self.pipe(lines)[0] for one in row.get("alerts", [])]
        expected = [one for run in runs for one in (("anomaly_start", run[0]), ("anomaly_end", run[-1] + 1))]
        self.assertEqual(alerts, [one for one in expected if one[1] < len(rows)])

    def test_faulty_training_rows_that_a_filter_leaves_out_change_nothing(self):
        models = []
        for fault in ("a level that moves", "a constant that changes"):
            self.write("mixed.csv", [HEADER, *cycles(1, 4000, fault, [*range(500, 600), *range(3500, 3600)])])
            self.fit("--where", "anomaly == 0", data="mixed.csv")
            model = self.read_json("run/model.json")
            models.append((model["threshold"], model["checks"]))
        self.assertEqual(*models)

    def test_a_dot_leaves_out_labels_counters_and_text(self):
        self.write(
            "more.csv",
            [[*HEADER, "parts", "operator"], *([*row, 7 * row[0], "Kim"] for row in cycles(1, 500))],
        )
        self.succeed("train", "more.csv", "--formula", "~ .", "--out", "run")
        self.assertEqual(self.ask("inspect", "run")["watched_signals"], HEADER[1:-1])

    def test_conditions(self):
        def machine(seed, worn):
            draw = random.Random(seed)
            speeds = [draw.choice([1, 2, 3]) for _ in range(2000)]
            return [
                [t, s, 50 * s + draw.gauss(0, 1) + 4 * (worn and t >= 1000)] for t, s in enumerate(speeds)
            ]

        self.write("speeds.csv", [["time", "speed", "force"], *machine(1, False)])
        self.fit("--conditions", "speed", data="speeds.csv", formula="~ force")
        alarms = [row["alarm"] for row in self.scored(machine(2, True), header=["time", "speed", "force"])]
        self.assertLess(sum(alarms[:1000]), 10)
        self.assertGreater(sum(alarms[1000:]), 950)

    def test_the_default_finds_both_faults_in_a_log_of_reports(self):
        fleet = [
            "simulate",
            "--machines",
            1,
            "--tools",
            4,
            "--rows",
            40000,
            "--report-every",
            2,
            "--format",
            "csv",
        ]
        self.succeed(*fleet, "--out", "good")
        self.fit("--pivot", "name,value", data="good", formula="~ .")
        for fault, signal in (("speed", "angular_velocity"), ("frozen", "current")):
            with self.subTest(fault):
                self.succeed(*fleet, "--faults", fault, "--seed", 2, "--out", fault)
                found = self.ask("evaluate", "run", fault)
                self.assertEqual({(one["found"], one["cause"]) for one in found["faults"]}, {(True, signal)})
                self.assertLess(found["false_alarm_rate"], 0.03)

    def test_mistakes(self):
        train = ["train", "healthy.csv", "--out", "run", "--formula"]
        self.refuse(*train, "load ~ .", "--task", "anomaly", mentions=['starts with "~"'])
        self.refuse(*train, "~ .", "--task", "regression", "--model", "gbt", mentions=["--task anomaly"])
        self.refuse(*train, "~ .", "--model", "forest", mentions=["for anomalies"])
        self.refuse(*train, "~ .", "--false-alarm-rate", 1e-5, mentions=["held-out rows"])
        self.refuse(*train, "~ .", "--where", "time < 20", mentions=["too few"])
        self.refuse("tune", *train[1:], "~ .", "--model", "checks,gru", mentions=["train"])
        self.fit(formula="~ load + anomaly")
        self.refuse("evaluate", "run", "healthy.csv", "--label", "anomaly", mentions=["give the faults away"])


if __name__ == "__main__":
    unittest.main()
