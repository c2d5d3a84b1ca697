"""The flag drift:COLUMN, on tools whose four sensors all rise with wear."""

import json
import random
import unittest

from live import LiveTest

SENSORS = {"force": (100, 0.6), "current": (50, 0.8), "vibration": (3, 1.0), "sound": (7, 0.3)}
HEADER = ["tool", "cut", "feed", *SENSORS, "wear"]


def tools(seed, count, gains=None, start=0):
    """From the cut `start` on, the sensors in `gains` read that many times too much."""
    draw = random.Random(seed)
    rows = []
    for tool in range(count):
        length, feed = draw.randint(180, 260), draw.choice([1, 1.05, 1.1])
        own = {name: draw.gauss(1, 0.02) for name in SENSORS}
        for cut in range(length):
            wear = (cut / length) ** 1.5
            gain = gains if gains and cut >= start else {}
            readings = [
                round(
                    level * (1 + rise * wear) * feed * own[name] * draw.gauss(1, 0.05) * gain.get(name, 1), 4
                )
                for name, (level, rise) in SENSORS.items()
            ]
            rows.append([tool, cut, feed, *readings, wear])
    return rows


class Drift(LiveTest):
    def setUp(self):
        super().setUp()
        self.write("train.csv", [HEADER, *tools(1, 15)])
        self.fit()

    def fit(self, formula="wear ~ .", *options, ranks=None):
        problem = ["--formula", formula, "--order", "cut", "--model", "linear", "--no-report"]
        self.succeed("train", "train.csv", *problem, *options, "--out", "run", "--force", ranks=ranks)

    def flags(self, rows, *options, ranks=None):
        self.write("new.csv", [HEADER, *rows])
        self.said = self.succeed("predict", "run", "new.csv", *options, "--out", "p.csv", ranks=ranks).stderr
        return [row["flags"].split(";") if row["flags"] else [] for row in self.read_csv("p.csv")]

    def shares(self, rows, start=0):
        """By sensor, the share of the rows from that cut on in which it is said to have drifted."""
        flags = [own for row, own in zip(rows, self.flags(rows), strict=True) if row[1] >= start]
        return {name: sum(f"drift:{name}" in own for own in flags) / len(flags) for name in SENSORS}

    def test_worn_and_new_healthy_tools_are_not_flagged(self):
        rows = tools(2, 40)
        self.assertLess(sum(self.shares(rows).values()), 0.01)
        self.assertLess(sum(self.shares([row for row in rows if row[1] >= 130]).values()), 0.01)

    def test_a_wrong_gain_is_named_and_no_other_sensor(self):
        for name in SENSORS:
            for gain, start in ((1.25, 0), (0.8, 100)):
                with self.subTest(name, gain=gain):
                    shares = self.shares(tools(3, 5, {name: gain}, start), start + 40)
                    self.assertGreater(shares.pop(name), 0.9)
                    self.assertLess(sum(shares.values()), 0.05)
        self.assertIn("drift:sound (", self.said)
        self.assertGreater(self.ask("evaluate", "run", "new.csv")["flags"]["drift:sound"], 300)

    def test_a_gain_of_all_sensors_is_not_taken_for_wear(self):
        self.assertGreater(max(self.shares(tools(4, 5, dict.fromkeys(SENSORS, 1.25)), 40).values()), 0.5)

    def test_a_flag_uses_only_the_past(self):
        rows = tools(5, 1, {"force": 1.25}, 100)
        flags = self.flags(rows)
        self.assertFalse(any(flags[:100]))
        self.assertEqual(self.flags(rows[:150]), flags[:150])

    def test_gaps_and_one_wild_reading_are_no_drift(self):
        rows = tools(6, 3)
        for row in rows:
            row[3] = "" if 60 < row[1] < 120 else row[3]
            row[4] = 1e9 if row[1] == 150 else row[4]
        self.assertEqual(sum(self.shares(rows).values()), 0)

    def test_a_sensor_that_seldom_reports_is_not_judged_by_its_few_values(self):
        rows = [[*row[:3], row[3] if row[1] % 20 == 0 else "", *row[4:]] for row in tools(2, 20)]
        self.assertEqual(self.shares(rows)["force"], 0)

    def test_a_wild_reading_in_training_does_not_hide_a_drift(self):
        rows = tools(1, 15)
        rows[500][3] = 1e5
        self.write("train.csv", [HEADER, *rows])
        self.fit()
        self.assertGreater(self.shares(tools(3, 5, {"force": 1.25}), 40)["force"], 0.9)

    def test_rows_may_be_shuffled_or_newest_first(self):
        def check():
            return self.read_json("run/model.json")["drift"]

        rows = tools(3, 5, {"force": 1.25}, 100)
        flags, trained = self.flags(rows), check()
        self.assertEqual(len(trained["ages"]), 5)
        self.assertEqual(self.flags(rows[::-1]), flags[::-1])
        places = random.Random(1).sample(range(len(rows)), len(rows))
        self.assertEqual(self.flags([rows[k] for k in places], ranks=3), [flags[k] for k in places])
        training = tools(1, 15)
        self.write("train.csv", [HEADER, *random.Random(2).sample(training, len(training))])
        self.fit(ranks=3)
        self.assertEqual((check()["block_rows"], check()["ages"]), (trained["block_rows"], trained["ages"]))
        self.assertLess(sum(self.shares(tools(2, 40)).values()), 0.01)

    def test_an_order_that_is_text_or_has_a_gap_is_not_used(self):
        for cell in ("", "first"):
            rows = tools(1, 15)
            self.write("train.csv", [HEADER, *([row[0], f"{cell}{row[1] or ''}", *row[2:]] for row in rows)])
            self.fit()
            self.assertNotIn("ages", self.read_json("run/model.json")["drift"])

    def test_tools_of_a_few_rows_are_checked_row_by_row(self):
        self.write("train.csv", [HEADER, *(row for row in tools(1, 15) if row[1] % 20 == 0)])
        self.fit()
        self.assertTrue(all("drift:force" in flags for flags in self.flags(tools(3, 1, {"force": 1.5}))))

    def test_two_machines_with_many_lives_are_enough(self):
        self.write("train.csv", [HEADER, *([row[0] // 8, *row[1:]] for row in tools(1, 16))])
        self.fit()
        self.assertGreater(self.shares(tools(3, 5, {"force": 1.25}), 40)["force"], 0.9)

    def test_the_same_on_any_ranks_and_in_stream(self):
        rows = [[0, cut, *row[2:]] for cut, row in enumerate(tools(7, 4, {"current": 1.3}, 70))]
        rows += [[row[0] + 1, *row[1:]] for row in tools(8, 3, {"force": 1.25, "sound": 1.4}, 50)]
        mixed = sorted(rows, key=lambda row: row[1])
        for formula, given in (("wear ~ .", rows), ("wear ~ . + roll_mean(force, 5)", mixed)):
            self.fit(formula)
            alone = self.contents("run")["model.json"]
            self.fit(formula, ranks=7)
            self.assertEqual(self.contents("run")["model.json"], alone)
            flags = self.flags(given)
            self.assertIn(["drift:force", "drift:sound"], flags)
            self.assertEqual(self.flags(given, ranks=7), flags)
            records = [json.dumps(dict(zip(HEADER, row, strict=True))) for row in given]
            self.assertEqual([line["flags"] for line in self.pipe(records)[0]], flags)

    def test_rows_that_a_filter_leaves_out_do_not_count(self):
        def with_idle_rows(rows):
            return [one for row in rows for one in (row, [*row[:3], 0, 0, 0, 0, row[7]])]

        self.write("train.csv", [HEADER, *with_idle_rows(tools(1, 15))])
        rows = tools(9, 2, {"force": 1.25}, 100)
        expected = self.flags(rows)
        self.fit("wear ~ .", "--where", "force > 0")
        self.assertEqual(self.flags(with_idle_rows(rows), "--where", "force > 0", ranks=3), expected)


if __name__ == "__main__":
    unittest.main()
