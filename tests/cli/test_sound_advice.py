"""Tables on which a careless guess, finding or study would mislead. Their names give no hints."""

import random
import re
import shlex
import shutil
import unittest
from html import unescape

from harness import ProgramTest

QUICKLY = ["--model", "linear", "--no-report", "--force"]


def worn_tools(tools=3, cuts=60, more_cuts=0):
    """The wear of three edges, a sensor that follows it closely, and one that follows it loosely."""
    draw = random.Random(1)
    rows = [["tool", "cut", "fine", "coarse", "north", "east", "south"]]
    for tool in range(tools):
        wear = [draw.uniform(30, 40) for _ in range(3)]
        for cut in range(1, cuts + more_cuts * tool + 1):
            pace = draw.uniform(0.5, 2) * (1 + tool / 10)
            wear = [own + pace * draw.uniform(0.7, 1.3) for own in wear]
            sensors = [5 + wear[0] / 20 + draw.gauss(0, 0.05), wear[0] / 50 + draw.gauss(0, 0.3)]
            rows.append([f"t{tool}", cut, *(round(value, 3) for value in sensors + wear)])
    return rows


def with_column(rows, name, value):
    header, *body = rows
    return [[*header, name], *([*row, value(dict(zip(header, row, strict=True)))] for row in body)]


class AdviceTest(ProgramTest):
    def explore(self, rows, *arguments, **options):
        """Also keeps what was printed, the findings by their kind, and the advised settings."""
        data = self.write("data.csv", rows)
        self.said = self.succeed("explore", data, *arguments, "--out", "look", "--force", **options).stdout
        results = self.read_json("look/results.json")
        self.findings = {finding["kind"]: finding for finding in results["findings"]}
        self.settings = {name: text for item in results["advice"] for name, text in item["settings"].items()}
        return results

    def features(self, rows, formula, **options):
        data = self.write("data.csv", rows)
        arguments = [data, "--formula", formula, "--group", "tool", "--order", "cut", "--out", "run"]
        self.warned = self.succeed("train", *arguments, *QUICKLY, **options).stderr
        return [term["term"] for term in self.read_json("run/model.json")["terms"]]


class Labels(AdviceTest):
    def test_without_an_evident_label_it_asks_and_each_answer_runs(self):
        found = self.explore(worn_tools())
        self.assertEqual((found["label"], found["advises_study"]), (None, False))
        labels = [candidate["label"] for candidate in found["label_candidates"]]
        self.assertEqual(labels, ["pmax(north, east, south)", "north", "east", "south"])
        self.refuse("tune", "--config", "look/suggested.ini", mentions=["formula"])
        for command in re.findall(r"^  \S+ (explore .*)", self.said, re.MULTILINE)[:2]:
            self.succeed(*shlex.split(command))
            self.succeed("tune", "--config", "look/suggested.ini", *QUICKLY)
            self.assertEqual(self.read_json("study/results.json")["dot_took"], ["fine", "coarse"])

    def test_a_life_is_only_guessed_if_lives_differ_and_nothing_looks_like_wear(self):
        self.assertIsNone(self.explore(worn_tools(more_cuts=9))["label"])
        self.assertIn("remaining(cut) ~ .", self.said)
        self.assertEqual(
            self.explore([row[:4] for row in worn_tools(more_cuts=9)])["label"], "remaining(cut)"
        )
        self.assertIsNone(self.explore([row[:4] for row in worn_tools()])["label"])

    def test_no_study_is_advised_of_a_label_that_the_clock_gives(self):
        for formula in ("remaining(cut) ~ .", "pmin(remaining(cut), 30) ~ .", "y ~ ."):
            rows = with_column(worn_tools(), "y", lambda row: 7 + row["cut"] / 3)
            self.assertFalse(self.explore(rows, "--formula", formula)["advises_study"], formula)
            self.assertIn("trivial_label", self.findings)

    def test_the_parts_of_a_label_and_measured_wear_are_left_out(self):
        rows = with_column(worn_tools(more_cuts=9), "total", lambda row: 60 + 9 * int(row["tool"][1]))
        self.explore(rows, "--formula", "remaining(cut) ~ .")
        self.assertEqual(self.findings["exact_sum"]["columns"], ["total"])
        self.assertEqual(self.findings["outcome"]["columns"], ["north", "east", "south"])


class Siblings(AdviceTest):
    def test_they_are_left_out_and_a_good_sensor_is_kept(self):
        self.explore(worn_tools(), "--formula", "north ~ .")
        self.assertEqual(self.findings["sibling"]["columns"], ["east", "south"])
        self.assertEqual(self.findings["close_signal"]["columns"], ["fine"])
        self.assertRegex(
            self.settings["formula"], r"^north ~ \. - east - south \+ cut \+ history\(fine \+ co"
        )
        for formula in ("north ~ .", "log(north) ~ .", "pmax(north, east) ~ ."):
            self.assertEqual(self.features(worn_tools(), formula), ["fine", "coarse"])
            self.assertIn('"south"', self.warned)

    def test_the_formula_can_keep_one(self):
        self.assertEqual(self.features(worn_tools(), "north ~ . + east"), ["fine", "coarse", "east"])
        self.explore(worn_tools(), "--formula", "north ~ . + east")
        self.assertNotIn("- east", self.settings["formula"])

    def test_sensors_and_clocks_with_values_like_the_labels_are_kept(self):
        draw = random.Random(2)
        rows = [row[:5] for row in worn_tools()]
        rows = with_column(rows, "noisy", lambda row: row["north"] + draw.gauss(0, 4))
        rows = with_column(rows, "steady", lambda row: 35 + 1.4 * row["cut"])
        rows = with_column(rows, "smooth", lambda row: 900 + row["north"] ** 1.5)
        self.assertEqual(self.features(rows, "north ~ ."), ["fine", "coarse", "noisy", "steady", "smooth"])

    def test_a_similar_name_alone_makes_no_sibling(self):
        header, *rows = (row[:5] for row in worn_tools())
        for names in (["wear_probe", "coarse", "wear"], ["sensor_1", "sensor_2", "sensor_3"]):
            self.assertEqual(self.features([header[:2] + names, *rows], f"{names[2]} ~ ."), names[:2])

    def test_rough_measurements_in_the_same_few_rows(self):
        draw = random.Random(3)
        header, *rows = worn_tools(tools=6)
        for row in rows:
            row[4:] = [round(own + draw.gauss(0, 5)) if row[1] % 10 == 0 else "" for own in row[4:]]
        self.assertEqual(self.features([header, *rows], "north ~ ."), ["fine", "coarse"])

    def test_shuffled_rows_on_any_number_of_ranks(self):
        header, *rows = worn_tools(tools=20, cuts=250)
        random.Random(4).shuffle(rows)
        self.assertEqual(self.features([header, *rows], "north ~ ."), ["fine", "coarse"])
        expected = self.contents("run")["model.json"]
        self.features([header, *rows], "north ~ .", ranks=3)
        self.assertEqual(self.contents("run")["model.json"], expected)
        self.succeed("train", "data.csv", "--formula", "north ~ . - cut", "--out", "run", *QUICKLY)
        self.assertEqual(self.read_json("run/results.json")["dot_took"][-2:], ["fine", "coarse"])


class Findings(AdviceTest):
    def noise(self, tools, signals, level):
        draw = random.Random(5)
        return [["tool", *(f"s{j}" for j in range(signals))]] + [
            [tool, *(draw.gauss(level(tool, j), 1) for j in range(signals))]
            for tool in range(tools)
            for _ in range(40)
        ]

    def test_only_a_minority_can_be_unlike_the_others(self):
        self.explore(self.noise(3, 6, lambda tool, j: 30 * (j % 3 == tool)))
        self.assertEqual(self.findings.keys() & {"odd_machine", "machines_differ"}, {"machines_differ"})
        self.explore(self.noise(3, 6, lambda tool, j: 30 * (tool == 2)))
        self.assertEqual(self.findings["odd_machine"]["headline"], "Unlike the others: tool 2")

    def test_every_redundant_signal_is_counted(self):
        rows = self.noise(3, 8, lambda tool, j: 0)
        for j in range(7):
            rows = with_column(rows, f"d{j}", lambda row, j=j: f"{row[f's{j}'] - row[f's{j + 1}']:.6g}")
        self.explore(rows)
        self.assertEqual(self.findings["dependent"]["headline"], "7 redundant signals")

    def test_repeated_times_are_not_called_a_step_of_0(self):
        header, *rows = worn_tools()
        self.explore(
            [header, *(row for row in rows for _ in range(9))], "--formula", "north ~ .", "--order", "cut"
        )
        self.assertIn("repeated_times", self.findings)
        self.assertNotIn("resample", self.settings)
        self.assertNotIn("evenly", self.said)

    def test_rows_out_of_order(self):
        header, *rows = worn_tools()
        rows[60:120] = rows[90:120] + rows[60:90]
        self.explore([header, *rows], "--formula", "north ~ .", "--order", "cut")
        self.assertIn("within tool t1.", self.findings["out_of_order"]["text"])
        self.assertIn("history", self.settings["formula"])
        self.explore([row[:1] + row[2:] for row in [header, *rows]], "--formula", "north ~ .", ranks=2)
        self.assertIn("within tool t1.", self.findings["out_of_order"]["text"])
        self.assertNotIn("history", self.settings["formula"])


class Studies(AdviceTest):
    def test_the_pages_commands_run_from_the_folders_that_it_names(self):
        self.explore(worn_tools(), "--formula", "north ~ .")
        page = unescape((self.folder / "look/report.html").read_text()).replace("\\\n", "")
        spelled_out, by_file = map(shlex.split, re.findall(r"^mpirun wearcast (.*)", page, re.MULTILINE))
        self.assertIn("mpirun ", self.said)
        self.succeed(*spelled_out, "--no-report")
        expected = self.read_json("study/results.json")["models"]
        shutil.copytree(self.folder, self.folder / "moved", ignore=shutil.ignore_patterns("moved", "study"))
        (self.folder / "data.csv").unlink()
        self.folder /= "moved/look"
        self.succeed(*by_file, "--no-report", ranks=2)
        self.assertEqual(self.read_json("study/results.json")["models"], expected)

    def test_few_tools_get_a_fold_each_and_no_flood_of_features(self):
        draw = random.Random(8)
        for tools, has_history in ((3, False), (12, True)):
            rows = worn_tools(tools)
            for j in range(12):
                rows = with_column(rows, f"s{j}", lambda row: row["coarse"] + draw.gauss(0, 0.2))
            self.explore(rows, "--formula", "north ~ .")
            self.assertEqual(
                ("history" in self.settings["formula"], self.settings["folds"]), (has_history, "groups")
            )

    def error_on_a_new_tool(self, change, *options):
        """As a share of the label's range. The twin of a sensor differs from it only in its last digits."""
        draw = random.Random(6)
        table = [row[:2] + row[3:5] for row in worn_tools(tools=20, cuts=30)]
        header, *rows = with_column(
            table, "twin", lambda row: row["coarse"] + 1e-6 * (row["north"] + draw.gauss(0, 1))
        )
        self.explore([header, *rows], "--formula", "north ~ .")
        self.succeed("tune", *options, "--interval", 0, *QUICKLY)
        change(rows[:30])
        self.write("new.csv", [header, *rows[:30]])
        spread = max(row[3] for row in rows) - min(row[3] for row in rows)
        return self.ask("evaluate", "study", "new.csv")["rmse"] / spread

    def test_an_unusual_tool_gives_no_wild_prediction(self):
        def spike(rows):
            rows[10][2] = 1e5

        def offset(rows):
            for row in rows:
                row[4] += 0.1

        for change, most in ((spike, 0.5), (offset, 0.2)):
            self.assertLess(self.error_on_a_new_tool(change, "--config", "look/suggested.ini"), most)
            default = ["data.csv", "--formula", "north ~ .", "--out", "study"]
            self.assertLess(self.error_on_a_new_tool(change, *default), 2)

    def test_a_long_tail_is_not_clipped(self):
        draw = random.Random(7)
        self.write(
            "data.csv", [["x", "y"], *([x, 2 * x] for x in map(draw.lognormvariate, [0] * 900, [1] * 900))]
        )
        self.succeed("tune", "data.csv", "--formula", "y ~ .", "--out", "study", *QUICKLY)
        self.assertLess(self.ask("evaluate", "study", "data.csv")["rmse"], 1e-9)


if __name__ == "__main__":
    unittest.main()
