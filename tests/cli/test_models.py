"""Classification, filters and what `inspect` prints, as a user meets them."""

import math
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import REPOSITORY, ProgramTest

CUTS = Path(__file__).parent / "reference" / "cuts.csv"


class Models(ProgramTest):
    def train(self, formula, *options, data=CUTS):
        return self.succeed("train", data, "--formula", formula, *options, "--out", "run", "--force")

    def test_the_parameter_page_is_up_to_date(self):
        self.assertEqual(
            self.succeed("parameters").stdout, (REPOSITORY / "docs" / "parameters.md").read_text()
        )

    def test_tune_tells_classes_from_the_label_and_its_scores_follow_from_its_predictions(self):
        tune = ["tune", CUTS, "--formula", "stage ~ x1 + x2 + mat", "--num-trees", 5, "--metric", "accuracy"]
        printed = self.succeed(*tune, "--save-predictions", "--out", "run", ranks=2)
        self.assertIn("stratified by class", printed.stderr)
        self.assertIn("true \\ predicted", printed.stdout)
        results = self.read_json("run/results.json")
        self.assertEqual(list(results["models"]), ["logistic", "tree", "forest", "gbt"])
        scores = results["models"][results["best"]]["cv"]
        self.assertEqual(
            scores["accuracy"], max(model["cv"]["accuracy"] for model in results["models"].values())
        )
        pairs = [
            (row["label"], row["prediction"])
            for row in self.read_csv("run/predictions.csv")
            if row["fold"] != "test"
        ]
        classes = results["classes"]
        self.assertEqual(
            scores["confusion"], [[pairs.count((true, chosen)) for chosen in classes] for true in classes]
        )

    def test_a_threshold_can_change_after_training(self):
        self.train("broke ~ x1 + x2", "--model", "gbt", "--num-trees", 5, "--threshold", 0.4)
        for options, threshold in [([], 0.4), (["--threshold", 0.25], 0.25), (["--thresholds", "7,3"], 0.3)]:
            self.succeed("predict", "run", CUTS, *options, "--out", "chosen.csv")
            rows = self.read_csv("chosen.csv")
            self.assertEqual(list(rows[0]), ["tool", "prediction", "probability_0", "probability_1", "flags"])
            self.assertEqual(
                [row["prediction"] for row in rows],
                [str(int(float(row["probability_1"]) > threshold)) for row in rows],
            )
            confusion = self.ask("evaluate", "run", CUTS, *options)["confusion"]
            self.assertEqual(confusion[0][1] + confusion[1][1], sum(row["prediction"] == "1" for row in rows))

    def test_a_binomial_glm_takes_two_texts_and_predicts_the_mean(self):
        self.write(
            "parts.csv",
            [["x", "state"]] + [[i % 2, "scrap" if i % 8 in (0, 1, 3) else "good"] for i in range(80)],
        )
        self.train("state ~ x", "--model", "glm", "--family", "binomial", data="parts.csv")
        self.succeed("predict", "run", "parts.csv", "--out", "means.csv")
        for row, share in zip(self.read_csv("means.csv"), [0.25, 0.5], strict=False):
            self.assertAlmostEqual(float(row["prediction"]), share, 10)

    def test_where_gives_the_result_of_a_filtered_file(self):
        rows = self.read_csv(CUTS)
        kept = [row for row in rows if row["mat"] != "iron" and int(row["tool"]) > 2]
        self.write("kept.csv", [list(rows[0])] + [row.values() for row in kept])
        where = ["--where", "mat != 'iron' & !tool %in% 1:2"]
        self.train("y ~ x1 * mat", "--model", "linear", data="kept.csv")
        expected = self.ask("inspect", "run")
        self.assertIn(
            f"--where left out {len(rows) - len(kept)} rows",
            self.train("y ~ x1 * mat", "--model", "linear", *where).stderr,
        )
        found = self.ask("inspect", "run")
        self.assertEqual(found["where"], 'mat != "iron" & !(tool %in% 1:2)')
        for key in ("coefficients", "clustered_std_errors"):
            self.assertEqual(list(found[key]), list(expected[key]))
            for term, value in expected[key].items():
                self.assertAlmostEqual(found[key][term], value, 10)
        self.assertEqual(self.ask("evaluate", "run", CUTS, *where)["rows"], len(kept))
        self.assertIn("these scores are of all rows", self.succeed("evaluate", "run", CUTS).stderr)
        self.succeed("predict", "run", CUTS, *where, "--out", "some.csv", ranks=3)
        self.succeed("predict", "run", "kept.csv", "--out", "all.csv")
        self.assertEqual(self.read_csv("some.csv"), self.read_csv("all.csv"))

    def test_a_narrower_libsvm_file_is_scored_with_the_training_files_base(self):
        (self.folder / "train.txt").write_text(
            "".join(
                f"{a + 10 * b + 100 * c} 0:{a} 1:{b} 2:{c}\n" for a in (0, 1) for b in (0, 1) for c in (0, 1)
            )
        )
        (self.folder / "new.txt").write_text("0 1:3\n")
        self.train("label ~ .", "--model", "linear", data="train.txt")
        self.succeed("predict", "run", "new.txt", "--out", "new.csv")
        self.assertAlmostEqual(float(self.read_csv("new.csv")[0]["prediction"]), 30, 10)

    def test_inspect_prints_a_summary_like_rs(self):
        self.train("wear ~ x1 + mat", "--model", "glm", "--family", "gamma", "--link", "log")
        text = self.succeed("inspect", "run").stdout
        self.assertRegex(
            text, r"term +coefficient +std. error +clustered +t +p +95% from +to\n\(Intercept\) "
        )
        self.assertRegex(text, r"residual deviance +[0-9.]+ on 596 degrees of freedom\ndispersion .*\nAIC ")
        self.train("wear ~ x1 + mat", "--model", "forest", "--num-trees", 5)
        self.assertRegex(self.succeed("inspect", "run").stdout, "out of bag +rmse .* single rows")

    def test_a_tree_prints_as_text_and_for_graphviz(self):
        odd = 'a"\\N&lt;'
        self.write(
            "few.csv",
            [["load", "kind", "y"], [10, odd, 1], [10, "b", 2], [30, "b", 8], [30, odd, 8], [10, "c", 1]],
        )
        self.train("y ~ .", "--model", "tree", "--scaler", "standard", data="few.csv")
        self.assertTrue(
            self.succeed("inspect", "run").stdout.endswith(
                "\nif load <= 20 or missing:\n"
                f"  if kind in {{{odd}, c}} or missing: predict 1 (2 rows)\n"
                "  if kind in {b}: predict 2 (1 row)\n"
                "if load > 20: predict 8 (2 rows)\n"
            )
        )
        graph = self.succeed("inspect", "run", "--graphviz").stdout
        self.assertIn(
            '1 [label="kind in {a\\"\\\\N&amp;lt;, c} or missing\\n3 rows"];\n  1 -> 3 [label=yes];', graph
        )
        if shutil.which("dot"):
            drawn = subprocess.run(["dot", "-Tsvg"], input=graph, capture_output=True, text=True, check=True)
            self.assertIn("a&quot;\\N&amp;lt;", drawn.stdout)

    def test_a_term_that_rests_on_one_tool_has_no_clustered_test(self):
        self.train("y ~ x1 + I(tool == 3)", "--model", "linear")
        self.assertEqual(
            [p is None for p in self.ask("inspect", "run")["p_values"].values()], [False, False, True]
        )

    def test_early_stopping_holds_out_tools_of_every_class(self):
        self.write(
            "few.csv",
            [["tool", "x", "y"], *([i // 5, i % 7, "bad" if i < 10 else "good"] for i in range(100))],
        )
        options = ["--model", "gbt", "--early-stopping-rounds", 2, "--validation-fraction", 0.4]
        for seed in range(4):
            self.train("y ~ x", *options, "--seed", seed, data="few.csv")
            self.assertEqual(
                len({"0", "1"} & set(self.ask("inspect", "run")["early_stopping"]["held_out"])), 1
            )
        self.refuse(
            "train",
            "few.csv",
            "--formula",
            "y ~ x",
            *options,
            "--where",
            "tool > 0",
            "--out",
            "new",
            mentions=["class bad"],
        )

    def test_a_row_of_no_weight_may_have_any_label(self):
        self.write("lots.csv", [["x", "bad", "parts"], [0, 1, 4], [0, 0, 0], [1, 3, 4]])
        self.train(
            "I(bad / parts) ~ x",
            "--model",
            "glm",
            "--family",
            "binomial",
            "--weight",
            "parts",
            data="lots.csv",
        )
        self.assertAlmostEqual(self.ask("inspect", "run")["coefficients"]["x"], math.log(9))

    def test_options_that_cannot_work_are_refused(self):
        for formula, options, words in [
            ("y ~ x1", "--model glm --family gamma --link logit", "cannot have the logit link"),
            ("x3 ~ x1", "--model glm --family poisson", "line 2: the label is"),
            ("count ~ x1", "--model glm --family binomial", "--weight"),
            ("y ~ x1", "--model glm --variance-power 1.5", "only with --family tweedie"),
            ("y ~ x1", "--model linear --loss huber --elastic-net-param 1", "only with --loss squared"),
            ("y ~ x1", "--model logistic", "needs classes"),
            ("stage ~ x1", "--model linear", "needs numbers"),
            ("stage ~ x1", "--model gbt --threshold 0.3", "only with 2 classes"),
            ("stage ~ x1", "--model gbt --class-weight old=2", "classes new, used, worn"),
            ("stage ~ x1", "--model gbt --loss absolute --class-weight balanced", "is for regression"),
            ("y ~ log(x3)", "--model linear", "log(x3) has no finite value where x3 is -"),
            ("y ~ x1", "--model tree --where x1!=NA", "is.na(x)"),
            ("y ~ x1 + offset(x2)", "--model tree", "no offset"),
            ("y ~ x1", "--model tree --where mat==iron", "goes in quotes"),
            ("y ~ x1", "--model tree --where x1>99", "holds in no row"),
        ]:
            with self.subTest(options):
                self.refuse(
                    "train", CUTS, "--formula", formula, *options.split(), "--out", "run", mentions=[words]
                )
        self.train("y ~ x1", "--model", "forest", "--num-trees", 2)
        self.refuse(
            "predict", "run", CUTS, "--quantiles", 0.1, "--out", "p.csv", mentions=["needs an aft model"]
        )
        self.refuse("evaluate", "run", CUTS, "--threshold", 0.1, mentions=["has none"])
        self.refuse("inspect", "run", "--graphviz", mentions=["Choose one with --tree"])


if __name__ == "__main__":
    unittest.main()
