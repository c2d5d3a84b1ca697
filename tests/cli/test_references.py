"""wearcast beside R, Spark and scikit-learn. The scripts in reference/ wrote the expected values."""

import json
import unittest
from pathlib import Path

from harness import ProgramTest

REFERENCE = Path(__file__).parent / "reference"


class References(ProgramTest):
    def check(self, found, expected, tolerance, place=""):
        if isinstance(expected, dict):
            if place.count("/") > 0:
                self.assertEqual(list(found), list(expected), place)
            for key, value in expected.items():
                self.check(found[key], value, tolerance, f"{place}/{key}")
        elif isinstance(expected, list):
            for index, value in enumerate(expected):
                self.check(found[index], value, tolerance, f"{place}[{index}]")
        elif isinstance(expected, str):
            self.assertEqual(found, expected, place)
        else:
            # A p-value goes with exp(-z^2 / 2), so it has z^2 times the error of z.
            small = "p_values" in place and expected < 1e-6
            delta = abs(expected) * tolerance * (100 if small else 1)
            self.assertAlmostEqual(float(found), expected, delta=delta, msg=place)

    def check_case(self, case):
        tolerance = case["tolerance"]
        data = REFERENCE / case.get("data", "cuts.csv")
        self.succeed("train", data, "--formula", case["formula"], *case["options"], "--out", "run", "--force")
        described = self.ask("inspect", "run")
        self.assertTrue(described["converged"], described["notes"])
        self.check(described, case.get("inspect", {}), tolerance)
        for command in case.keys() & {"predict", "explain"}:
            if not (expected := case[command]):
                continue
            quantiles = {name.split("_")[1] for name in expected if name.startswith("quantile_")}
            options = ["--quantiles", ",".join(quantiles)] if quantiles else []
            options += ["--confidence", 0.9] if "confidence_lower" in expected else []
            self.succeed(command, "run", data, *options, "--out", "scored.csv", "--force")
            rows = self.read_csv("scored.csv")
            self.check({name: [row[name] for row in rows] for name in rows[0]}, expected, tolerance)
        if case.get("evaluate"):
            self.check(self.ask("evaluate", "run", data), case["evaluate"], tolerance)

    def check_cases(self, name):
        cases = json.loads((REFERENCE / name).read_text())
        self.assertGreater(len(cases), 5)
        for case in cases:
            with self.subTest(formula=case["formula"], options=" ".join(case["options"])):
                self.check_case(case)

    def test_r(self):
        self.check_cases("from_r.json")

    def test_spark(self):
        self.check_cases("from_spark.json")

    def test_scikit_learn(self):
        self.check_cases("from_scikit_learn.json")


if __name__ == "__main__":
    unittest.main()
