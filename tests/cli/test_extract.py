"""From raw signals to one row for each cut."""

import json
import math
import random
import statistics
import unittest

from waveforms import LENGTHS, RATE, cut_rows

from extraction import REFERENCE, Extraction, numbers

HEADER = ["force", "shake"]


class Values(Extraction):
    def test_against_scipy(self):
        for index, length in enumerate(LENGTHS):
            self.write(f"raw/cut{index}.csv", [HEADER, *cut_rows(length)])
        chosen = "--bands 100,250,1000 --spindle-speed 5000 --teeth 3 --harmonics 2"
        chosen += " --envelope-band 200,1480 --envelope-range 50,400"
        for kind, options in [("usual", ""), ("chosen", chosen)]:
            rows = self.extract("raw", "--rate", RATE, *options.split())
            expected = json.loads((REFERENCE / "from_scipy.json").read_text())[kind]
            self.assertEqual(list(rows[0]), ["file", *expected[0]])
            for column in expected[0]:
                with self.subTest(kind=kind, column=column):
                    self.assert_close(numbers(rows, column), numbers(expected, column))

    def test_constant_signals_and_gaps(self):
        tone = [round(math.sin(2 * math.pi * sample / 8), 12) for sample in range(400)]
        columns = {
            "dead": [0.1] * 400,
            "short": [*tone[:200], *[""] * 200],
            "holed": ["" if sample == 100 else value for sample, value in enumerate(tone)],
            "sparse": ["" if sample % 3 == 1 else value for sample, value in enumerate(tone)],
        }
        self.write("a.csv", [list(columns), *zip(*columns.values(), strict=True)])
        [row] = self.extract("a.csv", "--rate", 80)
        wanted = [
            "dead_mean",
            "dead_sd",
            "dead_band1",
            "dead_skewness",
            "dead_peak_frequency",
            "sparse_centroid",
        ]
        self.assertEqual([row[name] for name in wanted], ["0.1", "0", "0", "", "", ""])
        self.assert_close(
            [
                float(row[name])
                for name in ["short_centroid", "short_band3", "holed_centroid", "holed_rms", "sparse_mean"]
            ],
            [
                10,
                0.5,
                10,
                math.sqrt(200 / 399),
                statistics.mean(value for value in columns["sparse"] if value != ""),
            ],
        )
        self.assertIn("missing values in 1 cut", self.told)

    def test_the_rate_comes_from_the_times(self):
        rows = cut_rows(1600)
        for name, spell in [
            ("time", lambda seconds: f"{seconds + 7:.4f}"),
            ("Time [ms]", lambda seconds: f"{seconds * 1000:.1f}"),
            ("t_us", lambda seconds: round(seconds * 1e6)),
            ("timestamp", lambda seconds: 1709542800 * 10**6 + round(seconds * 1e6)),
            ("timestamp", lambda seconds: 1709542800 * 10**9 + round(seconds * 1e9)),
            ("time", lambda seconds: f"{seconds:.4f}" if 0 < seconds < 0.3 else ""),
            ("when", lambda seconds: f"2024-03-04 09:00:{seconds:09.6f}"),
        ]:
            with self.subTest(name):
                self.write(
                    "a.csv", [[name, *HEADER], *([spell(i / RATE), *row] for i, row in enumerate(rows))]
                )
                [row] = self.extract("a.csv")
                self.assertEqual((list(row)[1], row["force_peak_frequency"]), ("force_mean", "250"))

    def test_a_clock_whose_unit_cannot_be_told(self):
        self.write("a.csv", [["time", "x"], *([5 * 10**13 + i, i % 3] for i in range(50))])
        self.refuse("extract", "a.csv", "--out", "x.csv", mentions=["too large to be in seconds", "--rate"])

    def test_marks_for_a_gap(self):
        values = [-999 if i % 50 == 3 else 20 + i % 17 for i in range(200)]
        self.write("a.csv", [["x"], *([value] for value in values)])
        self.refuse("extract", "a.csv", "--out", "x.csv", mentions=["--missing x=-999", "--not-missing"])
        for option, used in [
            ("--missing=x=-999", [value for value in values if value > 0]),
            ("--not-missing=-999", values),
        ]:
            self.assert_close(numbers(self.extract("a.csv", option), "x_mean"), [statistics.mean(used)])

    def test_a_drift_is_no_cutting_in(self):
        rows = [[i, 20 + i / 100, i % 10] for i in range(4000)]
        self.write("a.csv", [["", "heat", "x"], *rows])
        [row] = self.extract("a.csv", "--steady", "auto")
        self.assertEqual(list(row)[1], "heat_mean")
        self.assert_close([float(row["heat_mean"])], [39.995])
        self.assertIn("count the rows or have no numbers: V1", self.told)

    def test_a_temperature_called_t_is_a_signal(self):
        self.write("a.csv", [["T", *HEADER], *([20 + i // 50, *row] for i, row in enumerate(cut_rows(1600)))])
        [row] = self.extract("a.csv")
        self.assertEqual((row["T_mean"], row["force_peak_frequency"]), ("35.5", "0.05"))
        self.assertIn("cycles per sample", self.told)

    def test_bands_are_the_same_frequencies_at_every_rate(self):
        for rate in (1600, 800):
            self.write(
                f"raw/{rate}.csv",
                [["time", "x"], *([i / rate, math.sin(2 * math.pi * 250 * i / rate)] for i in range(rate))],
            )
        rows = self.extract("raw")
        self.assert_close(numbers(rows, "x_band3"), [0.5, 0.5])
        self.assertEqual([row["x_band5"] == "" for row in rows], [True, False])

    def test_the_steady_part(self):
        draw = random.Random(1)
        for name, (air, ramp, steady, out) in {
            "a": (3000, 1000, 4000, 1000),
            "b": (0, 2000, 8000, 0),
            "c": (0, 0, 5000, 0),
        }.items():
            levels = [
                *[0] * air,
                *(i / ramp for i in range(ramp)),
                *[1] * steady,
                *(1 - i / out for i in range(out)),
                *[0] * air,
            ]
            rows = [
                [
                    level * (200 + 40 * math.sin(i / 3)) + draw.gauss(0, 2),
                    (0.02 + level) * draw.gauss(0, 1),
                    draw.gauss(20, 0.1),
                ]
                for i, level in enumerate(levels)
            ]
            self.write(f"raw/{name}.csv", [[*HEADER, "coolant"], *rows])
        rows = self.extract("raw", "--steady", "auto")
        self.assert_close(numbers(rows, "force_mean"), [200] * 3, places=2)
        self.assert_close(numbers(rows, "force_sd"), [40 / math.sqrt(2)] * 3, places=1.5)
        self.assertIn("to 100%", self.told)

        self.write("ramp.csv", [["x"], *([i] for i in range(100))])
        [row] = self.extract("ramp.csv", "--steady", 0.8)
        self.assertEqual((row["x_mean"], row["x_peak_to_peak"]), ("49.5", "79"))


class Cuts(Extraction):
    def test_keys_and_windows_on_any_ranks(self):
        draw = random.Random(2)
        # Runs of any length, in which the keys come back, and some rows with none.
        keys = [
            key
            for _ in range(60)
            for key in [draw.choice(["a", "b", "c", "d", ""])] * draw.choice([1, 2, 30, 200])
        ]
        values = [draw.randrange(1000) for _ in keys]
        self.write("log.csv", [["job", "x"], *zip(keys, values, strict=True)])
        for window in (None, 70):
            cuts = []
            for key in "abcd":
                own = [row for row, other in enumerate(keys) if other == key]
                size = window or len(own)
                cuts += [own[first : first + size] for first in range(0, len(own) - size + 1, size)]
            options = ["log.csv", "--by", "job", *(["--window", window] if window else [])]
            rows = self.extract(*options)
            self.assertEqual([row["job"] for row in rows], [keys[cut[0]] for cut in sorted(cuts)])
            self.assert_close(
                numbers(rows, "x_mean"), [statistics.mean(values[row] for row in cut) for cut in sorted(cuts)]
            )
            told = self.told
            self.assertIn(f"{keys.count('')} rows with no value", told)
            for ranks in (2, 7):
                self.assertEqual((self.extract(*options, ranks=ranks), self.told), (rows, told))

    def test_a_file_that_is_read_in_several_pieces(self):
        # With this many columns, a piece has 2,000 rows.
        names = [f"s{i}" for i in range(2000)]
        rest = ",1" * 1998
        lines = [f"{row // 1500},{row}{rest}\n" for row in range(4500)]
        (self.folder / "wide.csv").write_text(",".join(names) + "\n" + "".join(lines))
        options = ["wide.csv", "--by", "s0", "--signals", "s1", "--keep", ",".join(names[2:])]
        self.assertEqual(numbers(self.extract(*options), "s1_mean"), [749.5, 2249.5, 3749.5])

    def test_columns_that_are_no_signals(self):
        header = ["cut", "time", "feed", "alloy", "phase", "vb", "force"]
        rows = [
            [cut, 60 * cut + i / 100, cut / 10, "steel", "ab"[i % 2], cut * 7 if i == 99 else "", i % 5]
            for cut in (1, 2)
            for i in range(100)
        ]
        self.write("log.csv", [header, *rows])
        first, _ = self.extract("log.csv", "--by", "cut")
        self.assertEqual(
            list(first.items())[:7],
            [
                ("file", "log"),
                ("cut", "1"),
                ("time", "60"),
                ("alloy", "steel"),
                ("feed", "0.1"),
                ("vb", "7"),
                ("force_mean", "2"),
            ],
        )
        self.assertIn("change within a cut: phase", self.told)
        self.refuse(
            "extract", "log.csv", "--out", "x.csv", mentions=["log.csv, line 2", "not evenly spaced", "--by"]
        )

    def test_settings_go_by_the_whole_cut(self):
        rows = [
            [cut, cut * 7 if i == 99 else "", cut if i > 0 else 0, i % 5]
            for cut in (1, 2)
            for i in range(100)
        ]
        self.write("log.csv", [["cut", "vb", "feed", "force"], *rows])
        rows = self.extract("log.csv", "--by", "cut", "--steady", 0.8)
        self.assertEqual([(row["vb"], row["feed_mean"]) for row in rows], [("7", "1"), ("14", "2")])

    def test_tools_are_kept_and_never_mixed(self):
        rows = [[tool, cut, 10 * tool + i % 3] for tool in (1, 2) for cut in (1, 2) for i in range(30)]
        self.write("log.csv", [["tool", "cut", "x"], *rows])
        for options in (["--by", "cut"], ["--window", 50]):
            self.refuse("extract", "log.csv", *options, "--out", "x.csv", mentions=['"tool" changes', "--by"])
        rows = self.extract("log.csv", "--window", 60, "--signals", "x")
        self.assertEqual([(row["tool"], row["x_mean"]) for row in rows], [("1", "11"), ("2", "21")])

    def test_reading_options_reach_the_paths_and_the_joined_tables(self):
        for tool in ("01", "02"):
            self.write(f"raw/{tool}/0.125.csv", [["id", "x"], *(["1.10", x] for x in (1, -3))])
        self.write("wear.csv", [["tool", "vb"], ["01", 5], ["02", -1]])
        options = ["raw", "--path", "{tool}/{feed}.csv", "--join", "wear.csv", "--text", "tool,id"]
        for more in (["--missing=-1"], ["--missing=vb=-1", "--decimal", "comma"]):
            rows = self.extract(*options, *more)
            self.assertEqual(
                [[row[name] for name in ("tool", "feed", "id", "x_mean", "vb")] for row in rows],
                [["01", "0.125", "1.10", "-1", "5"], ["02", "0.125", "1.10", "-1", ""]],
            )

    def test_files_with_numbers_and_words_as_names(self):
        names = [*map(str, range(1, 9)), "normal"]
        for name in names:
            self.write(f"raw/{name}.csv", [HEADER, *cut_rows(9)])
        self.assertEqual([row["file"] for row in self.extract("raw")], names)

    def test_the_spindle_speed_of_each_cut(self):
        for cut, rpm in [(1, 3000), (2, 4200)]:
            tone = [[-rpm, 2 * math.sin(2 * math.pi * rpm / 60 * 2 * i / 1000)] for i in range(1000)]
            self.write(f"raw/{cut}_{rpm}.csv", [["spindle", "x"], *tone])
        self.write("cuts_log.csv", [["cut", "n", "cutter"], [1, 3000, "a"], [2, 4200, "a"]])
        self.write("cutters.csv", [["cutter", "flutes"], ["a", 2]])
        options = [
            "raw",
            "--path",
            "{cut}_{rpm}.csv",
            "--rate",
            1000,
            "--join",
            "cuts_log.csv",
            "--join",
            "cutters.csv",
        ]
        for speed in ["spindle", "rpm", "n"]:
            rows = self.extract(*options, "--spindle-speed", speed, "--teeth", "flutes")
            self.assert_close(numbers(rows, "x_tooth1") + numbers(rows, "x_tooth2"), [2, 2, 0, 0])

    def test_mistakes(self):
        self.write("raw/a.csv", [HEADER, ["N", "g"], *cut_rows(50)])
        self.write("other/b.csv", [HEADER, ["kN", "g"], *cut_rows(50)])
        self.write("bad.csv", [HEADER, *cut_rows(50), ["1 2", 3]])
        self.write("wide.csv", [range(200), range(1, 201)])
        self.write("named.csv", [["file", "x"], ["a", 1], ["a", 2]])
        for arguments, words in [
            ("wide.csv --header no", ["transposed"]),
            ("named.csv", ['two columns "file"', "--file-column"]),
            ("raw --text forse", ['--text: no column "forse"']),
            ("raw --missing forse=0", ['--missing: no column "forse"']),
            ("raw --by cutt", ['--by: no column "cutt"']),
            ("raw --window 51", ["as long as one --window"]),
            ("raw --window 1", ["window"]),
            ("raw --rate 0", ["rate"]),
            ("raw --steady 2", ["steady"]),
            ("raw --teeth 3", ["both --spindle-speed and --teeth"]),
            ("raw --teeth 3 --spindle-speed 900", ["--rate"]),
            ("raw --rate 9 --teeth 3 --spindle-speed rpm", ['"rpm" is neither a number']),
            ("raw --rate 9 --bands 3,2", ["rising"]),
            ("raw other", ["b.csv", "kN"]),
            ("raw bad.csv", ["bad.csv, line 52"]),
        ]:
            with self.subTest(arguments):
                self.refuse(
                    "extract",
                    *arguments.split(),
                    "--out",
                    "x.csv",
                    mentions=words,
                    ranks=2 if " b" in arguments else None,
                )
        self.refuse(
            "extract",
            "bad.csv",
            "--signals",
            "shake",
            "--out",
            "bad.csv",
            "--force",
            mentions=["input files"],
        )


if __name__ == "__main__":
    unittest.main()
