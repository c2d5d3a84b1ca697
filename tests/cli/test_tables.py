"""Labels in other tables and in paths, tables of failures, pivoted logs, and tools without a name."""

import datetime
import json
import random
import subprocess
import unittest

from harness import PROGRAM, ProgramTest

SAVED = ["--save-predictions", "--no-report", "--out", "study", "--force"]
LINEAR = ["--model", "linear", "--no-report", "--out", "run", "--force"]


class TablesTest(ProgramTest):
    def imported(self, *arguments, **options):
        self.told = self.succeed("import", *arguments, "--out", "all.csv", "--force", **options).stderr
        return self.read_csv("all.csv")

    def predicted(self, *arguments):
        self.told = self.succeed("predict", "run", *arguments, "--out", "out.csv").stderr
        return [float(row["prediction"]) for row in self.read_csv("out.csv")]

    def streamed(self, replay, *options):
        records = self.succeed("replay", *replay).stdout
        command = [PROGRAM, "stream", "run", *options]
        done = subprocess.run(command, input=records, cwd=self.folder, capture_output=True, text=True)
        self.told = done.stderr
        return [json.loads(line)["prediction"] for line in done.stdout.splitlines()]

    def column(self, name, *arguments, **options):
        return [row[name] for row in self.imported(*arguments, **options)]


class Joins(TablesTest):
    RUNS = ("runs", "--path", "run_{No}.csv", "--join", "labels.csv")

    def write_runs(self):
        draw = random.Random(1)
        for run in range(1, 7):
            rows = [[draw.gauss(5 + run % 2, 0.2), draw.gauss(90, 2)] for _ in range(5)]
            self.write(f"runs/run_{run:02}.csv", [["current", "speed"], *rows])
        labels = [[run, 3 * run, "worn" if run % 2 else "new"] for run in range(1, 7)]
        self.write("labels.csv", [["No", "feed", "state"], *labels])
        return labels

    def test_labels_in_another_file(self):
        labels = self.write_runs()
        rows = self.imported(*self.RUNS)
        self.assertEqual(
            [[int(row["No"]), int(row["feed"]), row["state"]] for row in rows], sorted(labels * 5)
        )
        self.succeed("tune", *self.RUNS, "--formula", "state ~ . - feed", "--model", "logistic", *SAVED)
        results = self.read_json("study/results.json")
        self.assertEqual(results["dot_took"], ["current", "speed"])
        self.assertTrue(results["validation"]["unseen_tools"])
        self.assertEqual(len({(row["No"], row["fold"]) for row in self.read_csv("study/predictions.csv")}), 6)

        (self.folder / "labels.csv").unlink()
        self.succeed("predict", "study", "runs", "--out", "out.csv")
        self.assertEqual([row["No"] for row in self.read_csv("out.csv")], [row["No"] for row in rows])
        self.write("today.csv", [["current", "speed"], [6, 90]])
        self.succeed("predict", "study", "today.csv", "--out", "today_out.csv")

    def test_a_label_in_the_folders_names(self):
        for run in range(6):
            self.write(f"{['new', 'worn'][run % 2]}/{run // 2}.csv", [["x"], [run % 2 + run / 20], [run % 2]])
        fit = ["--path", "{state}/*.csv", "--formula", "state ~ .", "--model", "tree", *SAVED]
        self.succeed("tune", "new", "worn", *fit)
        self.assertEqual(self.read_json("study/results.json")["validation"]["split_by"], "file")

    def test_a_joined_feature_is_asked_for_and_never_taken_from_the_old_table(self):
        labels = self.write_runs()
        self.write("feeds.csv", [["ID", "feed"], *(row[:2] for row in labels)])
        join = ["--join", "feeds.csv"]
        self.succeed("train", *self.RUNS[:3], *join, "--on", "No=ID", "--formula", "current ~ feed", *LINEAR)
        self.refuse("predict", "run", "runs", "--out", "out.csv", mentions=['"feed"', "--join feeds.csv"])
        expected = self.predicted("runs", *join)
        self.assertEqual(self.streamed([*self.RUNS[:3], *join, "--on", "No=ID"]), expected)
        self.streamed(["runs"])
        self.assertIn("--join feeds.csv", self.told)
        self.refuse("stream", "run", *join, mentions=["replay --join"])

    def test_unmatched_rows_are_counted_and_named(self):
        labels = self.write_runs()
        self.write("runs/labels.csv", [["No", "feed", "state"], *labels[:4], [9, 1, "broken"]])
        rows = self.imported("runs", "--path", "run_{No}.csv", "--join", "runs/labels.csv", ranks=2)
        self.assertEqual(sum(row["state"] == "" for row in rows), 10)
        self.assertIn(
            "no row for 10 of the data's 30 rows, whose joined cells are empty: No = 5, 6.", self.told
        )
        self.assertIn("no row for 1 of its 5 rows: No = 9.", self.told)
        self.assertNotIn("passed over", self.told)

    def test_mistakes(self):
        labels = self.write_runs()
        out = ["--out", "all.csv"]
        self.refuse("import", "runs", "--join", "labels.csv", *out, mentions=["--on", "--path"])
        self.refuse("import", *self.RUNS, "--on", "Nr", *out, mentions=['no column "Nr"'])
        self.refuse("import", *self.RUNS, "--on", "No", "--on", "feed", *out, mentions=["its own --join"])
        self.refuse("import", "runs", "--path", "run_{speed}.csv", *out, mentions=['"speed" already'])
        self.refuse("import", *self.RUNS, "--out", "./labels.csv", "--force", mentions=["input files"])
        self.write("labels.csv", [["No", "feed", "state"], *labels, labels[1]])
        self.refuse("import", *self.RUNS, *out, mentions=["line 8", "No = 2", "line 3"], ranks=2)
        (self.folder / "labels.csv").write_text("No,feed\n" + "1,2\n" * 1_000_001)
        self.refuse("import", *self.RUNS, *out, mentions=["limit of 1,000,000 rows"])

    def test_files_as_a_shell_lists_them_and_a_label_for_every_third(self):
        cuts = [(tool, cut) for tool in range(1, 4) for cut in range(1, 13)]
        for tool, cut in cuts:
            self.write(f"T{tool}/cut_{cut}.csv", [["force"], [cut + tool / 8], [cut * tool % 5]])
        self.write(
            "wear.csv", [["tool", "cut", "vb"], *([*key, sum(key)] for key in cuts if key[1] % 3 == 0)]
        )
        listed = sorted(f"T{tool}/cut_{cut}.csv" for tool, cut in cuts)
        data = [*listed, "--path", "{tool}/cut_{cut}.csv", "--join", "wear.csv"]
        rows = self.imported(*data)[::2]
        self.assertEqual([(int(row["tool"][1]), int(row["cut"])) for row in rows], cuts)
        self.assertEqual([int(float(row["force"])) for row in rows], [cut for _, cut in cuts])
        self.succeed("explore", *data, "--out", "look", ranks=2)
        self.assertIn("formula = vb ~", (self.folder / "look/suggested.ini").read_text())

    def test_the_row_numbers_of_pandas_are_no_key(self):
        self.write("cuts.csv", [["", "cut", "force"], [0, 1, 5], [1, 2, 6], [2, 3, 7]])
        self.write("wear.csv", [["", "cut", "vb"], [0, 1, 10], [1, 3, 30]])
        self.assertEqual(self.column("vb", "cuts.csv", "--join", "wear.csv"), ["10", "", "30"])

    def test_a_checkpoint_notices_a_changed_table(self):
        labels = self.write_runs()
        fit = ["train", *self.RUNS, "--formula", "current ~ feed", "--model", "forest", "--out", "run"]
        self.assertEqual(self.launch(*fit, "--time-limit", 0).returncode, 75)
        self.write("labels.csv", [["No", "feed", "state"], *labels[:5], [6, 1, "new"]])
        self.assertIn("the data differs in feed", self.launch(*fit).stderr)

    def test_chained_joins_give_the_flat_tables_model_and_unlabelled_rows_feed_history(self):
        draw = random.Random(2)
        cuts = [[f"T{tool:02}", cut, draw.randint(1, 99)] for cut in range(1, 61) for tool in range(1, 13)]
        wear = {(tool, cut): draw.randint(1, 999) for tool, cut, _ in cuts if cut % 5 == 0}
        self.write("cuts.csv", [["tool", "cut", "force"], *cuts])
        measured = [[int(tool[1:]), cut, value] for (tool, cut), value in wear.items()]
        self.write("wear.csv", [["Tool", "Cut", "vb"], *draw.sample(measured, len(measured))])
        self.write("tools.csv", [["ID", "grade"], *([f"t-{tool}", f"g{tool % 3}"] for tool in range(1, 13))])
        (self.folder / "grades.csv").write_text("grade;hardness\ng0;0,5\ng1;1,5\ng2;4,25\n")
        flat = [[*row, wear.get((row[0], row[1])), [0.5, 1.5, 4.25][int(row[0][1:]) % 3]] for row in cuts]
        self.write("flat.csv", [["tool", "cut", "force", "vb", "hardness"], *flat])
        fit = ["--formula", "vb ~ hardness + cumsum(force)", "--order", "cut"]
        self.succeed("train", "flat.csv", *fit, *LINEAR)
        expected = self.read_json("run/results.json")
        joins = ["--join", "wear.csv", "--join", "tools.csv", "--on", "tool=ID", "--join", "grades.csv"]
        self.succeed("explore", "cuts.csv", *joins, "--out", "look")
        self.succeed("train", "--config", "look/suggested.ini", *fit, *LINEAR, ranks=3)
        self.assertEqual(self.read_json("run/results.json")["coefficients"], expected["coefficients"])
        self.predicted("cuts.csv", *joins, "--features")
        totals = [sum(row[2] for row in cuts[: i + 1] if row[0] == cuts[i][0]) for i in range(len(cuts))]
        self.assertEqual([int(row["feature_cumsum(force)"]) for row in self.read_csv("out.csv")], totals)


class Failures(TablesTest):
    DATA = ("log.csv", "--failures", "failures.csv")

    def labels(self, *data, label="remaining(day)", **options):
        fit = ["--formula", f"{label} ~ load", "--model", "tree", "--folds", 2, *SAVED]
        self.told = self.succeed("tune", *data, *fit, **options).stderr
        return [(float(row["label"]), int(row["event"])) for row in self.read_csv("study/predictions.csv")]

    def write_log(self, spell=lambda day: day, shuffle=False):
        """Returns each row's life left and event, and its load since the last failure."""
        draw = random.Random(3)
        rows = [[day, machine, draw.randint(1, 9)] for day in range(1, 121) for machine in range(1, 7)]
        if shuffle:
            draw.shuffle(rows)
        failures = [
            (5 * step + draw.choice([0, 0.25, 0.5]), machine)
            for machine in [1, 2, 3, 4, 5, 9]
            for step in draw.sample(range(26), 5)
        ]
        self.write("log.csv", [["day", "machine", "load"], *([spell(row[0]), *row[1:]] for row in rows)])
        self.write("failures.csv", [["Machine", "day"], *([f"M{m:02}", spell(day)] for day, m in failures)])
        labels, totals = [], []
        for day, machine, _ in rows:
            own = [time for time, failed in failures if failed == machine]
            end = min((time for time in own if time >= day), default=None)
            start = max((time for time in own if time < day), default=0)
            labels.append((120 - day, 0) if end is None else (end - day, 1))
            totals.append(sum(row[2] for row in rows if row[1] == machine and start < row[0] <= day))
        return labels, totals

    def test_failures_in_another_file(self):
        self.write(
            "log.csv", [["day", "machine", "load"], *([d, m, d * m] for m in [1, 2] for d in range(1, 7))]
        )
        self.write(
            "failures.csv", [["day", "machine", "part"], [3, 1, "spindle"], [6, 1, "tool"], [4, 2, "tool"]]
        )
        failed = [(life, 1) for life in [2, 1, 0, 2, 1, 0, 3, 2, 1, 0]]
        self.assertEqual(self.labels(*self.DATA), [*failed, (1, 0), (0, 0)])
        self.succeed("explore", *self.DATA, "--out", "look")
        self.assertIn("remaining(day) ~", (self.folder / "look/suggested.ini").read_text())

    def test_a_failure_ends_a_life_at_its_own_time(self):
        labels, _ = self.write_log(shuffle=True)
        self.assertEqual(self.labels(*self.DATA, ranks=3), labels)
        self.assertIn("no failure of machine = 6, with 120 rows", self.told)
        self.assertIn("M09/", self.told)
        self.imported(*self.DATA)
        self.assertEqual(self.labels("all.csv"), labels)

        labels, _ = self.write_log(lambda day: datetime.datetime(2024, 5, 1) + datetime.timedelta(hours=day))
        self.assertEqual(self.labels(*self.DATA), [(3600 * life, event) for life, event in labels])

    def test_history_starts_again_when_scoring(self):
        _, totals = self.write_log()
        self.succeed("train", *self.DATA, "--formula", "remaining(day) ~ cumsum(load)", *LINEAR)
        expected = self.predicted(*self.DATA, "--features")
        self.assertEqual([int(row["feature_cumsum(load)"]) for row in self.read_csv("out.csv")], totals)
        self.assertEqual(self.streamed(self.DATA), expected)
        self.assertGreater(self.ask("evaluate", "run", *self.DATA)["censored"], 0)
        self.refuse("evaluate", "run", "log.csv", mentions=["--failures"])
        self.refuse("predict", "run", "log.csv", "--out", "out.csv", mentions=["--failures", "--event none"])
        self.assertEqual(self.streamed(["log.csv"]), [])
        self.assertIn("--event none", self.told)
        self.refuse("stream", "run", "--failures", "failures.csv", mentions=['"failed"'])
        as_one_life = self.predicted("log.csv", "--event", "none")
        self.assertNotEqual(as_one_life, expected)
        self.assertEqual(self.streamed(["log.csv"], "--event", "none"), as_one_life)

    def test_stream_follows_lives_of_one_record_and_any_label(self):
        rows = [[day, 1, day * day % 7 + 1, day % 5] for day in range(1, 13)]
        self.write("log.csv", [["day", "machine", "load", "vb"], *rows])
        self.write("failures.csv", [["day", "machine"], *([day, 1] for day in [1, 2.5, 6, 7, 8.5])])
        for label in ["remaining(day)", "vb"]:
            self.succeed("train", *self.DATA, "--formula", f"{label} ~ cumsum(load)", *LINEAR)
            expected = self.predicted(*self.DATA, "--features")
            totals = [int(row["feature_cumsum(load)"]) for row in self.read_csv("out.csv")]
            self.assertEqual(totals, [2, 5, 3, 6, 11, 13, 1, 2, 5, 8, 11, 16])
            self.assertEqual(self.streamed(self.DATA), expected)
        self.imported(*self.DATA)
        self.assertEqual(self.streamed(["all.csv", "--order", "day"]), expected)
        self.refuse("predict", "run", "log.csv", "--event", "vb", "--out", "out.csv", mentions=["--failures"])
        self.refuse("stream", "run", "--event", "broke", mentions=['"failed"'])

    def test_mistakes(self):
        self.write_log()
        fit = ["train", *self.DATA, "--formula", "remaining(day) ~ load", *LINEAR]
        self.refuse(*fit, "--event", "load", mentions=["--failures and --event"])
        self.refuse(*fit, "--group", "none", mentions=["several values", "--group"])
        self.refuse(*fit, "--group", "machine,load", mentions=['no column "load"'])
        self.write("failures.csv", [["machine", "day", "Failed"], [1, 9, "yes"], [2, 30, "no"]])
        self.refuse(*fit, mentions=['"Failed"', "--event"])
        self.write("failures.csv", [["machine", "day"], [1, "2024-05-01"]])
        self.refuse(*fit, mentions=["failures.csv, line 2", "not a number"])
        self.write("failures.csv", [["machine", "day"], [1, 9]])
        self.write("log.csv", [["day", "machine", "load"], *([row % 10, 1, row] for row in range(30))])
        self.refuse(*fit, mentions=["starts again"])


class Pivots(TablesTest):
    def test_mtconnect_log(self):
        readings = [
            "execution|READY",
            "Sload|11",
            "Zload|4",
            "execution|ACTIVE",
            "Zload|UNAVAILABLE",
            "Sload|19",
        ]
        lines = [f"2024-03-04T09:00:0{second}.000000Z|{text}\n" for second, text in enumerate(readings)]
        (self.folder / "adapter.txt").write_text("".join(lines))
        rows = self.imported("adapter.txt", "--pivot", "V2,V3")
        self.assertEqual(list(rows[0]), ["V1", "execution", "Sload", "Zload"])
        self.assertEqual([row["Sload"] for row in rows], ["", "11", "11", "11", "11", "19"])
        self.assertEqual([row["Zload"] for row in rows], ["", "", "4", "4", "", ""])
        self.assertEqual([row["execution"] for row in rows], ["READY"] * 3 + ["ACTIVE"] * 3)

    def write_adapter_log(self, *lines):
        stamped = [f"2024-03-04T09:00:0{line[0]}Z{line[1:]}" if line[0].isdigit() else line for line in lines]
        (self.folder / "adapter.txt").write_text("\r\n".join(stamped) + "\r\n")
        return "adapter.txt", "--pivot", "V2,V3"

    def test_an_adapters_kinds_of_lines(self):
        log = self.write_adapter_log(
            "* PONG 10000",
            "0|Sload|UNAVAILABLE|Zload|UNAVAILABLE|block|UNAVAILABLE",
            "0|system|NORMAL||||",
            "1|Zload|4|block|G1 X5|Sload|11",
            "2|@ASSET@|T1|CuttingTool|--multiline--A",
            "3|Sload|99",
            "--multiline--A",
            "4|system|FAULT|E12|2|HIGH|Too hot",
            "4|note|M1|Change the insert",
            "5|current|3|100|1 2 3",
            "6@1.0|Sload|12|block|",
        )
        rows = [list(row.values())[1:] for row in self.imported(*log)]
        self.assertEqual(
            list(self.read_csv("all.csv")[0]), ["V1", "Sload", "Zload", "block", "system", "note"]
        )
        expected = [
            ["", "", "", "NORMAL", ""],
            ["11", "4", "G1 X5", "NORMAL", ""],
            ["11", "4", "G1 X5", "FAULT", "Change the insert"],
            ["12", "4", "", "FAULT", "Change the insert"],
        ]
        self.assertEqual(rows, expected)
        out = ["--out", "all.csv", "--force"]
        self.write_adapter_log("0|a|1", "1|a|2|b|3", "2|a|3", "3|a|4|b|5|c")
        self.refuse("import", *log, *out, mentions=["line 4", "pairs"], ranks=2)
        self.write_adapter_log("0|a|1|b|2", "1|a|2|b|3", "2|b|4|a|oops")
        self.refuse("import", *log, *out, mentions=["line 3", "oops"])
        (self.folder / "adapter.txt").write_text("09:00:00;a;1;b;2\n09:00:01;b;3;a;4\n")
        self.refuse("import", *log, *out, mentions=["several pairs"])
        self.write_adapter_log("0|a|1|rpm|Good", "1|b|2|N|Good", "2|a|3|rpm|Bad")
        self.assertEqual(self.column("V5", *log), ["Good", "Good", "Bad"])

    def test_a_long_adapters_log_on_any_ranks(self):
        draw = random.Random(8)
        latest = dict.fromkeys("abcd", "")
        lines, expected = [], []
        for second in range(2500):
            readings = {name: str(draw.randint(0, 99)) for name in draw.sample("abcd", 1 + second // 1100)}
            time = datetime.datetime(2024, 3, 4) + datetime.timedelta(seconds=second)
            lines.append("|".join([time.isoformat(), *("|".join(pair) for pair in readings.items())]) + "\n")
            latest |= readings
            expected.append({"V1": str(time)} | latest)
        (self.folder / "adapter.txt").write_text("".join(lines))
        self.assertEqual(self.imported("adapter.txt", "--pivot", "V2,V3", ranks=3), expected)
        named = ["--names", "time,tag,value", "--pivot", "tag,value"]
        self.succeed("train", "adapter.txt", *named, "--formula", "a ~ b", *LINEAR)
        self.assertEqual(self.predicted("adapter.txt"), self.predicted("all.csv"))

    def test_only_machines_hold_values_apart(self):
        def write(name, *cells, times=(1, 2, 3, 4)):
            lines = zip(times, "aaab", [1, 2, 3, 9], cells, strict=True)
            self.write("log.csv", [["time", "tag", "value", name], *lines])
            return "log.csv", "--pivot", "tag,value"

        for name, cells in [("Quality", [192, 192, 64, 192]), ("Q", ["Good", "Good", "Bad", "Good"])]:
            self.assertEqual(self.column("a", *write(name, *cells)), ["1", "2", "3", "3"])
        self.assertEqual(self.column("a", *write("DeviceID", *"xxyx")), ["1", "2", "3", "2"])
        self.assertEqual(self.column("a", *write("cell", *"xxyx", times=[1, 2, 2, 4])), ["1", "2", "3", "2"])
        log = write("shift", *"xxyx")
        self.refuse(
            "import", *log, "--out", "all.csv", "--force", mentions=["tag,value,shift", "tag,value,none"]
        )
        self.assertEqual(self.column("a", "log.csv", "--pivot", "tag,value,none"), ["1", "2", "3", "3"])

    def test_any_order_of_lines_and_any_ranks(self):
        draw = random.Random(4)
        chances = {"load": 0.8, "speed": 0.4, "rare": 0.004}
        lines, expected = [], []
        latest: dict[str, dict[str, str]] = {machine: dict.fromkeys(chances, "") for machine in "AB"}
        for time in range(700):
            for machine in "AB":
                readings = {tag: str(draw.randint(0, 99)) for tag in chances if draw.random() < chances[tag]}
                lines += [[time, machine, *reading] for reading in readings.items()]
                latest[machine] |= readings
                expected += [{"time": str(time), "machine": machine} | latest[machine]] * bool(readings)
        header = ["time", "machine", "tag", "value"]
        self.write("days/1.csv", [header, *lines[:701]])
        self.write("days/2.csv", [header, *lines[701:]])
        self.assertEqual(self.imported("days", "--pivot", "tag,value", ranks=3), expected)
        by_machine = sorted(expected, key=lambda row: row["machine"])
        for tag in chances:
            own = [[*line[:2], line[3]] for line in lines if line[2] == tag]
            self.write(f"tags/{tag}.csv", [["time", "machine", "value"], *own])
        self.assertEqual(
            self.imported("tags", "--path", "{tag}.csv", "--pivot", "tag,value", ranks=4), by_machine
        )

        self.succeed("train", "days", "--pivot", "tag,value", "--formula", "load ~ speed", *LINEAR)
        self.imported("days", "--pivot", "tag,value")
        self.assertEqual(self.predicted("days"), self.predicted("all.csv"))

    def test_a_value_does_not_pass_to_another_machines_file(self):
        self.write("logs/a.csv", [["time", "tag", "value"], [1, "x", 5], [2, "y", 6]])
        self.write("logs/b.csv", [["time", "tag", "value"], [3, "x", 7]])
        self.assertEqual([row["y"] for row in self.imported("logs", "--pivot", "tag,value")], ["", "6", ""])
        self.assertEqual(
            [row["y"] for row in self.imported("logs", "--pivot", "tag,value,none")], ["", "6", "6"]
        )


class Resets(TablesTest):
    def group_of(self, wears, **options):
        draw = random.Random(5)
        rows = [[hole, round(1700 + draw.gauss(wear or 0, 9), 1), wear] for hole, wear in enumerate(wears, 1)]
        self.write("holes.csv", [["hole", "thrust", "VB"], *rows])
        self.succeed("explore", "holes.csv", "--out", "look", "--force", **options)
        lines = (self.folder / "look/suggested.ini").read_text().splitlines()
        return next((line[8:] for line in lines if line.startswith("group = resets")), None)

    def test_tool_change_by_reset(self):
        group = self.group_of([0, 19, 31, 48, 61, 80, 94, 110] * 5)
        self.succeed("tune", "--config", "look/suggested.ini", "--save-predictions", "--no-report")
        validation = self.read_json("study/results.json")["validation"]
        self.assertTrue(validation["unseen_tools"])
        self.assertEqual([fold["rows"] for fold in validation["folds"]], [8] * 5)
        tools = [int(row[group]) for row in self.read_csv("study/predictions.csv")]
        self.assertEqual(tools, sorted([1, 2, 3, 4, 5] * 8))

        self.succeed("train", "holes.csv", "--group", group, "--formula", "VB ~ cumsum(thrust)", *LINEAR)
        expected = self.predicted("holes.csv")
        self.assertEqual(self.streamed(["holes.csv", "--group", group]), expected)
        self.write("new.csv", [["thrust"], *([row["thrust"]] for row in self.read_csv("holes.csv")[:8])])
        self.assertEqual(self.predicted("new.csv", "--group", "none"), expected[:8])
        self.write("unmeasured.csv", [["thrust", "VB"], [1700, None], [1710, None]])
        for data in ["new.csv", "unmeasured.csv"]:
            self.refuse("predict", "run", data, "--out", "out.csv", mentions=['"VB"', "--group none"])

    def test_a_tool_begins_where_its_age_does_and_not_at_its_first_measurement(self):
        lives = [30, 45, 35, 50, 40] * 4
        cuts = [cut for life in lives for cut in range(1, life + 1)]
        rows = [[cut, 100 + cut + row % 7, None if cut % 5 else 3 * cut] for row, cut in enumerate(cuts)]
        self.write("cuts.csv", [["cut", "force", "VB"], *rows])
        self.succeed("explore", "cuts.csv", "--out", "look")
        self.assertIn("group = resets(cut)", (self.folder / "look/suggested.ini").read_text())
        expected = [tool for tool, life in enumerate(lives, 1) for _ in range(life)]
        for group in ["resets(cut)", "resets(VB, 20)"]:
            fit = ["--group", group, "--order", "cut", "--formula", "VB ~ cumsum(force)"]
            self.succeed("train", "cuts.csv", *fit, *LINEAR)
            self.succeed("predict", "run", "cuts.csv", "--out", "out.csv", "--force", ranks=3)
            self.assertEqual([int(row[group]) for row in self.read_csv("out.csv")], expected)
        self.write("new.csv", [["cut", "force"], *(row[:2] for row in rows)])
        self.assertEqual(self.predicted("new.csv", "--force"), self.predicted("cuts.csv", "--force"))

    def test_noisy_wear_that_is_measured_now_and_then(self):
        draw = random.Random(6)
        lives = [3 * draw.randint(12, 40) for _ in range(12)]
        wears = [
            None if cut % 3 else round(draw.gauss(30 + cut, 2), 1) for life in lives for cut in range(life)
        ]
        group = self.group_of(wears, ranks=3)
        self.succeed("train", "holes.csv", "--group", group, "--formula", "VB ~ thrust", *LINEAR)
        self.succeed("predict", "run", "holes.csv", "--out", "out.csv", ranks=3)
        expected = [tool for tool, life in enumerate(lives, 1) for _ in range(life)]
        self.assertEqual([int(row[group]) for row in self.read_csv("out.csv")], expected)

    def test_what_is_no_change_of_tools(self):
        draw = random.Random(7)
        for wears in [
            [draw.gauss(100, 20) for _ in range(200)],
            [0 if cut in [60, 150] else cut for cut in range(200)],
            [draw.gauss(100 if cut < 100 else 10, 1) for cut in range(200)],
            [*range(50, 0, -1)] * 4,
        ]:
            self.assertIsNone(self.group_of(wears))


if __name__ == "__main__":
    unittest.main()
