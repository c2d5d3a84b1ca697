"""Real milling data, from the folder that WEARCAST_DATA names. docs/your-own-data.md says whose it is."""

import os
import sys
import unittest
from pathlib import Path

from harness import ProgramTest

DATA = os.environ.get("WEARCAST_DATA")
SKIPPED = 77


class PublicData(ProgramTest):
    def tune(self, name, *arguments):
        self.succeed("tune", Path(DATA).resolve() / name, *arguments, "--out", "run", ranks=2)
        results = self.read_json("run/results.json")
        self.assertTrue(results["validation"]["unseen_tools"])
        return {name: model["cv"]["rmse"] for name, model in results["models"].items()}

    # The expected errors are those of scikit-learn's forest and of LightGBM, on the same folds.
    def test_phm2010(self):
        errors = self.tune(
            "phm2010", "--group", "cutter", "--formula", "pmax(flute_1, flute_2, flute_3) ~ . - cut"
        )
        self.assertLess(errors["forest"], 1.1 * 19.6)
        self.assertLess(errors["gbt"], 1.1 * 19.0)

    def test_uniwear(self):
        formula = "tool_wear ~ timestamp + force_z + vibration_x + vibration_y"
        errors = self.tune("uniwear", "--group", "experiment_tag", "--folds", "groups", "--formula", formula)
        self.assertLess(errors["forest"], 1.1 * 0.049)
        self.assertLess(errors["gbt"], 1.1 * 0.048)


if __name__ == "__main__":
    if not DATA:
        print("WEARCAST_DATA is not set.")
        sys.exit(SKIPPED)
    unittest.main()
