"""Bad input ends all ranks with status 2 and one message, and leaves no output."""

import subprocess
import unittest

from harness import MPIRUN, ProgramTest, fleet_rows


def train(*more, data="fleet.csv", formula="life ~ load + heat", model="linear"):
    return ["train", data, "--formula", formula, "--model", model, "--out", "new/run", *more]


def tune(*more):
    return ["tune", "fleet.csv", "--formula", "life ~ load", "--out", "new/run", *more]


class BadInput(ProgramTest):
    def setUp(self):
        super().setUp()
        self.rows = fleet_rows()
        self.write("fleet.csv", self.rows)

    def test_missing_file(self):
        self.refuse(*train(data="flete.csv"), mentions=["flete.csv"], ranks=3)

    def test_mpirun_adds_nothing_to_the_message(self):
        if ") 4." not in subprocess.check_output([MPIRUN, "--version"], text=True):
            self.skipTest("Only Open MPI 4's notices can be turned off")
        done = self.launch(*train(data="flete.csv"), ranks=3)
        self.assertEqual(done.stderr, "wearcast: Cannot read flete.csv: No such file or directory.\n")

    def test_unknown_column(self):
        self.refuse(
            *train(formula="life ~ lode"), mentions=['"lode"', "fleet.csv", 'Did you mean "load"'], ranks=3
        )
        self.refuse(*train("--group", "cutter"), mentions=['"cutter"'])

    def test_a_word_in_the_last_ranks_share(self):
        self.rows[2690][3] = "broken"
        self.write("fleet.csv", self.rows)
        for ranks in (1, 3, 7):
            self.refuse(*train(), mentions=["fleet.csv, line 2691", '"load"', '"broken"'], ranks=ranks)

    def test_a_file_that_lacks_a_column(self):
        self.write("other.csv", [["life", "load"], [1, 2]])
        self.refuse(*train("other.csv"), mentions=["other.csv", '"heat"'], ranks=2)

    def test_wrong_options(self):
        self.refuse(*train("--max-dept", 3), mentions=["--max-dept", 'Did you mean "--max-depth"'], ranks=3)
        for arguments, mentions in [
            (["trian"], ['Did you mean "train"']),
            (train("--folds", 3), ["--folds", "tune"]),
            (train("--max-depth", 3), ["max-depth", "linear"]),
            (train("--max-depth", "deep", model="tree"), ["--max-depth", '"deep"']),
            (train("--max-depth", -1, model="tree"), ["--max-depth", '"-1"']),
            (train("--seed", "x"), ["--seed"]),
            (train("--seed", 1, "--seed", 2), ["--seed", "twice"]),
            (train("--scaler"), ["--scaler"]),
            (train("--model", "tree"), ["one model"]),
            (train(model="svm"), ['"svm"', "gbt"]),
            (train(formula="life ~ load +"), ["life ~ load +"]),
            (["train", "fleet.csv", "--model", "tree", "--out", "run"], ["--formula"]),
            (["train", "--formula", "a ~ b", "--model", "tree", "--out", "run"], ["DATA"]),
            (tune("--folds", 1), ["--folds", "groups"]),
            (tune("--folds", 10), ["10 folds", "9 tools"]),
            (tune("--folds", 3, "--train-ratio", 0.5), ["--folds", "--train-ratio"]),
            (tune("--grid", "depth=3"), ['"depth"']),
            (tune("--grid", "max-depth=2,3", "--max-depth", 4), ["--max-depth", "grid"]),
            (tune("--test-groups", "9/9"), ['"9/9"']),
            (["inspect", "a.json", "b.json"], ['"b.json"']),
        ]:
            with self.subTest(arguments):
                self.refuse(*arguments, mentions=mentions)

    def test_wrong_configuration(self):
        for text, mentions in [
            ("# a study\nmax-dept = 3\n", ["study.ini, line 2", 'Did you mean "max-depth"']),
            ("[tree]\n", ["study.ini, line 1", "sections"]),
            ("force = perhaps\n", ["study.ini, line 1", "true or false"]),
        ]:
            (self.folder / "study.ini").write_text(text)
            self.refuse(*train("--config", "study.ini"), mentions=mentions, ranks=2)

    def test_damaged_model(self):
        self.succeed(*train("--num-trees", 2, model="gbt"))
        text = (self.folder / "new/run/model.json").read_text()
        unchecked = text.replace('"format_version": 2', '"format_version": 1').replace('"checksum"', '"note"')
        for damaged, cause in [
            (text[: len(text) // 2], "damaged"),
            (text.replace('"feature": [', '"feature": [7'), "checksum"),
            (unchecked.replace('"feature": [', '"feature": [7'), "out of range"),
            (text.replace('"format_version": 2', '"format_version": 99'), "newer wearcast"),
            ((self.folder / "new/run/results.json").read_text(), "not a wearcast model"),
        ]:
            (self.folder / "bad.json").write_text(damaged)
            self.refuse(
                "predict", "bad.json", "fleet.csv", "--out", "p.csv", mentions=["bad.json", cause], ranks=3
            )

    def test_a_negative_life(self):
        self.rows[2600][8] = -1
        self.write("fleet.csv", self.rows)
        self.refuse(*train(model="aft"), mentions=["line 2601", "negative"], ranks=3)

    def test_events_coded_one_and_two(self):
        for row in self.rows[1:]:
            row[9] += 1
        self.write("fleet.csv", self.rows)
        self.refuse(*train("--event", "failed", model="aft"), mentions=['"failed"', "1 and 2"], ranks=2)

    def test_lives_with_no_finite_estimate(self):
        for failures in ([], [9]):
            rows = [[life + 1, life % 3, int(life in failures)] for life in range(10)]
            self.write("lives.csv", [["life", "x", "failed"], *rows])
            arguments = train("--event", "failed", data="lives.csv", formula="life ~ x", model="aft")
            self.refuse(*arguments, mentions=["No finite estimate"], ranks=2)

    def test_outputs_never_replace_data(self):
        self.succeed(*train())
        self.write("other.csv", self.rows[:5])
        self.refuse(*train(), mentions=["new/run", "--force"], ranks=2)
        self.refuse(
            "predict", "new/run", "fleet.csv", "--out", "fleet.csv", "--force", mentions=["input"], ranks=2
        )
        self.refuse(
            "predict", "new/run", "fleet.csv", "--out", "other.csv", mentions=["other.csv", "--force"]
        )
        self.refuse(*tune()[:-1], "fleet.csv/run", mentions=["not a folder"])

    def test_a_studys_predictions_are_not_replaced_unasked(self):
        self.succeed(*tune("--model", "linear", "--save-predictions"))
        saved = "new/run/predictions.csv"
        self.refuse("predict", "new/run", "fleet.csv", "--out", saved, mentions=["--force"])
        self.refuse(*train("--force", data=saved, formula="label ~ prediction"), mentions=["input"], ranks=2)


if __name__ == "__main__":
    unittest.main()
