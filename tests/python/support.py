"""What the package's tests share. CTest puts the package and tests/cli on the path."""

import warnings

import numpy as np
import pandas as pd
from harness import ProgramTest

import wearcast

ROLES = {"group": "cutter", "order": "cut"}


def cuts(cutters=6, rows=100, seed=0):
    """Wear that grows along each cutter, with a category, a switch and gaps."""
    draw = np.random.default_rng(seed)
    count = cutters * rows
    cut = np.tile(np.arange(rows), cutters)
    material = draw.choice(["steel", "brass", "cast iron"], count)
    wear = 20 + 100 * cut / rows + 8 * (material == "steel") + draw.normal(0, 3, count)
    return pd.DataFrame(
        {
            "cutter": np.repeat([f"c{number}" for number in range(cutters)], rows),
            "cut": cut,
            "force": wear + draw.normal(0, 20, count),
            "noise": np.where(draw.random(count) < 0.1, np.nan, draw.normal(cut / rows, 0.3)),
            "material": material,
            "wet": draw.random(count) < 0.5,
            "wear": wear,
        }
    )


def flags_of(options):
    words = []
    for name, value in options.items():
        words += ["--" + name.replace("_", "-")] + ([] if value is True else [value])
    return words


class PackageTest(ProgramTest):
    def setUp(self):
        super().setUp()
        caught = warnings.catch_warnings()
        caught.__enter__()
        self.addCleanup(caught.__exit__, None, None, None)
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", wearcast.WearcastWarning)

    def bytes_of(self, model):
        model.save(self.folder / "saved.json")
        return (self.folder / "saved.json").read_bytes()

    def csv_of(self, frame, name="cuts.csv"):
        frame.to_csv(self.folder / name, index=False)
        return name

    def frame_in(self, name):
        return pd.read_csv(self.folder / name, float_precision="round_trip")

    def assert_same_numbers(self, got, expected):
        self.assertEqual(list(got.columns), list(expected.columns))
        numbers = [name for name in got.columns if got[name].dtype.kind in "fi"]
        self.assertTrue(numbers)
        np.testing.assert_array_equal(got[numbers].to_numpy(float), expected[numbers].to_numpy(float))
