"""`stream` and `replay` with brokers that fail, and scorers that come, go and are killed.

Words on the command line choose among the tests. A kill takes six seconds, so five seeded runs have four
each. WEARCAST_KILLS=20 gives each that many.
"""

import json
import os
import random
import subprocess
import sys
import time
from functools import partialmethod

from brokers import QUICK, KafkaTest, main
from harness import PROGRAM, REPOSITORY
from live import COLUMNS, as_json, tool_rows
from scram_broker import ScramBroker

KILLS = int(os.environ.get("WEARCAST_KILLS", "4"))
PRODUCE, UNKNOWN_TOPIC, TOPIC_AUTHORIZATION_FAILED = 0, 3, 29
ONE = [row for row in tool_rows(2) if row[:2] == [1, 1]]


class Faults(KafkaTest):
    def replay(self, rows, rate=0):
        name = self.write(f"part{self.started}.csv", [COLUMNS, *rows])
        return self.start("replay", name, "--topic", "in", "--rate", rate)

    def assert_alerts(self, expected, threshold):
        """Each tool's is there, and all its copies are the same."""
        first = {}
        for row in expected:
            if row["prediction"] < threshold:
                first.setdefault(f"below:{threshold}:{row['machine']:g}/{row['tool']:g}", row)
        alerts = self.messages("alerts")
        self.assertGreater(len(first), 0)
        self.assertEqual({alert["alert_id"] for alert in alerts}, set(first))
        self.assert_as_batch(alerts, [first[alert["alert_id"]] for alert in alerts])

    def lose_nothing(self, seed):
        draw = random.Random(seed)
        self.train()
        # Tools are mounted one after another, so that alerts fall into all parts of the run.
        rows = sorted(tool_rows(seed + 10, machines=4, tools=8), key=lambda row: row[2] + 60 * row[1])
        expected = self.batch(rows)
        size = len(rows) // (KILLS + 3) + 1
        parts = [rows[start : start + size] for start in range(0, size * (KILLS + 3), size)]

        scorer = self.scorer("--alert-below", 40)
        for kill in range(KILLS):
            self.await_words(scorer, "Took over")
            if kill == KILLS // 3:
                feed = self.replay(parts.pop(0), size)
                time.sleep(0.5)
                self.cluster.set_down()
                # Shorter or longer than a session.
                time.sleep(5 if seed % 2 == 0 else 1)
                self.cluster.set_up()
                self.ends(feed)
            if kill == KILLS // 2:
                feed = self.replay(parts.pop(0), size / 3)
                second = self.scorer("--alert-below", 40)
                self.await_words(second, "Took over")
                self.ends(feed)
                feed = self.replay(parts.pop(0), size)
                time.sleep(0.5)
                self.stop(second)
                self.ends(feed)
            feed = self.replay(parts.pop(0), size * 3)
            time.sleep(draw.uniform(0.05, 0.4))
            self.assertIsNone(scorer.poll(), scorer.said())
            scorer.kill()
            scorer = self.scorer("--alert-below", 40)
            self.ends(feed)

        self.until(lambda: self.committed() == len(rows), scorer)
        self.stop(scorer)
        self.assert_all_scored(expected)
        self.assert_alerts(expected, 40)
        self.assertEqual(self.messages("rejects"), [])

    def test_cooperative_scorers_share_the_partitions(self):
        (self.folder / "kafka.conf").write_text(QUICK + "partition.assignment.strategy=cooperative-sticky\n")
        self.train()
        rows = tool_rows(4)
        first = self.scorer("--alert-below", 40)
        self.ends(self.replay(rows[:300]))
        self.until(lambda: self.committed() == 300, first)
        second = self.scorer("--alert-below", 40)
        self.await_words(second, "with a saved state")
        self.ends(self.replay(rows[300:700]))
        self.until(lambda: self.committed() == 700, first, second)
        self.stop(first)
        self.ends(self.replay(rows[700:]))
        self.until(lambda: self.committed() == len(rows), second)
        self.stop(second)
        self.assert_all_scored(self.batch(rows))
        self.assert_alerts(self.batch(rows), 40)

    def send_a_failing_tool(self):
        self.train()
        for partition in (0, 1):
            self.cluster.set_leader("in-alerts", partition, 2)
        self.send([as_json(row) for row in ONE])
        return self.batch(ONE)

    def test_killed_between_reading_a_record_and_delivering_its_alert(self):
        expected = self.send_a_failing_tool()
        self.cluster.set_down(2)
        scorer = self.scorer("--alert-below", 40)
        self.until(lambda: len(self.messages("predictions")) >= len(ONE), scorer)
        time.sleep(1)
        scorer.kill()
        self.assertEqual(self.committed(), 0)
        self.cluster.set_up(2)
        self.assertEqual(self.messages("alerts"), [])
        self.score_all("--alert-below", 40)
        self.assert_alerts(expected, 40)
        self.assertEqual(self.committed(), len(ONE))

    def test_a_delivery_that_fails_for_good_commits_nothing(self):
        expected = self.send_a_failing_tool()
        self.cluster.fail_next(2, PRODUCE, TOPIC_AUTHORIZATION_FAILED)
        self.assertIn("topic in-alerts was not delivered", self.ends(self.scorer("--alert-below", 40), 1))
        self.assertEqual(self.committed(), 0)
        self.score_all("--alert-below", 40)
        self.assert_alerts(expected, 40)

    def test_the_brokers_are_gone_at_shutdown(self):
        expected = self.send_a_failing_tool()
        self.cluster.set_down(2)
        scorer = self.scorer("--alert-below", 40)
        self.until(lambda: len(self.messages("predictions")) >= len(ONE), scorer)
        self.cluster.set_down()
        self.assertIn("did not confirm", self.stop(scorer, 1))
        self.cluster.set_up()
        self.score_all("--alert-below", 40)
        self.assert_all_scored(expected)
        self.assert_alerts(expected, 40)


for seed in range(1, 6):
    name = f"test_kills_an_outage_and_a_second_scorer_lose_nothing_{seed}"
    setattr(Faults, name, partialmethod(Faults.lose_nothing, seed))


class Restarts(KafkaTest):
    def test_a_value_that_hovers_raises_one_alert_across_a_restart(self):
        self.train("life ~ load", "linear", rows=[[*row[:7], row[3]] for row in tool_rows(1)])
        lines = [as_json(ONE[0], time=time, load=life) for time, life in enumerate([11, 9, 11, 9, 8])]
        for half in (lines[:3], lines[3:]):
            self.send(half)
            self.score_all("--alert-below", 10)
        self.assertEqual([line["time"] for line in self.messages("predictions")], [0, 1, 2, 3, 4])
        self.assertEqual(
            [(key, alert["alert_id"], alert["offset"]) for key, alert in self.keyed("in-alerts")],
            [("1/1", "below:10:1/1", 1)],
        )

    def test_an_episode_of_alarms_goes_on_across_a_restart(self):
        draw = random.Random(1)
        self.write("healthy.csv", [["time", "x"], *([time, draw.gauss(0, 1)] for time in range(500))])
        self.succeed("train", "healthy.csv", "--formula", "~ x", "--out", "run")
        lines = [json.dumps({"time": t, "x": draw.gauss(20 if 30 <= t < 50 else 0, 1)}) for t in range(90)]
        for part in (lines[:40], lines[40:]):
            self.send(part)
            self.score_all()
        alarms = [line["alarm"] for line in self.messages("predictions")]
        self.assertEqual(
            [(alert["alert_id"], alert["time"]) for alert in self.messages("alerts")],
            [("anomaly_start@30:all rows", 30), ("anomaly_end@30:all rows", alarms.index(0, 50))],
        )

    def test_drift_stays_flagged_across_a_restart(self):
        self.train("life ~ load + heat", "linear")
        rows = [[*row[:3], row[3] * (1.3 if row[2] >= 30 else 1), *row[4:]] for row in ONE]
        for part in (rows[:17], rows[17:65], rows[65:]):
            self.send([as_json(row) for row in part])
            self.score_all()
        expected = self.batch(rows)
        self.assertIn("drift:load", expected[65]["flags"])
        self.assert_as_batch(self.messages("predictions"), expected)

    def test_another_model_keeps_the_windows_only_if_its_terms_are_the_same(self):
        self.train()
        self.train(model="linear", out="refitted")
        self.train("life ~ roll_mean(load, 6) + drift(load, 8)", out="other")
        lines = [as_json(row) for row in ONE]
        for start, model in ((0, "run"), (30, "refitted"), (60, "other")):
            self.send(lines[start : start + 30])
            said = self.score_all(model=model)
        self.assertIn("other history terms", said)
        predictions = self.messages("predictions")
        self.assert_as_batch(predictions[30:60], self.batch(ONE, model="refitted")[30:60])
        self.assertEqual([line["partial_history"] for line in predictions], [False] * 60 + [True] * 30)
        self.assertEqual(
            [(alert["alert"], alert["time"]) for alert in self.messages("alerts")], [("partial_history", 60)]
        )

    def test_a_network_keeps_its_window_over_a_restart_and_a_new_one_keeps_the_terms(self):
        network = ["life ~ heat + drift(load, 8)", "gru", "--lookback", 4, "--epochs", 1, "--resample", 1]
        self.train(*network)
        self.train(*network, rows=tool_rows(3), out="refitted")
        self.train(network[0], "linear", "--resample", 1, out="linear")
        self.write("before.csv", [COLUMNS, *ONE[:60]])
        lines = [as_json(row) for row in ONE]
        for start, end, model, more in [
            (0, 10, "linear", []),
            (10, 20, "run", []),
            (20, 40, "run", []),
            (40, 42, "refitted", []),
            (42, 60, "refitted", []),
            (60, 70, "run", ["--history", "before.csv"]),
        ]:
            self.send(lines[start:end])
            self.score_all(*more, model=model)
        predictions, expected = self.messages("predictions"), self.batch(ONE)
        self.assert_as_batch(predictions[13:40] + predictions[60:], expected[13:40] + expected[60:70])
        self.assert_as_batch(predictions[43:60], self.batch(ONE, model="refitted")[43:60])
        flagged = [line["time"] for line in predictions if "short_window" in line["flags"]]
        self.assertEqual(flagged, [10, 11, 12, 40, 41, 42])

    def test_csv_history_and_rejects(self):
        self.train()
        rows = [[*row[:6], "steel", row[7]] for row in ONE]
        lines = [";".join(map(str, row)).replace(".", ",") for row in [COLUMNS, *rows[40:]]]
        self.write("before.csv", [COLUMNS, *rows[:40]])
        self.send([*lines[:20], "1;2", lines[19]])
        self.send(["no header came here"], partition=1)
        self.score_all("--history", "before.csv")
        self.send(lines[20:])
        self.score_all()
        self.assertEqual(len(self.assert_all_scored(self.batch(rows)[40:])), len(rows) - 40)
        rejects = sorted(
            (reject["partition"], reject["offset"], reject["rejected"]) for reject in self.messages("rejects")
        )
        self.assertEqual(rejects, [(0, 20, "unreadable"), (0, 21, "duplicate"), (1, 0, "unreadable")])

    def test_records_that_the_brokers_dropped_unread_leave_partial_histories(self):
        self.train()
        self.send([as_json(row) for row in ONE[:5]])
        self.score_all()
        for row in ONE[5:15]:
            self.send([as_json(row, padding="x" * 900000)])
        self.assertIn("no longer has offset 5", self.score_all())
        self.assertEqual({line["partial_history"] for line in self.messages("predictions")[5:]}, {True})


class MorePartitions(KafkaTest):
    """The mock cluster cannot add partitions, so the tests send a tool where more of them would."""

    partitions = 2

    def setUp(self):
        super().setUp()
        # Without an order that is the tool's age, nothing in a record shows that the tool is in mid-life.
        self.train(rows=[[*row[:2], row[2] + 1000 * row[1], *row[3:]] for row in tool_rows(1, tools=4)])

    def flags(self, tool):
        lines = [line for line in self.messages("predictions") if line["tool"] == tool]
        return [line["partial_history"] for line in lines if line["partition"] == 1]

    def test_a_tool_that_moves_to_another_scorer_is_marked(self):
        lines = {tool: [as_json(row, tool=tool) for row in ONE] for tool in (1, 2, 3)}
        self.send(lines[1][:10])
        first = self.scorer()
        self.until(lambda: self.committed() == 10, first)
        second = self.scorer()
        self.await_words(second, "Took over")
        self.await_words(first, "Took over", 2)
        # Tool 1 was saved before the scorers took over. The earlier records of tool 2 are scored last.
        self.send([*lines[1][10:20], *lines[2][10:20], *lines[3][:10]], partition=1)
        self.until(lambda: self.committed() == 40, first, second)
        self.send(lines[2][:10])
        self.until(lambda: self.committed() == 50, first, second)
        time.sleep(2)
        self.send(lines[2][20:21], partition=1)
        self.until(lambda: self.committed() == 51, first, second)
        self.assertEqual(self.flags(1), [True] * 10)
        self.assertEqual(self.flags(2), [None] * 10 + [True])
        self.assertEqual(self.flags(3), [None] * 10)

    def test_a_state_is_found_after_the_state_topic_has_grown(self):
        self.cluster.create_topic("small", 1)
        self.send([as_json(row) for row in ONE[:30]], partition=1)
        self.score_all("--state-topic", "small")
        states = self.folder / "states"
        address = ["-b", self.cluster.address, "-K", "=KEY=", "-D", "=END="]
        with states.open("wb") as file:
            subprocess.run(["kcat", *address, "-C", "-e", "-q", "-t", "small"], stdout=file, check=True)
        subprocess.run(["kcat", *address, "-P", "-t", "in-state", "-p", "0", "-l", states], check=True)
        self.send([as_json(row) for row in ONE[30:]], partition=1)
        self.score_all()
        self.assertEqual(len(self.assert_all_scored(self.batch(ONE))), len(ONE))


class Clients(KafkaTest):
    def test_replay_keys_by_tool_and_keeps_its_pace(self):
        rows = tool_rows(5)[:300]
        self.write("data.csv", [COLUMNS, *rows])
        start = time.monotonic()
        self.ends(self.start("replay", "data.csv", "--topic", "in", "--rate", 200))
        self.assertGreater(time.monotonic() - start, 299 / 200)
        sent = [(f"{row[0]}/{row[1]}", json.loads(as_json(row))) for row in rows]
        self.assertEqual(
            sorted(self.keyed("in"), key=lambda pair: pair[0]), sorted(sent, key=lambda pair: pair[0])
        )

    def test_settings_pass_through_and_secrets_stay_hidden(self):
        self.train()
        secret = "s3cr3t.w0rd"
        sasl = "security.protocol=sasl_plaintext\nsasl.mechanism=PLAIN\nsasl.username=me\n"
        for settings, status, words in (
            (f"{sasl}sasl.password={secret}\ndebug=all", 1, "SASL"),
            (
                f"security.protocol=ssl\nssl.key.password={secret}\nssl.ca.location={secret}",
                2,
                "ssl.ca.location",
            ),
            (f"sasl.password {secret}", 2, "line 1"),
            (f"sasl.password=\n{secret}=", 2, "line 2"),
            (f"acks=all\nsecurity.protocol={secret}", 2, "line 2"),
            (f'sasl.jaas.config=Module password="{secret}";', 2, "sasl.username"),
            ("enable.auto.commit=true", 2, "commits an offset itself"),
            ("acks=0", 2, "commits an offset itself"),
            ("enable.idempotence=false\nacks=1", 2, "line 2: this acks is not possible"),
            ("enable.idempotence=false\ntopic.request.required.acks=1", 2, "all replicas"),
            ("max.in.flight=5\nenable.idempotence=false", 2, "out of order"),
            ("enable.idempotence=false\nqueuing.strategy=lifo", 2, "out of order"),
            ("partitioner=random", 2, "one partition"),
            ("topic.metadata.refresh.interval.ms=-1", 2, "never be scored"),
        ):
            (self.folder / "kafka.conf").write_text(settings)
            said = self.ends(self.scorer("--connect-timeout", 0.1), status)
            self.assertIn(words, said)
            self.assertNotIn(secret, said)

    def test_a_refused_scram_login_has_its_cause_named(self):
        self.train()
        self.cluster = ScramBroker()
        self.addCleanup(self.cluster.server_close)
        (self.folder / "kafka.conf").write_text(
            "security.protocol=sasl_plaintext\nsasl.mechanism=SCRAM-SHA-512\nsasl.username=me\nsasl.password=s3cr3t"
        )
        message = self.ends(self.scorer("--connect-timeout", 5), 1).split("wearcast: ")[-1]
        self.assertIn("refused the login", message)
        self.assertEqual({"librdkafka 2.6.1 or later" not in message}, set(self.cluster.kept_nonce))

    def test_a_missing_input_is_named_before_other_topics_are_created(self):
        self.train()
        self.cluster.call("mock_topic_set_error", self.cluster.cluster, "typo", UNKNOWN_TOPIC)
        said = self.ends(self.start("stream", "run", "--input-topic", "typo", "--connect-timeout", 1), 2)
        self.assertIn("Brokers do not create a topic for a program that only reads it", said)
        self.assertNotIn("typo-", self.kcat("-L"))

    def test_the_demonstration(self):
        done = subprocess.run(
            [REPOSITORY / "scripts" / "stream_demo.sh", self.folder],
            env=os.environ | {"WEARCAST": PROGRAM, "WEARCAST_NO_INSTALL": "1"},
            capture_output=True,
            text=True,
            timeout=600,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        alerts = {json.loads(line)["alert_id"] for line in done.stdout.splitlines()}
        self.assertEqual(alerts, {f"below:30:{machine}/{tool}" for machine in range(1, 6) for tool in (1, 2)})
        self.assertRegex(done.stderr, r"rate \d+/s, lag \d+, scored \d+, rejects 0, alerts \d+")


if __name__ == "__main__":
    main(sys.modules[__name__])
