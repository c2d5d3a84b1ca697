"""--task anomaly, on a machine that repeats a cycle."""

import itertools
import json
import math
import random
import statistics
import unittest
from pathlib import Path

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


def slow(draw, memory):
    """A level with a standard deviation of 1, which keeps that share of itself from row to row."""
    level = draw.gauss(0, 1)
    while True:
        level = memory * level + draw.gauss(0, math.sqrt(1 - memory**2))
        yield level


# Each machine yields rows of the signals a, b and c. Its fault is in a, and `faults` is 1 while that lasts.
def circling(draw, faults):
    for t, fault in enumerate(faults, draw.randrange(40)):
        a, b = (1 - 0.4 * fault) * math.sin(t * math.pi / 20), math.cos(t * math.pi / 20)
        yield draw.gauss(a, 0.02), draw.gauss(b, 0.02), draw.gauss(0, 1)


def slowly_loaded(draw, faults):
    for fault, load in zip(faults, slow(draw, 0.998), strict=False):
        yield draw.gauss(load + fault, 0.02), draw.gauss(load, 0.02), draw.gauss(-load, 0.02)


def overheating(draw, faults):
    for heat, level in zip(itertools.accumulate(faults), slow(draw, 0.9995), strict=False):
        yield round(60 + 3 * level + min(heat, 40), 1), draw.gauss(0, 1), 1


def shaking(draw, faults):
    for fault in faults:
        yield draw.gauss(0, 1 + 3 * fault), draw.gauss(0, 1), draw.gauss(0, 1)


def with_a_late_setting(draw, faults):
    for t, fault in enumerate(faults):
        yield draw.gauss(4 * fault, 1), draw.gauss(0, 1), 3 if t < 0.9 * len(faults) else 4


def with_a_glitch(draw, faults):
    for t, fault in enumerate(faults):
        yield 900 if t == 100 and not any(faults) else draw.gauss(4 * fault, 1), draw.gauss(0, 1), 0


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

    def assert_finds_fault(self, machine, header):
        draw = random.Random(1)
        self.write("own.csv", [header, *machine(draw, [0] * 1200)])
        self.fit(data="own.csv", formula="~ .")
        rows = self.scored(machine(draw, [0] * 400 + [1] * 200), header=header)
        self.assertLess(sum(row["alarm"] for row in rows[:400]), 8)
        self.assertGreater(sum(row["alarm"] for row in rows[400:]), 140)
        return statistics.mode(row["cause"] for row in rows[400:] if row["alarm"])

    def test_the_default_finds_the_faults_of_other_machines(self):
        for machine in (circling, slowly_loaded, overheating, shaking, with_a_late_setting, with_a_glitch):
            with self.subTest(machine.__name__):
                cause = self.assert_finds_fault(machine, ["a", "b", "c"])
                # Off a circle, either coordinate may be the wrong one.
                self.assertIn(cause, "ab" if machine is circling else "a")

    def test_a_contradiction_among_many_signals_with_few_rows(self):
        def machine(draw, faults):
            for fault in faults:
                level = draw.gauss(0, 1)
                yield [draw.gauss(level + (fault and not k), 0.2) for k in range(150)]

        self.assertEqual(self.assert_finds_fault(machine, [f"s{k}" for k in range(150)]), "s0")

    def test_a_constant_in_single_precision_is_no_anomaly(self):
        self.write("own.csv", [["a", "b"], *([row[3], 3.3] for row in cycles(1, 500))])
        self.fit(data="own.csv", formula="~ .")
        rows = [[row[3], 3.299999952316284] for row in cycles(1, 50)]
        self.assertFalse(any(row["alarm"] for row in self.scored(rows, header=["a", "b"])))

    def test_a_stored_detector_scores_as_worked_out_from_its_file(self):
        # It stands for those that users have saved; never change it.
        path = Path(__file__).parent / "reference" / "detector-v2.json"
        model = json.loads(path.read_text())
        checks = {check["name"]: check for check in model["checks"]}
        draw = random.Random(1)
        rows = [[draw.gauss(math.sin(t), 0.05) for _ in "ab"] for t in range(90)]
        rows[20][0], rows[30:36], rows[45:70] = 4, [[a, -b] for a, b in rows[30:36]], [rows[45]] * 25
        offsets, scales = model["input_offsets"], model["input_factors"]
        z = [[(row[k] - offsets[k]) * scales[k] for k in (0, 1)] for row in rows]

        def outside(ranges, k, value):
            return value - min(max(value, ranges["least"][k]), ranges["most"][k])

        def course(own, t, k):
            inputs = [1, *(z[t - lag][k] for lag in range(1, 6))]
            return (
                z[t][k] - sum(w * x for w, x in zip(own["weights"][k::2], inputs, strict=True))
                if t > 4
                else 0
            )

        def state(own, t, k):
            point = [
                own["weights"][i] * (x - outside(own["seen"], i, x) + outside(own["plausible"], i, x))
                for lag in (0, 3)
                for i, x in enumerate(z[t - lag][signal] for signal in own["signals"])
            ]
            states = [own["states"][first : first + 4] for first in range(0, len(own["states"]), 4)]
            nearest, i = min(states, key=lambda one: math.dist(one, point)), own["signals"].index(k)
            return (point[i] - nearest[i]) / own["weights"][i] if t > 2 else 0

        errors = {
            "course": course,
            "range": lambda own, t, k: outside(own, k, rows[t][k]) * scales[k],
            "relation": lambda own, t, k: sum(
                w * x for w, x in zip(own["weights"][3 * k : 3 * k + 3], [*z[t], 1], strict=True)
            ),
            "state": state,
            "stuck": lambda own, t, k: sum(row[k] == rows[t][k] for row in rows[: t + 1]),
        }

        def score(name, mean, t, k):
            last = [errors[name](checks[name], s, k) for s in range(max(0, t + 1 - mean["rows"]), t + 1)]
            if "usual_sizes" in mean:
                return (sum(map(abs, last)) / mean["rows"] - mean["usual_sizes"][k]) * mean["factors"][k]
            return abs(sum(last)) / mean["rows"] * mean["factors"][k]

        self.write("new.csv", [["a", "b"], *rows])
        self.succeed("predict", path, "new.csv", "--out", "p.csv")
        deciding = set()
        for t, row in enumerate(self.read_csv("p.csv")):
            expected, name = max(
                (score(name, mean, t, k), name)
                for name in errors
                for mean in checks[name]["means"]
                for k in (0, 1)
            )
            deciding.add(name)
            self.assertAlmostEqual(float(row["score"]), expected, places=4)
            self.assertEqual(row["alarm"], str(int(expected > model["threshold"])))
        self.assertGreaterEqual(deciding, {"course", "relation", "state", "stuck"})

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
            self.assertIn('"anomaly" is 1 in 200 rows', self.fit(data="mixed.csv").stderr)
            self.assertNotIn("Warning", self.fit("--where", "anomaly == 0", data="mixed.csv").stderr)
            model = self.read_json("run/model.json")
            models.append((model["threshold"], model["checks"]))
        self.assertEqual(*models)

    def test_a_dot_leaves_out_labels_counters_text_and_empty_columns(self):
        self.write(
            "more.csv",
            [
                [*HEADER, "parts", "operator", "spare"],
                *([*row, 7 * row[0], "Kim", ""] for row in cycles(1, 500)),
            ],
        )
        self.succeed("train", "more.csv", "--formula", "~ .", "--out", "run")
        self.assertEqual(self.ask("inspect", "run")["watched_signals"], HEADER[1:-1])
        self.refuse("train", "more.csv", "--formula", "~ load + spare", "--out", "other", mentions=["empty"])
        self.refuse("evaluate", "run", "more.csv", "--label", "operator", mentions=["comparison"])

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
        self.refuse("evaluate", "run", "healthy.csv", "--label", "anomaly", mentions=["reveal the faults"])


if __name__ == "__main__":
    unittest.main()
