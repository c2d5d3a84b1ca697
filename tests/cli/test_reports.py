"""report.html and its figures, as files and in headless Chromium."""

import csv
import html
import math
import os
import re
import subprocess
import unittest
from pathlib import Path
from xml.etree import ElementTree

from browser import CHROMIUM, LABEL_FAULTS, Browser
from harness import PROGRAM, ProgramTest, fleet_rows

LIFE = ["fleet.csv", "--formula", "life ~ . + time", "--order", "time", "--event", "failed"]
STUDY = ["tune", *LIFE, "--grid", "num-trees=3,6", "--grid", "max-depth=2,4", "--folds", 3]
ODD = ['<img src="x.png">', "</svg><script>x</script>", "a 'b\" #c; $(d) `e` \\ & \x07", "温度 " + "W" * 200]
# How far the figure that shrinks most is shrunk, and its text with it.
SMALLEST_SCALE = """Math.min(...[...document.querySelectorAll('svg')].filter(svg => svg.clientWidth > 0)
  .map(svg => svg.clientWidth / svg.viewBox.baseVal.width))"""


class ReportTest(ProgramTest):
    def page(self, folder="run"):
        return (self.folder / folder / "report.html").read_text()

    def figures(self, folder="run"):
        """Each is well formed, and in the page as it is in its file, with a link to that."""
        paths = sorted((self.folder / folder / "figures").iterdir())
        for path in paths:
            ElementTree.parse(path)
            self.assertIn(path.read_text(), self.page(folder))
        page = self.page(folder)
        self.assertEqual(page.count("<svg") - page.count("<div class='phone'>"), len(paths))
        links = re.findall(r"<a href='figures/([^']*)'>", page)
        self.assertEqual(sorted(links), [path.name for path in paths])
        return {path.stem for path in paths}

    def odd_problem(self):
        rows = [[ODD[i % 4], i % 5, i * i % 17, ODD[i // 3 % 4], i % 11] for i in range(90)]
        with (self.folder / "it's #1\n$HOME.csv").open("w", newline="") as file:
            csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(
                [["tool", ODD[0], ODD[1], ODD[3], ODD[2]], *rows]
            )
        return ["it's #1\n$HOME.csv", "--formula", "`{}` ~ .".format(ODD[2].replace("`", "``"))]


class Files(ReportTest):
    def test_the_page_tells_the_results(self):
        self.write("fleet.csv", [row for row in fleet_rows(machines=4, rows=60) if row[8] != 1e5])
        self.succeed(*STUDY, "--save-predictions", "--out", "run")
        results = self.read_json("run/results.json")
        score = results["models"][results["best"]]["cv"]["censored_mae"]
        self.assertRegex(self.page(), rf"\({results['best']}\)[^<]* It is the best of 20 candidates")
        self.assertIn(f"On unseen tools, its censored MAE is {score:#.4g} overall", self.page())
        self.assertRegex(
            self.page(), rf"The best of the others is the [a-z -]+ \({results['runner_up']['model']}\)"
        )
        for name in ["Gradient-boosted trees (gbt)", "Accelerated failure time model (aft)"]:
            self.assertIn(name, self.page())
        for metric in ["Censored MAE", "RMSE", "MAE", "R²", "Concordance"]:
            self.assertEqual(self.page().count(f"<dfn>{metric}</dfn>"), 1, metric)
        expected = """models predicted-against-actual residuals errors-by-machine errors-by-tool tree
            boosting-rounds tuning-gbt-max-depth tuning-linear-reg-param importances-forest
            coefficients-linear survival-aft"""
        self.assertLessEqual(set(expected.split()), self.figures())

        squares = {}
        for row in self.read_csv("run/predictions.csv"):
            if row["fold"] != "test" and (int(row["machine"]) + int(row["tool"])) % 4 != 0:
                squares.setdefault(row["machine"], []).append(
                    (float(row["prediction"]) - float(row["label"])) ** 2
                )
        drawn = (self.folder / "run/figures/errors-by-machine.svg").read_text()
        for values in squares.values():
            self.assertIn(f">{math.sqrt(sum(values) / len(values)):#.3g}<".replace(".<", "<"), drawn)

    def test_the_command_on_the_page_repeats_the_run(self):
        (self.folder / "study.ini").write_text("step-size = 0.3\nmodel = gbt\nfolds = 2\nnum-trees = 2")
        for extra in [[], ["--model", "tree", "--seed", 4]]:
            self.succeed(
                "tune", *self.odd_problem(), "--config", "study.ini", *extra, "--out", "run", "--force"
            )
            command, *settings = map(html.unescape, re.findall(r"<pre>(.*?)</pre>", self.page(), re.DOTALL))
            (self.folder / "repeat.ini").write_text("".join(settings))
            path = f"{Path(PROGRAM).parent}:{os.environ['PATH']}"
            subprocess.run(
                ["bash", "-c", command + " --force"],
                cwd=self.folder,
                env=os.environ | {"PATH": path},
                check=True,
                capture_output=True,
            )
            self.assertTrue(
                self.contents("repeat") | {"run.json": 0} == self.contents("run") | {"run.json": 0}
            )

    def test_stale_figures_go_and_the_users_own_stay(self):
        self.write("fleet.csv", fleet_rows(rows=20))
        (self.folder / "run").mkdir()
        self.write("run/figures/mine.svg", [["<svg/>"]])
        self.refuse("train", *LIFE, "--model", "tree", "--out", "run", mentions=["figures", "--force"])
        for model in ["tree", "linear"]:
            self.succeed("train", *LIFE, "--model", model, "--out", "run", "--force")
        (self.folder / "run/figures/mine.svg").unlink()
        self.assertEqual(self.figures() & {"tree", "coefficients-linear"}, {"coefficients-linear"})
        self.succeed("train", *LIFE, "--model", "tree", "--out", "run", "--force", "--no-report")
        self.assertEqual(sorted(self.contents("run")), ["model.json", "results.json", "run.json"])
        self.write("other/figures", [["a file"]])
        self.refuse("train", *LIFE, "--model", "tree", "--out", "other", "--force", mentions=["not a folder"])

    def test_a_fit_needs_no_column_that_only_the_report_would_use(self):
        self.write("a.csv", [["tool", "time", "x", "y"], [1, 1, 1, 2], [1, 2, 2, 4], [1, "noon", 3, 5]])
        self.write("b.csv", [["tool", "x", "y"], [2, 3, 5]])
        self.succeed(
            "train",
            "a.csv",
            "b.csv",
            "--formula",
            "y ~ x",
            "--order",
            "time",
            "--model",
            "tree",
            "--out",
            "run",
        )
        self.assertIn("errors-by-tool", self.figures())


@unittest.skipUnless(CHROMIUM, "There is no chromium on PATH, and CHROMIUM is not set.")
class InABrowser(ReportTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def look_at(self, *command, expected=""):
        self.succeed(*command, "--out", "run", "--force")
        figures = self.figures()
        self.assertLessEqual(set(expected.split()), figures)
        browser = self.browser
        path = self.folder / "run/report.html"
        browser.open(path)
        shown = "[...document.querySelectorAll('figure svg')].filter(svg => svg.clientHeight > 40).length"
        self.assertEqual(browser.evaluate(shown), len(figures))
        self.assertEqual(browser.evaluate("document.querySelectorAll('script, img').length"), 0)
        self.assertEqual(browser.evaluate(LABEL_FAULTS), [])
        browser.resize(360)
        self.assertEqual(browser.evaluate("document.documentElement.scrollWidth"), 360)
        self.assertEqual(browser.evaluate(shown), len(figures))
        self.assertEqual(browser.evaluate(LABEL_FAULTS), [])
        self.assertGreater(browser.evaluate(SMALLEST_SCALE), 0.65)
        self.assertEqual((browser.messages(), browser.requests()), ([], [path.resolve().as_uri()]))
        return browser.evaluate("document.body.textContent")

    def test_the_browser_notices_faults(self):
        (self.folder / "bad.html").write_text(
            "<img src='absent.png'><svg viewBox='0 0 99 99'><title>t</title>"
            "<text y='20'>a</text><text y='9'>b</text>"
        )
        self.browser.open(self.folder / "bad.html")
        self.assertEqual(self.browser.evaluate(LABEL_FAULTS), ['t: "b" is cut off', 't: "b" overlaps "a"'])
        self.assertEqual((len(self.browser.requests()), len(self.browser.messages())), (2, 1))

    def test_explore(self):
        self.write("fleet.csv", fleet_rows(rows=60))
        expected = "label-density correlations scatter-matrix box-heat time-heat pca-scree pca-loadings"
        self.look_at("explore", *LIFE, expected=expected)
        self.write(
            "five.csv", [["x", "z", "y"], [1e300, 1e-9, 2], [2, "", 3], [3, 2e-9, 5], [4, 0, 4], [5, 0, 9]]
        )
        self.look_at("explore", "five.csv", expected="scatter-matrix")
        wide = [[f"sensor_{j}_rms" for j in range(230)]] + [
            [i * j * j % 101 for j in range(230)] for i in range(40)
        ]
        self.look_at("explore", self.write("wide.csv", wide), expected="correlations-overview")
        self.assertLess(len(self.page()), 3e6)

    def test_models(self):
        self.write("fleet.csv", fleet_rows(rows=60))
        self.look_at(*STUDY, expected="models tree")
        self.look_at(
            "train",
            *LIFE,
            "--model",
            "gbt",
            "--loss",
            "aft",
            "--early-stopping-rounds",
            2,
            expected="early-stopping survival-gbt",
        )
        curves = "roc-curve precision-recall-curve confusion-matrix"
        self.look_at(
            "tune",
            "fleet.csv",
            "--formula",
            "alloy ~ load + heat",
            "--num-trees",
            2,
            "--folds",
            2,
            expected=curves,
        )
        self.look_at(
            "train",
            "fleet.csv",
            "--formula",
            "life > 20 ~ load + time",
            "--model",
            "logistic",
            expected=curves,
        )

    def test_names_stay_text(self):
        names = ["--title", f"label={ODD[1]}", "--unit", f"label={ODD[0]}", "--unit", f"`{ODD[0]}`=<b>"]
        text = self.look_at("explore", *self.odd_problem(), *names)
        self.assertIn(f"Distribution of {ODD[1]}", text)
        self.assertIn(f"{ODD[0]} (<b>)", text)
        (self.folder / "run").rename(self.folder / "look")
        text = self.look_at(
            "tune", "--config", "look/suggested.ini", "--model", "linear,tree", expected="tree"
        )
        self.assertIn(f"The label is {ODD[1]}, in {ODD[0]}.", text)

    def test_forecasts_and_detectors(self):
        self.write("fleet.csv", fleet_rows(machines=1, rows=120))
        series = ["fleet.csv", "--order", "time", "--unit", "load=kN", "--formula"]
        forecast = ["load + heat ~ 1", "--horizon", 4, "--model", "linear"]
        self.look_at("train", *series, *forecast, expected="worst-forecast-load errors-by-step")
        self.look_at("train", *series, "~ load + heat", "--task", "anomaly", expected="score signal-load")


if __name__ == "__main__":
    unittest.main()
