"""What cells mean: dates, summer time, spellings of text, marks for gaps, and what a model remembers."""

import datetime
import json
import random
import unicodedata
import unittest
from zoneinfo import ZoneInfo

from live import LiveTest

UTC = datetime.timezone.utc


def clock_times(start, minutes, count, zone="Europe/Berlin"):
    """What the zone's clocks show at equal steps from `start`, which is in UTC."""
    first = datetime.datetime.fromisoformat(start).replace(tzinfo=UTC)
    moments = (first + datetime.timedelta(minutes=minutes * step) for step in range(count))
    return [f"{moment.astimezone(ZoneInfo(zone)):%Y-%m-%d %H:%M:%S}" for moment in moments]


def option(name, value):
    return f"--{name}{'=' if str(value).startswith('-') else ' '}{value}"


class CellTest(LiveTest):
    def text(self, name, lines, encoding="utf-8"):
        (self.folder / name).write_bytes("".join(f"{line}\n" for line in lines).encode(encoding))
        return name

    def fit(self, data, formula, *options, **more):
        options += ("--model", "linear", "--no-report", "--force", "--out", "run")
        return self.succeed("train", data, "--formula", formula, *options, **more)

    def predicted(self, *data, **more):
        self.succeed("predict", "run", *data, "--out", "p.csv", "--force", **more)
        return [round(float(row["prediction"] or "nan"), 6) for row in self.read_csv("p.csv")]

    def streamed(self, name, *options):
        predictions, rejects = self.pipe((self.folder / name).read_bytes(), *options)
        self.assertEqual(rejects, [])
        return [round(line["prediction"], 6) for line in predictions]

    def imported(self, data, column, *options, **more):
        self.succeed("import", data, *options, "--out", "out.csv", "--force", **more)
        return [row[column] for row in self.read_csv("out.csv")]


class Dates(CellTest):
    def test_two_digit_years_may_come_first(self):
        days = [datetime.date(2024, 3, 28) + datetime.timedelta(days=day) for day in range(8)]
        expected = list(map(str, days))
        self.text("ymd.csv", ["day", *(f"{day:%y.%m.%d}" for day in days)])
        self.refuse("import", "ymd.csv", "--out", "a.csv", mentions=["line 2", "--date-order"], ranks=3)
        self.assertEqual(self.imported("ymd.csv", "day", "--date-order", "ymd"), expected)
        self.text("dmy.csv", ["day", *(f"{day:%d.%m.%y}" for day in days)])
        self.assertEqual(self.imported("dmy.csv", "day", ranks=3), expected)

    def test_a_model_remembers_the_order_unless_a_file_shows_another(self):
        self.text("a.csv", ["t,y", "01/01/2024,1", "09/01/2024,8", "20/01/2024,11", "22/01/2024,2"])
        self.fit("a.csv", "y ~ diff(t)", "--order", "t", "--group", "none", "--where", "y != 1")
        self.text("day.csv", ["t", "01/02/2024", "04/02/2024"])
        self.assertEqual(self.predicted("day.csv")[1], 3)
        self.assertEqual(self.streamed("day.csv")[1], 3)
        self.text("american.csv", ["t", "02/01/2024", "02/04/2024", "02/14/2024"])
        self.assertEqual(self.predicted("american.csv")[1:], [3, 10])

    def test_a_month_name_between_two_short_numbers(self):
        self.text("a.csv", ["day", "24-Mar-28", "24-Mar-29", "24-Mar-30"])
        self.refuse("import", "a.csv", "--out", "b.csv", mentions=["--date-order"])
        self.assertEqual(self.imported("a.csv", "day", "--date-order", "ymd")[2], "2024-03-30")
        self.text("a.csv", ["day", "28-Mar-24", "29-Mar-24", "30-Mar-24"])
        self.assertEqual(self.imported("a.csv", "day")[2], "2024-03-30")

    def test_a_stream_stops_trusting_an_order_that_a_date_disproved(self):
        self.text("a.csv", ["t,y", "01/01/2024,1", "09/01/2024,8", "20/01/2024,11", "22/01/2024,2"])
        self.fit("a.csv", "y ~ diff(t)", "--order", "t", "--group", "none")
        predictions, rejects = self.pipe(["t", "01/01/2024", "01/13/2024", "02/01/2024", "02/02/2024"])
        self.assertEqual(len(predictions), 2)
        self.assertIn('since "01/13/2024"', rejects[1]["reason"])
        self.assertIn("--date-order", rejects[1]["reason"])

    def test_a_category_that_may_be_either_of_two_dates(self):
        self.text("a.csv", ["batch,y", *["01/02/2024,1", "02/01/2024,2", "20/02/2024,2"] * 2])
        self.fit("a.csv", 'y ~ I(batch == "01/02/2024")')
        replayed = self.succeed("replay", "a.csv").stdout.encode()
        self.assertIn("--date-order", self.pipe(replayed)[1][0]["reason"])
        predictions, _ = self.pipe(replayed, "--date-order", "dmy")
        self.assertEqual([round(line["prediction"], 6) for line in predictions], [1, 2, 2] * 2)


class SummerTime(CellTest):
    FORMULA = "y ~ diff(x) + diff(time)"

    def log(self, times, name="log.csv", tools=(1,), order=list):
        rows = [[tool, time, x, x * x % 7] for x, time in enumerate(times) for tool in tools]
        return self.write(name, [["tool", "time", "x", "y"], *order(rows)])

    def test_the_zone_is_asked_for_and_then_followed(self):
        for start, minutes, zone in [
            ("2024-10-26 23:00", 10, "Europe/Berlin"),
            ("2024-10-26 20:00", 60, "Europe/Berlin"),
            ("2024-03-30 23:00", 10, "Europe/Berlin"),
            ("2023-11-05 04:10", 20, "America/Chicago"),
        ]:
            with self.subTest(start=start):
                self.log(clock_times(start, minutes, 24, zone), tools=(1, 2))
                training = ["--formula", self.FORMULA, "--order", "time", "--model", "linear"]
                self.refuse("train", "log.csv", *training, "--out", "no", mentions=["--time-zone"], ranks=3)
                self.fit("log.csv", self.FORMULA, "--order", "time", "--time-zone", zone)
                self.succeed("predict", "run", "log.csv", "--features", "--out", "p.csv", "--force")
                live, rejects = self.pipe((self.folder / "log.csv").read_bytes(), "--features")
                self.assertEqual(rejects, [])
                for rows in (self.read_csv("p.csv"), live):
                    steps = {
                        (float(row["feature_diff(x)"]), float(row["feature_diff(time)"])) for row in rows[2:]
                    }
                    self.assertEqual(steps, {(1, 60 * minutes)})

    def test_durations_need_the_zone_without_an_order_too(self):
        self.log(clock_times("2024-10-26 23:00", 10, 24))
        options = ["--formula", "remaining(time) ~ x", "--model", "linear", "--out", "no"]
        self.refuse("train", "log.csv", *options, mentions=["line 14", "--time-zone Europe/Berlin"])

    def test_rows_in_either_direction_on_any_ranks(self):
        start = datetime.datetime(2024, 10, 26, 23, 30)
        expected = [f"{start + datetime.timedelta(seconds=15 * step)}Z" for step in range(900)]
        times = clock_times(str(start), 0.25, 900)
        self.log(times)
        self.assertEqual(self.imported("log.csv", "time", "--time-zone", "Europe/Berlin", ranks=3), expected)
        self.log(times, order=reversed)
        self.assertEqual(
            self.imported("log.csv", "time", "--time-zone", "Europe/Berlin", ranks=2), expected[::-1]
        )
        self.log(times, order=lambda rows: random.Random(1).sample(rows, len(rows)))
        self.refuse(
            "import", "log.csv", "--time-zone", "Europe/Berlin", "--out", "a.csv", mentions=["repeats"]
        )

    def test_a_clock_without_summer_time_needs_no_option(self):
        times = clock_times("2024-03-30 23:00", 10, 40, "UTC") + clock_times(
            "2024-10-26 23:00", 10, 40, "UTC"
        )
        for order in (list, reversed):
            self.fit(self.log(times, tools=(1, 2), order=order), self.FORMULA, "--order", "time")
        wrong = ["import", "log.csv", "--out", "a.csv", "--time-zone"]
        self.refuse(*wrong, "Europe/Berlin", mentions=["2024-03-31 02:50:00", "does not exist"])
        self.refuse(*wrong, "Europe/Bonn", mentions=["--time-zone", "Europe/Bonn"])

    def training(self, *more):
        options = ["--formula", self.FORMULA, "--order", "time", "--model", "linear", "--out", "no"]
        return ["train", "log.csv", *options, *more]

    def test_passes_that_no_step_back_tells_apart(self):
        hourly = [time for time in clock_times("2024-10-26 20:00", 60, 12) for _ in range(2)]
        for times in (sorted(clock_times("2024-10-26 20:00", 10, 70)), hourly):
            self.log(times)
            self.refuse(*self.training(), mentions=["twice as many rows", "--time-zone"], ranks=3)
            self.refuse(*self.training("--time-zone", "Europe/Berlin"), mentions=["two hours"], ranks=2)

    def test_shuffled_rows_of_many_days(self):
        for seed in range(3):
            times = clock_times("2024-10-20 00:00", 45, 400)
            self.log(random.Random(seed).sample(times, len(times)))
            zone = ["--time-zone", "Europe/Berlin"]
            self.refuse("import", "log.csv", *zone, "--out", "a.csv", mentions=["two hours"])

    def test_irregular_steps_across_the_spring_change(self):
        times = clock_times("2024-03-30 20:00", 1, 600)
        self.log(sorted(random.Random(1).sample(times, 90)))
        self.refuse(*self.training(), mentions=["summer time begins"], ranks=3)

    def test_what_only_resembles_a_change(self):
        autumn = clock_times("2024-10-26 20:00", 10, 70, "UTC")
        swapped = [*autumn[:38], autumn[39], autumn[38], *autumn[40:]]
        for times in (swapped, random.Random(1).sample(autumn, len(autumn))):
            self.fit(self.log(times), self.FORMULA, "--order", "time")
        self.log(autumn[::6], order=lambda rows: rows[:7] + rows[6:])
        self.fit("log.csv", self.FORMULA, "--order", "time", ranks=2)
        spring = clock_times("2024-03-30 20:00", 60, 12, "UTC")
        self.log(spring, tools=(1, 2), order=lambda rows: rows[:12] + rows[13:])
        self.fit("log.csv", self.FORMULA, "--order", "time")

    def test_a_version_1_model_takes_times_as_it_did(self):
        steps = {"fill": [0], "offset": [0], "factor": [1]}
        model = {
            **{"format": "wearcast model", "format_version": 1, "model": "linear", "parameters": {}},
            **{"formula": "y ~ cumsum(x)", "label": "y", "group": ["tool"], "order": "time"},
            **{"dot_took": [], "dot_left_out": [], "text_columns": [], "training_rows": 6},
            **{"terms": [{"term": "cumsum(x)", **steps}], "intercept": 0, "coefficients": [1]},
            **{"left_out": [], "converged": True, "iterations": 1},
        }
        (self.folder / "run").mkdir()
        (self.folder / "run" / "model.json").write_text(json.dumps(model))
        self.assertEqual(len(self.predicted(self.log(clock_times("2024-10-26 23:00", 10, 24)))), 24)
        self.assertEqual(self.predicted(self.log(["15.03.24 08:00", "15.03.24 08:01"])), [0, 1])

    def test_a_stream_without_the_zone_names_the_option(self):
        self.fit(self.log(clock_times("2024-06-01 00:00", 10, 24)), self.FORMULA, "--order", "time")
        self.log(clock_times("2024-10-26 23:00", 10, 24))
        self.assertIn("--time-zone", self.pipe((self.folder / "log.csv").read_bytes())[1][0]["reason"])


class Texts(CellTest):
    def categories(self, name, levels, separator=","):
        """The label is the level's position."""
        rows = [f"{level}{separator}{position}" for position, level in enumerate(levels)]
        half = "0,5" if separator == ";" else "0.5"
        return self.text(name, [separator.join("cyh"), *(f"{row}{separator}{half}" for row in rows * 3)])

    def test_text_keeps_its_commas(self):
        written = ["1,10", "1,1", "2,20", "1.234,5"]
        self.categories("a.csv", written, ";")
        self.assertEqual(self.imported("a.csv", "c", "--text", "c"), written * 3)

    def test_a_category_that_is_a_number_matches_in_either_locale(self):
        self.fit(self.categories("german.csv", ["wet", "dry", "0,5"], ";"), "y ~ c")
        for name in ("german.csv", self.categories("english.csv", ["wet", "dry", "0.5"])):
            self.assertEqual(self.predicted(name), [0, 1, 2] * 3)
            self.assertEqual(self.streamed(name), [0, 1, 2] * 3)

    def test_the_apostrophe_that_guards_a_formula_is_no_part_of_the_text(self):
        self.write("a.csv", [["+axis", "y"], *[["+X", 0], ["-X", 1], ["=Z", 2]] * 3])
        self.assertEqual(self.imported("a.csv", "'+axis")[:3], ["'+X", "'-X", "'=Z"])
        self.fit("out.csv", "y ~ .")
        self.assertEqual(self.predicted("a.csv"), [0, 1, 2] * 3)

    def test_composed_and_decomposed_accents_are_the_same(self):
        for form in ("NFC", "NFD"):
            lines = ["Kühlung,y", *["Öl,1", "Luft,2", "Émulsion,4"] * 2]
            self.text(f"{form}.csv", [unicodedata.normalize(form, line) for line in lines])
        found = self.succeed("import", "NFC.csv", "NFD.csv", "--out", "both.csv", ranks=2).stdout
        self.assertRegex(found, "Kühlung +text +0 +3 distinct")
        self.fit("NFC.csv", unicodedata.normalize("NFD", 'y ~ I(`Kühlung` == "Öl")'))
        self.assertEqual(self.predicted("NFD.csv"), [1, 3, 3] * 2)
        self.assertEqual(self.streamed("NFD.csv"), [1, 3, 3] * 2)

    def test_the_categories_of_a_version_1_model_still_match(self):
        composed, decomposed = (unicodedata.normalize(form, "é") for form in ("NFC", "NFD"))
        levels = ["'+X", "0.5", "a", decomposed, decomposed + "2", composed + "2"]
        steps = {"fill": [0] * 5, "offset": [0] * 5, "factor": [1] * 5}
        model = {
            **{"format": "wearcast model", "format_version": 1, "model": "linear", "parameters": {}},
            **{"formula": "y ~ c", "label": "y", "group": [], "dot_took": [], "dot_left_out": []},
            **{
                "text_columns": ["c"],
                "terms": [{"term": "c", "levels": levels, **steps}],
                "training_rows": 6,
            },
            **{"intercept": 10, "coefficients": [1, 2, 3, 4, 5], "left_out": [], "converged": True},
            "iterations": 1,
        }
        (self.folder / "run").mkdir()
        (self.folder / "run" / "model.json").write_text(json.dumps(model))
        self.categories("a.csv", ["'+X", "0,5", "a", composed, *levels[4:]], ";")
        self.assertEqual(self.predicted("a.csv"), list(range(10, 16)) * 3)
        self.assertEqual(self.streamed("a.csv"), list(range(10, 16)) * 3)

    def test_a_tool_that_is_a_number_beside_one_that_is_not(self):
        self.write(
            "a.csv", [["tool", "x", "y"], [3, 1, 1], ["A", 1, 1], ["3.0", 2, 3], ["03", 5, 5], ["A", 3, 4]]
        )
        self.fit("a.csv", "y ~ cumsum(x)")
        self.assertEqual(self.predicted("a.csv"), [1, 1, 3, 5, 4])
        self.assertEqual(self.streamed("a.csv"), [1, 1, 3, 5, 4])

    def test_an_empty_mark_makes_na_a_category(self):
        self.fit(self.categories("a.csv", ["EU", "NA", "AS"]), "y ~ c", "--missing", "")
        self.assertEqual(self.predicted("a.csv"), [0, 1, 2] * 3)
        self.assertEqual(self.streamed("a.csv"), [0, 1, 2] * 3)

    def test_replay_sends_cells_as_they_are_written(self):
        self.text("a.csv", ["x;ok;c", "1,50;yes;0,5", "ERR;no;wet", "007;;NA", "1.234,5;no;dry"])
        self.assertEqual(
            self.succeed("replay", "a.csv").stdout.splitlines(),
            [
                '{"x":1.50,"ok":"yes","c":"0,5"}',
                '{"x":"ERR","ok":"no","c":"wet"}',
                '{"x":"007","ok":null,"c":"NA"}',
                '{"x":1234.5,"ok":"no","c":"dry"}',
            ],
        )

    def test_replay_of_a_column_that_is_mostly_a_mark(self):
        rows = [f"{'ERR' if row % 5 < 3 else f'{row + 1},125'};{row},5" for row in range(20)]
        self.fit(self.text("a.csv", ["x;y", *rows]), "y ~ x", "--missing", "ERR")
        predictions, rejects = self.pipe(self.succeed("replay", "a.csv").stdout.encode())
        self.assertEqual(rejects, [])
        self.assertEqual([round(line["prediction"], 6) for line in predictions], self.predicted("a.csv"))

    def test_a_stream_takes_truth_words_only_for_flags_and_skips_units(self):
        rows = [[500 + row, row % 2, row + 10 * (row % 2)] for row in range(9)]
        self.fit(self.write("a.csv", [["force", "wet", "y"], *rows]), "y ~ force + wet")
        predictions, rejects = self.pipe(["force,wet", "N,-", "501,on", "off,0", "FALSE,0", "502,N"])
        self.assertEqual([round(line["prediction"], 6) for line in predictions], [11, 2])
        self.assertEqual(["is not a number" in line["reason"] for line in rejects], [True, True])

    def test_a_stream_without_the_event_column_names_the_option(self):
        rows = [[1, row, row % 7 + row % 3, int(row % 7 == 6)] for row in range(42)]
        self.write("a.csv", [["machine", "t", "x", "failed"], *rows])
        self.fit("a.csv", "remaining(t) ~ cumsum(x)", "--event", "failed", "--order", "t")
        for lines in (["machine,t,x", "1,1,1"], ['{"machine": 1, "t": 1, "x": 1}']):
            self.pipe(lines, status=2)
            self.assertIn("--event none", self.said)
        self.assertEqual(len(self.pipe(["machine,t,x", "1,1,1"], "--event", "none")[0]), 1)


class FirstLines(CellTest):
    def test_a_first_row_at_rest_is_no_header(self):
        rows = [f"{t / 100},{500 + t % 7}.25,{300 + t % 5}.5,{800 + t % 3}.75" for t in range(1, 40)]
        self.assertEqual(len(self.imported(self.text("a.csv", ["0,0.01,0.02,0.03", *rows]), "V1")), 40)
        self.assertEqual(len(self.imported(self.text("a.csv", ["0.0", *["49.5", "50.5"] * 20]), "V1")), 41)

    def test_round_numbers_may_be_names(self):
        draw = random.Random(1)
        self.write("a.csv", [[50, 100, 200], *([draw.randrange(250) for _ in range(3)] for _ in range(50))])
        self.refuse("import", "a.csv", "--out", "b.csv", mentions=["round numbers", "--header"])


class RememberedOptions(CellTest):
    def test_a_layout_applies_only_to_files_that_need_it(self):
        logger = ["a;b", "c;d", "e;f", "Öl;y", *(f"{x},500;{2 * x + 1}" for x in range(1, 6))]
        options = ["--skip", 3, "--decimal", "comma", "--encoding", "windows-1252"]
        self.fit(self.text("logger.csv", logger, "windows-1252"), "y ~ .", *options)
        self.text("clean.csv", ["Öl,y", "1.500,0", "2.250,0", "3.000,0", "4.125,0", "5.500,0"])
        expected = [3, 5, 7, 9, 11, 3, 4.5, 6, 8.25, 11]
        self.assertEqual(self.predicted("logger.csv", "clean.csv"), expected)
        self.assertEqual(self.predicted("logger.csv", "clean.csv", ranks=3), expected)
        self.assertEqual(self.streamed("clean.csv"), expected[5:])
        self.assertEqual(self.streamed("logger.csv", "--skip", 3), expected[:5])

    def test_skipped_lines_that_look_like_rows(self):
        rows = [f"{x}.5;{2 * x + 1}.0" for x in range(1, 6)]
        self.fit(self.text("a.csv", ["100.5;7.5", *rows]), "V2 ~ V1", "--skip", 1)
        self.assertEqual(self.predicted("a.csv"), [3, 5, 7, 9, 11])
        self.assertEqual(self.predicted(self.text("b.csv", rows), "--skip", 0), [3, 5, 7, 9, 11])
        self.assertEqual(len(self.predicted(self.text("c.csv", [row.replace(";", ",") for row in rows]))), 5)

    def test_further_marks_add_to_the_models(self):
        self.write("a.csv", [["x", "y"], [1, 1], [2, 2], [3, 3], [-999, 2]])
        self.fit("a.csv", "y ~ x", "--missing=-999")
        self.write("b.csv", [["x"], [1], [-999], ["ERR"], [3]])
        self.assertEqual(self.predicted("b.csv", "--missing", "ERR"), [1, 2, 2, 3])


class UnnamedGaps(CellTest):
    def table(self, values):
        return self.write("a.csv", [["x", "y"], *([value, row % 5] for row, value in enumerate(values))])

    def test_a_mark_stops_training_until_it_is_named(self):
        draw = random.Random(1)
        readings = [round(draw.gauss(20, 2), 2) for _ in range(200)]
        for mark in (-999, 9999, -9999.9, 65535, -32768, 9.9e37):
            rows = [[mark if row % 50 == 49 else x, 2 * x] for row, x in enumerate(readings)]
            self.write("a.csv", [["x", "y"], *rows])
            mentions = ["line 51", '"x"', "4 rows", option("missing", mark), option("not-missing", mark)]
            command = "tune" if mark == 9999 else "train"
            options = ["--formula", "y ~ x", "--model", "linear", "--out", "no"]
            self.refuse(command, "a.csv", *options, mentions=mentions, ranks=3 if mark == -999 else None)
        self.fit("a.csv", "y ~ x", "--missing=9.9e37")
        low, high = self.predicted(self.table([10, 30]))
        self.assertAlmostEqual((high - low) / 20, 2)
        self.table([*readings, -999])
        self.fit("a.csv", "y ~ x", "--not-missing=-999")
        self.fit("a.csv", "y ~ x", "--where", "x > 0")

    def test_any_value_that_repeats_far_from_the_rest(self):
        draw = random.Random(3)
        narrow = [round(draw.uniform(20, 25), 1) for _ in range(200)]
        wide = [round(draw.uniform(-500, 500), 1) for _ in range(200)]
        for mark, rows, others in [
            (-8888, 2, narrow),
            (-1000, 10, [*narrow, 7000.5]),
            (-999, 10, [*narrow, -1200.5]),
            (-999, 10, wide),
            (9999, 1, [3 * x + 1500 for x in wide]),
        ]:
            self.table(others + [mark] * rows)
            options = ["--formula", "y ~ x", "--model", "linear", "--out", "no"]
            ranks = 3 if rows == 2 else None
            self.refuse("train", "a.csv", *options, mentions=[option("missing", mark)], ranks=ranks)
        self.fit(self.table(narrow + [0] * 20 + [7000.5]), "y ~ x")

    def test_a_mark_of_one_column(self):
        rows = [[999 if row % 50 == 1 else 20 + row % 11, 990 + row % 20] for row in range(200)]
        self.write("a.csv", [["temp", "force", "y"], *([*row, row[1]] for row in rows)])
        options = ["train", "a.csv", "--formula", "y ~ temp + force", "--model", "linear", "--out", "no"]
        self.refuse(*options, mentions=["--missing temp=999"])
        self.refuse(*options, "--missing", "tmp=999", mentions=['no column "tmp"'])
        self.fit("a.csv", "y ~ temp + force", "--missing", "temp=999")
        self.write("b.csv", [["temp", "force"], [999, 999]])
        self.assertEqual(self.predicted("b.csv"), [999])
        (line,), _ = self.pipe((self.folder / "b.csv").read_bytes(), "--features")
        self.assertEqual(line["feature_force"], 999)
        self.assertNotEqual(line["feature_temp"], 999)

    def test_settings_counters_and_caps_are_no_marks(self):
        draw = random.Random(2)
        columns = {
            "counter": range(1000),
            "wrapping": [(64800 + row) % 65536 for row in range(1000)],
            "capped": [min(round(draw.lognormvariate(5, 1.2)), 999) for _ in range(1000)],
            "setting": [draw.choice([500, 1000, 3000, 9999]) for _ in range(1000)],
            "switch": [draw.choice([0, 65535]) for _ in range(1000)],
            "percent": [draw.choice([99.9, *range(20)]) for _ in range(1000)],
            "position": range(-999, 1),
            "y": [draw.random() for _ in range(1000)],
        }
        self.fit(self.write("a.csv", [columns, *zip(*columns.values(), strict=True)]), "y ~ .")


if __name__ == "__main__":
    unittest.main()
