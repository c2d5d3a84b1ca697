"""What the reports say, against the numbers that the same runs write."""

import html
import math
import random
import re
import unittest

from harness import ProgramTest

TOOLS = ["--group", "tool", "--order", "cycle"]
# These two wear far faster and far slower than their force suggests.
OFFSETS = {7: 0.3, 21: -0.2}


def cuts(tools=40, rows=120):
    """More rows than a report's sample has, with a row of units."""
    draw = random.Random(3)
    table = [["tool", "cycle", "force", "noise [dB]", "VB"], ["", "", "[kN]", "", "[mm]"]]
    for tool in range(1, tools + 1):
        for cycle in range(1, rows + 1):
            wear = 0.3 + cycle / 300
            force = round(10 * wear + draw.gauss(0, 0.2), 3)
            table.append([tool, cycle, force, round(draw.gauss(60, 1), 2), wear + OFFSETS.get(tool, 0)])
    return table


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


class Answers(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("cuts.csv", cuts())

    def report(self, command, formula, *options, ranks=None):
        """The page's text, without its figures."""
        arguments = [command, "cuts.csv", "--formula", formula, *TOOLS, *options, "--out", "run", "--force"]
        self.succeed(*arguments, ranks=ranks)
        return self.text("run/report.html")

    def text(self, path):
        self.page = (self.folder / path).read_text()
        return words(re.sub(r"<(svg|style).*?</\1>", "", self.page, flags=re.DOTALL))

    def figure(self, name):
        return words((self.folder / f"run/figures/{name}.svg").read_text())

    def check_same_on_three_ranks(self, *command):
        alone = self.page
        self.report(*command, ranks=3)
        self.assertTrue(self.page == alone)

    def test_explore_starts_with_the_signals_that_follow_the_label(self):
        text = self.report("explore", "VB ~ .")
        self.assertRegex(text, r"The signal that follows VB most closely is force \(r = 0\.\d\d\)\.")
        self.assertEqual(re.search(r"<h2[^>]*>([^<]*)", self.page)[1], "Which signals follow the label")
        self.assertIn("VB (mm) force (kN)", re.sub(r"[\d.]+ ", "", self.figure("strongest-signal")))
        self.assertIn("noise (dB)", self.figure("time-noise-db"))

        text = self.report("explore", 'cut(cycle, c(0, 40, 100, Inf), labels = c("a", "b", "c")) ~ force')
        self.assertRegex(text, r"most closely is force \(r = \N{MINUS SIGN}0\.[78]\d with class a\)")
        self.assertIn("From a sample of", text)

    def test_the_worst_tools_are_drawn_with_their_units_and_one_sign(self):
        command = ["tune", "VB ~ force", "--model", "linear", "--reg-param", 0, "--test-fraction", 0]
        command += ["--title", "VB=flank wear", "--save-predictions"]
        text = self.report(*command)
        errors = {}
        for row in self.read_csv("run/predictions.csv"):
            errors.setdefault(int(row["tool"]), []).append(float(row["prediction"]) - float(row["label"]))
        rmse = {tool: math.sqrt(sum(e * e for e in own) / len(own)) for tool, own in errors.items()}
        self.assertEqual(sorted(rmse, key=rmse.get)[-2:], [21, 7])
        self.assertIn(f"Tool 7: the largest error The RMSE is {rmse[7]:#.3g} mm.", text)
        self.assertIn(f"Tool 21: the second largest error The RMSE is {rmse[21]:#.3g} mm.", text)
        self.assertIn(f"its predictions there are {-sum(errors[7]) / 120:#.3g} mm too low", text)
        self.assertIn("flank wear (mm)", self.figure("over-time-7"))
        for name in ["residuals", "residual-histogram"]:
            self.assertIn("error: predicted \N{MINUS SIGN} actual (mm)", self.figure(name))

        score = self.read_json("run/results.json")["models"]["linear"]["cv"]["rmse"]
        self.assertIn(f"RMSE on unseen tools {score:#.4g} mm", text)
        sample = re.search(
            r"a sample of [\d,]+ of the 4,800 validation rows. The sample's RMSE is (\S+)", text
        )
        self.assertAlmostEqual(float(sample[1]), score, delta=0.1 * score)
        self.assertIn(f"against {score:#.4g} mm in the table", text)
        self.check_same_on_three_ranks(*command)

    def test_a_model_remembers_its_names_and_units(self):
        names = ["--unit", "label=passes", "--title", "FORCE=cutting force"]
        text = self.report("train", "pmin(remaining(cycle), 50) ~ roll_mean(force, 5)", "--model=gbt", *names)
        self.assertIn("any value above 50 passes counts as 50 passes", text)
        self.assertIn("cutting force, mean of 5 rows (kN)", self.figure("effect-force"))
        for path in (self.folder / "run/figures").iterdir():
            self.assertNotRegex(path.read_text(), r"pmin|remaining\(|roll_mean")

        evaluate = ["evaluate", "run", "cuts.csv", "--remaining", 0, "--report", "new.html"]
        for extra, unit in [([], "passes"), (["--unit", "label=cuts"], "cuts")]:
            score = self.ask(*evaluate, *extra)["rmse"]
            self.assertIn(f"its RMSE is {score:#.4g} {unit}.", self.text("new.html"))
            self.assertNotIn("figures/", self.page)

    def test_evaluate_scores_unseen_tools_apart(self):
        self.report("train", "VB ~ force", "--model", "tree")
        self.write("more.csv", cuts(tools=45))
        found = self.ask("evaluate", "run", "more.csv", "--report", "new.html")
        text = self.text("new.html")
        self.assertIn(f"RMSE on unseen tools {found['on_unseen_tools']['rmse']:#.4g} mm on 600 rows", text)
        self.assertIn("The model was trained on the rows of 40 tools", text)

    def test_a_wrong_name_or_unit_is_refused(self):
        train = ["train", "cuts.csv", "--formula", "VB ~ force", "--model", "linear", "--out", "run"]
        self.refuse(*train, "--unit", "forse=N", mentions=["--unit", "forse", '"force"'])
        self.refuse(*train, "--title", "wear", mentions=["--title", "VB=flank wear"])

    def test_each_threshold_has_its_misses_and_false_alarms(self):
        command = ["tune", "remaining(cycle) < 20 ~ force", "--model", "logistic", "--reg-param", 0]
        command += ["--test-fraction", 0, "--threshold", 0.35, "--save-predictions"]
        text = self.report(*command)
        rows = [
            (float(row["probability_TRUE"]), row["label"] == "TRUE")
            for row in self.read_csv("run/predictions.csv")
        ]

        def counts(threshold):
            alarms = [is_near for probability, is_near in rows if probability > threshold]
            return sum(alarms), 800 - sum(alarms), len(alarms) - sum(alarms)

        for threshold, mark in [(0.1, ""), (0.35, " (in use)"), (0.9, "")]:
            self.assertIn(" {}{} {:,} {:,} {:,} ".format(threshold, mark, *counts(threshold)), text)
        self.assertRegex(self.page, r"<tr class='marked'><td>0.35 \(in use\)")
        self.assertIn("in use: 0.35", self.figure("thresholds"))
        _, missed, false_alarms = counts(0.35)
        self.assertIn(f"Rows near failure missed {missed} of 800 with {false_alarms} false alarms", text)
        worst = re.search(r"Where is it worst\? On tool (\d+)", text)[1]
        self.assertIn("probability of class TRUE", self.figure(f"over-time-{worst}"))
        self.check_same_on_three_ranks(*command)

    def test_the_worst_forecast_is_drawn(self):
        table = cuts(tools=8, rows=100)
        table[2 + 5 * 100 + 60][2] = -50
        self.write("cuts.csv", table)
        command = ["tune", "force + VB ~ 1", "--horizon", 3, "--model", "last-value", "--test-fraction", 0]
        text = self.report(*command)
        # The forecast that repeats the spike is wrong in all of its steps.
        self.assertIn("force: the worst forecast Made at tool 6, cycle 61.", text)
        errors = self.read_json("run/results.json")["models"]["last-value"]["cv"]["by_signal"]
        self.assertIn(f"The RMSE is {errors['force']['rmse']:#.4g} kN for force and", text)
        self.check_same_on_three_ranks(*command)


if __name__ == "__main__":
    unittest.main()
