"""explore's advice on public data, from the folder that WEARCAST_DATA names."""

import os
import sys
import unittest
from pathlib import Path

from harness import ProgramTest

DATA = os.environ.get("WEARCAST_DATA")
SKIPPED = 77


class PublicAdvice(ProgramTest):
    def error_of(self, name, *arguments):
        """With boosting alone and no interval, to save time."""
        self.succeed("explore", Path(DATA).resolve() / name, "--out", "look", "--force")
        quickly = ["--model", "gbt", "--grid", "max-depth=4", "--interval", 0]
        self.succeed("tune", "--config", "look/suggested.ini", *quickly, *arguments, "--force")
        results = self.read_json("study/results.json")
        self.assertTrue(results["validation"]["unseen_tools"])
        return results["models"]["gbt"]["cv"]["rmse"], results

    def test_cmapss_beats_the_raw_sensors(self):
        advised, results = self.error_of("cmapss/train_FD001.txt")
        self.assertEqual((results["label"], results["group"]), ("remaining(V2)", ["V1"]))
        self.assertLess(advised, self.error_of("cmapss/train_FD001.txt", "--formula", "remaining(V2) ~ .")[0])

    def test_conditions_are_advised_only_where_there_are_some(self):
        for name in [
            "cmapss/train_FD002.txt.gz",
            "cmapss/train_FD001.txt",
            "phm2010",
            "uniwear",
            "skab/valve1",
        ]:
            said = self.succeed("explore", Path(DATA).resolve() / name, "--out", "look", "--force").stdout
            # The first setting alone tells the six operating points apart.
            self.assertEqual(
                self.read_json("look/results.json").get("conditions"), ["V3"] if "FD002" in name else None
            )
            self.assertNotIn("No signal has a memory", said)

    def test_uniwear(self):
        results = self.error_of("uniwear")[1]
        self.assertEqual((results["label"], results["group"]), ("tool_wear", ["experiment_tag"]))
        self.assertIn("V1", results["dot_left_out"])


if __name__ == "__main__":
    if not DATA:
        sys.exit(SKIPPED)
    unittest.main()
