"""Files as people have them, through the commands: import, timestamps, one file per tool, and the limits."""

import datetime
import gzip
import json
import random
import subprocess
import unittest

from harness import PROGRAM, ProgramTest

START = datetime.datetime(2024, 3, 5, 8)
HISTORY = ["--order", "time", "--formula", "remaining(time) ~ . + roll_mean(force, 3)", "--model", "gbt"]


def log_rows():
    """Shuffled, over the end of a month. The last item is the time."""
    draw = random.Random(3)
    rows = [
        [f"T{tool}", round(draw.gauss(cut, 2), 3), draw.random() < 0.5, (tool * 200 + cut) * 5400]
        for tool in range(4)
        for cut in range(200)
    ]
    draw.shuffle(rows)
    return rows


def moment(seconds):
    return START + datetime.timedelta(seconds=seconds)


class Files(ProgramTest):
    def predictions(self, data, *options, ranks=None):
        self.succeed("train", data, *HISTORY, *options, "--out", "run", "--force", ranks=ranks)
        self.succeed("predict", "run", data, *options, "--out", "p.csv", ranks=ranks)
        return self.read_csv("p.csv")

    def test_a_spreadsheets_file_gives_the_clean_files_result(self):
        rows = log_rows()
        self.write(
            "clean.csv", [["tool", "force", "dry", "time"]] + [[t, f, int(d), s] for t, f, d, s in rows]
        )
        lines = ["Verschleiß;;;", "", "Tool;Force;dry;TIME", ";kN;;"] + [
            f"{t};{str(f).replace('.', ',')};{'ja' if d else 'nein'};{moment(s):%d/%m/%Y %H:%M}"
            for t, f, d, s in rows
        ]
        (self.folder / "excel.csv.gz").write_bytes(gzip.compress("\r\n".join(lines).encode("utf-16")))
        clean = [row["prediction"] for row in self.predictions("clean.csv")]
        excel = self.predictions("excel.csv.gz", ranks=3)
        self.assertEqual([row["prediction"] for row in excel], clean)
        self.assertEqual([row["TIME"] for row in excel], [str(moment(row[-1])) for row in rows])

        found = self.succeed("import", "excel.csv.gz", "--out", "a.h5", ranks=3).stdout
        self.assertIn(
            "800 rows, text separated by semicolons, header in line 3, units in line 4, decimal commas, "
            "UTF-16LE, gzip",
            found,
        )
        self.assertRegex(found, r"TIME +timestamp +0 +2024-03-05 08:00:00 to 2024-04-24 06:30:00")
        self.assertEqual(self.predictions("a.h5"), excel)
        self.succeed("import", "excel.csv.gz", "--out", "b.h5")
        self.assertEqual((self.folder / "a.h5").read_bytes(), (self.folder / "b.h5").read_bytes())

        records = self.succeed("replay", "a.h5").stdout.splitlines()
        in_order = "\n".join(sorted(records, key=lambda line: json.loads(line)["TIME"])) + "\n"
        live = subprocess.run(
            [PROGRAM, "stream", "run"], cwd=self.folder, input=in_order, capture_output=True, text=True
        )
        self.assertEqual(
            [json.loads(line)["prediction"] for line in live.stdout.splitlines()],
            [float(row["prediction"]) for row in sorted(excel, key=lambda row: row["TIME"])],
        )
        self.succeed("explore", "excel.csv.gz", "--out", "look")
        self.assertIn("order = TIME", (self.folder / "look" / "suggested.ini").read_text())

        # The model's lives are in seconds, and these numbers could be anything.
        self.refuse(
            "evaluate", "run", "clean.csv", "--remaining", 0, mentions=["line 2", "is not a date or time"]
        )

    def test_a_dot_leaves_timestamps_out(self):
        self.write("a.csv", [["x", "saved", "y"]] + [[i % 7, moment(60 * i), i % 7] for i in range(50)])
        done = self.succeed("train", "a.csv", "--formula", "y ~ .", "--model", "linear", "--out", "run")
        self.assertIn("stands for x.\nIt leaves out y, saved.", done.stderr.replace("saved, y", "y, saved"))
        done = self.succeed(
            "train", "a.csv", "--formula", "y ~ . + saved", "--model", "tree", "--out", "named"
        )
        self.assertIn("is a timestamp", done.stderr)

    def test_what_a_log_leaves_open_is_asked_for(self):
        header = [["tool", "force", "time"]]
        self.write("a.csv", header + [["A", i, f"0{i + 1}/02/2024"] for i in range(9)])
        self.refuse("train", "a.csv", *HISTORY, "--out", "run", mentions=["a.csv, line 2", "--date-order"])
        self.assertEqual(self.predictions("a.csv", "--date-order", "mdy")[2]["time"], "2024-03-02")
        self.write("b.csv", header + [["A", i, f"{(22 + i) % 24}:00:00"] for i in range(9)])
        self.refuse("train", "b.csv", *HISTORY, "--out", "new", mentions=["b.csv, line 4", "no date"])

    def test_the_model_keeps_its_gaps_and_its_column_of_files(self):
        for tool in (2, 10):
            rows = [[i, -999 if i == 5 else i * tool, 500 + i * tool] for i in range(30)]
            self.write(f"logs/cutter{tool}.csv", [["cut", "force", "wear"], *rows])
        options = ["--file-column", "cutter", "--missing=-999", "--order", "cut"]
        formula = ["--formula", "wear ~ . + lag(force)", "--model", "linear"]
        self.succeed("train", "logs", *options, *formula, "--out", "run")
        self.succeed("predict", "run", "logs", *options, "--out", "told.csv")
        self.succeed("predict", "run", "logs", "--features", "--out", "p.csv")
        rows = self.read_csv("p.csv")
        self.assertEqual([row["cutter"] for row in rows], ["cutter2"] * 30 + ["cutter10"] * 30)
        # A linear model fills a gap with the mean of the other rows.
        self.assertAlmostEqual(float(rows[5]["feature_force"]), (sum(range(30)) - 5) * (2 + 10) / 58)
        self.assertEqual(
            [row["prediction"] for row in rows], [r["prediction"] for r in self.read_csv("told.csv")]
        )

    def test_import_loses_no_digit_and_no_text(self):
        header = ["tool", "batch", "serial", "note", "wear [mm/h]"]
        rows = [
            [f"1.{1 + 9 * (i % 2)}", f"{i % 9:03}", str(10**18 + i), f'a "{i}"\nb', str(i)]
            for i in range(600)
        ]
        rows[400][3] = "x" * 100_000
        self.write("a.csv", [header, *rows])
        self.succeed("import", "a.csv", "--out", "a.h5", ranks=3)
        self.succeed("import", "a.csv", "--out", "b.h5")
        self.assertEqual((self.folder / "a.h5").read_bytes(), (self.folder / "b.h5").read_bytes())
        self.assertLess((self.folder / "a.h5").stat().st_size, 1e6)
        self.succeed("import", "a.h5", "--out", "back.csv", ranks=2)
        self.assertEqual(self.read_csv("back.csv"), self.read_csv("a.csv"))
        # As a feature, 007 is the number that it is in the text file.
        for data in ("a.csv", "a.h5"):
            self.succeed(
                "train",
                data,
                "--formula",
                "`wear [mm/h]` ~ batch",
                "--model",
                "linear",
                "--out",
                data + "-run",
            )
            self.assertEqual(
                list(self.ask("inspect", data + "-run")["coefficients"]), ["(Intercept)", "batch"]
            )

    def test_import_replaces_nothing_unasked(self):
        self.write("logs/a.csv", [["x", "note"], [1, "=1+1"]])
        self.write("old.csv", [["mine"]])
        self.refuse("import", "logs", "--out", "old.csv", mentions=["--force"])
        self.refuse("import", "logs", "--out", "logs/all.h5", mentions=["rows twice"])
        self.refuse(
            "import", "logs/a.csv", "--out", "logs/a.csv", "--force", mentions=["one of the input files"]
        )
        self.refuse("import", "logs", "--missing=-999,9", "--out", "a.h5", mentions=["Write -999.9 for one"])
        self.refuse("import", "logs", "--separator", "5", "--out", "a.h5", mentions=["--separator", "tab"])
        self.succeed("import", "logs", "--out", "old.csv", "--force")
        self.assertEqual(self.read_csv("old.csv"), [{"x": "1", "note": "'=1+1"}])

    def test_reading_hdf5_leaves_nothing_behind(self):
        self.write("a.csv", [["x"], [1]])
        (self.folder / "shelf").mkdir()
        self.succeed("import", "a.csv", "--out", "shelf/a.h5")
        before = self.contents("shelf")
        # Its lock would make a reader that asks for one fail.
        locked = ["flock", "--exclusive", "shelf/a.h5", PROGRAM, "import", "shelf", "--out", "b.csv"]
        subprocess.run(locked, cwd=self.folder, check=True, capture_output=True)
        self.assertEqual(self.read_csv("b.csv"), [{"x": "1"}])
        self.assertEqual(self.contents("shelf"), before)


class Limits(ProgramTest):
    def refuse_under_caps(self, *arguments, mentions):
        caps = ["prlimit", f"--data={1 << 30}", "--cpu=20"]
        if b"libasan" in subprocess.run(["ldd", PROGRAM], capture_output=True).stdout:
            caps = []
        command = [*caps, PROGRAM, *map(str, arguments), "--out", "out.csv"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 2, done.stderr)
        self.assertIn(mentions, done.stderr)

    def test_files(self):
        (self.folder / "wide.csv").write_text(("1," * 4_000_000 + "1\n") * 3)
        self.refuse_under_caps("import", "wide.csv", mentions="limit of 20,000 columns")
        (self.folder / "line.csv.gz").write_bytes(gzip.compress(b"x" * (1 << 24)) * 500)
        self.refuse_under_caps("import", "line.csv.gz", mentions="limit of 16 MB")
        (self.folder / "open.csv").write_text("x,y\n" + "1,2\n" * 2000 + '1,"' + "3,4\n" * 5_000_000)
        self.refuse_under_caps("import", "open.csv", mentions="line 2002: a quote is not closed")
        with (self.folder / "huge.json").open("w") as file:
            file.truncate(1 << 32)
        self.refuse_under_caps("predict", "huge.json", "wide.csv", mentions="limit of 2048 MB")
        self.refuse_under_caps("import", "wide.csv", "--config", "huge.json", mentions="limit of 1 MB")

    def test_formulas_and_grids(self):
        self.write("a.csv", [["x", "id", "y"]] + [[i, f"a{i}", i % 7] for i in range(30_000)])
        for formula, mentions in [
            ("y ~ " + "x + " * 100_000 + "x", "limit of 250,000 bytes"),
            ("y ~ " + "(" * 50_000 + "x", "limit of 100 levels"),
            ("y ~ factor(x)", "10,000"),
            ("y ~ id", "at most 1000"),
        ]:
            (self.folder / "a.ini").write_text(f"formula = {formula}\n")
            self.refuse_under_caps(
                "train", "a.csv", "--config", "a.ini", "--model", "linear", mentions=mentions
            )
        values = ",".join(map(str, range(1, 5000)))
        grids = [
            f"--grid={name}={values}" for name in ("num-trees", "min-instances-per-node", "min-info-gain")
        ]
        self.refuse_under_caps(
            "tune", "a.csv", "--formula", "y ~ x", "--model", "gbt", *grids, mentions="10,000 candidates"
        )


if __name__ == "__main__":
    unittest.main()
