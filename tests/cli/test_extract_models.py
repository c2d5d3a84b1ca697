"""Models that are trained on extracted tables, and then take raw signals."""

import subprocess
import unittest

from harness import PROGRAM
from waveforms import RATE, cut_rows

from extraction import REFERENCE, Extraction, numbers


class Recordings(Extraction):
    """Files that are divided into windows."""

    def setUp(self):
        super().setUp()
        for run in range(4):
            rows = [[(run + 1) * x, x % 3] for x in range(12)]
            self.write(f"raw/{run % 2}/{run // 2}.csv", [["AE", "AE_rms"], ["V", "V"], *rows])

    def tune(self, *tables):
        fit = ["--formula", "AE_sd ~ .", "--model", "tree", "--out", "run", "--force"]
        return self.succeed("tune", *tables, *fit).stderr

    def test_the_windows_of_a_file_stay_together(self):
        for pattern in ["{day}/*.csv", "{state}/{number}.csv", "*/*.csv"]:
            with self.subTest(pattern):
                self.extract("raw", "--path", pattern, "--window", 4)
                self.assertIn("Validating by tool (file) in 4 folds", self.tune("cuts.csv"))

    def test_several_tables_stay_whole(self):
        for tool in "01":
            self.succeed("extract", f"raw/{tool}", "--window", 4, "--out", f"{tool}.h5")
        told = self.tune("0.h5", "1.h5")
        self.assertIn("Validating by file in 2 folds", told)
        self.assertIn("stands for window,", told)

    def test_the_key_of_the_label_names_the_tools(self):
        self.write("wear.csv", [["run", "vb"], [0, 5], [1, 7]])
        self.extract("raw", "--path", "{run}/{part}.csv", "--join", "wear.csv")
        told = self.succeed("tune", "cuts.csv", "--formula", "vb ~ AE_sd", "--model", "tree", "--out", "run")
        self.assertIn("Validating by tool (run)", told.stderr)

    def test_scoring_raw_files(self):
        self.extract("raw/0", "--window", 4)
        fit = ["--formula", "AE_mean ~ cumsum(AE_sd)", "--model", "linear", "--out", "run"]
        self.succeed("train", "cuts.csv", *fit)
        self.write("again.csv", [["AE", "AE_rms"], *([x, x % 3] for x in range(12))])
        self.succeed("predict", "run", "raw/0/0.csv", "again.csv", "--out", "p.csv")
        rows = self.read_csv("p.csv")
        self.assertEqual(
            [(row["file"], row["window"]) for row in rows],
            [(file, window) for file in ("0", "again") for window in "123"],
        )
        # Each file has its own history.
        self.assertEqual(numbers(rows[:3], "prediction"), numbers(rows[3:], "prediction"))

        self.write("other.csv", [["AE", "AE_rms"], ["mV", "V"], *([x, x % 3] for x in range(12))])
        self.refuse("predict", "run", "other.csv", "--out", "q.csv", mentions=['"mV"', '"V"'])

        for record in ['{"AE": 1}\n', "AE,AE_rms\n"]:
            done = subprocess.run(
                [PROGRAM, "stream", "run"], cwd=self.folder, input=record, capture_output=True, text=True
            )
            self.assertIn("rows as extract writes them", done.stderr)


class Models(Extraction):
    READING = ("--path", "{tool}/{cut}.csv", "--names", "force,shake", "--rate", RATE, "--steady", 0.9)

    def setUp(self):
        super().setUp()
        wear = [["tool", "cut", "vb"]]
        for tool in "AB":
            for cut in (1, 2, 3):
                rows = [[force + 50 * cut, shake] for force, shake in cut_rows(300 + cut, ord(tool))]
                self.write(f"raw/{tool}/0{cut}.csv", rows)
                wear.append([tool, cut, cut / 10])
        self.write("wear.csv", wear)

    def train(self, table):
        self.succeed("extract", "raw", *self.READING, "--join", "wear.csv", "--out", table, ranks=2)
        self.fit(table)

    def fit(self, table):
        problem = ["--formula", "vb ~ force_rms + diff(force_mean) + shake_band5", "--order", "cut"]
        self.succeed("train", table, *problem, "--model", "linear", "--out", "run", "--force")

    def predictions(self, *data, ranks=None):
        self.succeed("predict", "run", *data, "--out", "p.csv", ranks=ranks)
        return self.read_csv("p.csv")

    def test_a_file_for_each_cut_and_labels_kept_apart(self):
        rows = self.extract("raw", "--path", "{tool}/{cut}.csv", "--join", "wear.csv")
        self.assertEqual(
            [(row["tool"], row["cut"], row["vb"]) for row in rows],
            [(tool, f"{cut}", f"0.{cut}") for tool in "AB" for cut in (1, 2, 3)],
        )
        self.assertIn("V2_kurtosis", rows[0])

    def test_a_field_of_the_path_still_names_the_tools(self):
        self.extract("raw", "--path", "{cutter}/{cut}.csv")
        fit = ["--formula", "cut ~ V1_rms", "--model", "linear", "--out", "run"]
        self.assertIn("Validating by tool (cutter)", self.succeed("tune", "cuts.csv", *fit).stderr)

    def test_a_cut_in_two_formats_is_refused(self):
        self.write("raw/A/01.txt", cut_rows(9))
        self.refuse("extract", "raw", "--path", "{tool}/{cut}", "--out", "x.csv", mentions=["count twice"])

    def test_the_model_takes_raw_files(self):
        for table in ["cuts.csv", "cuts.h5"]:
            with self.subTest(table):
                self.train(table)
                self.assertEqual(self.predictions("raw", ranks=3), self.predictions(table))
                self.assertEqual(
                    self.ask("evaluate", "run", "raw", "--join", "wear.csv")["rmse"],
                    self.ask("evaluate", "run", table)["rmse"],
                )
        self.succeed("import", "cuts.h5", "--out", "copy.csv")
        self.assertEqual(
            self.read_json("copy.csv.extraction.json"), self.read_json("cuts.csv.extraction.json")
        )
        self.refuse("predict", "run", "raw", "--out", "raw/A/01.csv", "--force", mentions=["input files"])
        self.refuse("predict", "run", "wear.csv", "--out", "q.csv", mentions=["raw signals force, shake"])

    def test_tables_of_different_methods_do_not_mix(self):
        self.train("cuts.h5")
        self.succeed("extract", "raw", *self.READING, "--bands", 16, "--out", "other.csv")
        self.refuse("predict", "run", "other.csv", "--out", "p.csv", mentions=["other.csv", "bands"])
        self.refuse("import", "cuts.h5", "other.csv", "--out", "both.h5", mentions=["other.csv", "bands"])
        self.succeed("import", "wear.csv", "--out", "other.csv", "--force")
        self.assertFalse((self.folder / "other.csv.extraction.json").exists())

    def test_a_record_of_version_1(self):
        self.train("cuts.csv")
        expected = self.predictions("raw")
        (self.folder / "cuts.csv.extraction.json").write_bytes(
            (REFERENCE / "extraction-v1.json").read_bytes()
        )
        self.fit("cuts.csv")
        self.assertEqual(self.predictions("raw"), expected)


if __name__ == "__main__":
    unittest.main()
