"""What the tests of extract share."""

from pathlib import Path

from harness import ProgramTest

REFERENCE = Path(__file__).parent / "reference"


def numbers(rows, column):
    return [float(row[column]) for row in rows]


class Extraction(ProgramTest):
    def extract(self, *arguments, ranks=None):
        self.told = self.succeed("extract", *arguments, "--out", "cuts.csv", "--force", ranks=ranks).stderr
        return self.read_csv("cuts.csv")

    def assert_close(self, found, expected, places=9):
        self.assertEqual(len(found), len(expected))
        for one, other in zip(found, expected, strict=True):
            self.assertAlmostEqual(one, other, delta=10**-places * max(1, abs(other)))
