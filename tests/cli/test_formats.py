"""Workbooks, MATLAB's, NumPy's and LabVIEW's files and Parquet, against the same tables as plain CSV."""

import csv
import gzip
import json
import random
import re
import struct
import subprocess
import unittest
import zlib

from file_writers import Mat, Raw, formula, lvm, lvm_segment, npy, styled, workbook
from harness import PROGRAM, ProgramTest

CUTS = [["cut", "force", "vb"], *([cut, 300.5 - cut * cut, cut / 25] for cut in range(1, 7))]
LVM_NAMES = ["X_Value", "Fx", "Fz"]
LVM_ROWS = [[row / 2, 9.875 + row, -40.125 * row] for row in range(30)]


def random_table(rows):
    draw = random.Random(rows)
    return [["a", "b", "c"], *([row, draw.gauss(0, 1), draw.uniform(-1e9, 1e9)] for row in range(rows))]


def columns_of(table):
    return {name: [row[position] for row in table[1:]] for position, name in enumerate(table[0])}


def mat_of(table):
    return Mat().file(*(Mat().numbers(name, values) for name, values in columns_of(table).items()))


def npy_of(table):
    data = b"".join(struct.pack("<3d", *row) for row in table[1:])
    return npy([(name, "<f8") for name in table[0]], (len(table) - 1,), data)


def plain(cell):
    try:
        return float(cell)
    except ValueError:
        return cell


class FormatTest(ProgramTest):
    def save(self, name, content):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(content)
        return name

    def expect(self, data, table, *options, ranks=None):
        """`data` is a path, or a file's content. Returns what the run said."""
        path = data if isinstance(data, str) else self.save("data", data)
        done = self.succeed("import", path, *options, "--out", "out.csv", "--force", ranks=ranks)
        with (self.folder / "out.csv").open(newline="") as file:
            self.assertEqual([list(map(plain, row)) for row in csv.reader(file)], table)
        return done.stderr

    def reject(self, data, words, *options):
        path = data if isinstance(data, str) else self.save("data", data)
        self.refuse("import", path, *options, "--out", "no.csv", mentions=[words])


class Workbooks(FormatTest):
    def test_titles_margins_units_and_empty_rows_are_passed_over(self):
        self.expect(workbook(CUTS), CUTS)
        above = [["Milling trial"], [None, "Operator:", "Kim", None, None, "page 1"], []]
        table = [
            CUTS[0],
            ["-", "N", "[mm]"],
            *CUTS[1:4],
            [],
            [None, " "],
            ["# new insert"],
            CUTS[0],
            *CUTS[4:],
        ]
        rows = above + [[None, *row] for row in table] + [[]] * 3
        self.assertIn("line 5: read as a row of units", self.expect(workbook(rows, merged=["A1:D1"]), CUTS))
        self.expect(workbook([[7, 8, 9], *CUTS[1:]]), CUTS, "--skip", 1, "--names", "cut,force,vb")

    def test_dates_count_from_either_year(self):
        def rows(day):
            cells = [styled("date", day), styled("date and time", day + 0.333333333), styled("hours", 1.5)]
            return [["day", "time", "age", "life"], [*cells, styled("unit", 2.5)]]

        table = [rows(0)[0], ["2024-02-29", "2024-02-29 08:00:00", "36:00:00", 2.5]]
        self.expect(workbook(rows(45351)), table)
        self.expect(workbook(rows(43889), from_1904=True), table)

    def test_each_type_of_cell(self):
        rich = Raw('t="inlineStr"><is><r><t>a &amp;</t></r><r><t> b</t></r><rPh><t>x</t></rPh></is>')
        rows = [
            ["name", "ok", "vb", "typed", "when"],
            [rich, True, formula("1/4", 0.25), "1,5", Raw('t="d"><v>2024-02-29T08:00:00</v>')],
            [Raw('t="str"><f>A2</f><v>c</v>'), False, Raw('t="e"><v>#N/A</v>'), 2.125, "2024-03-01 09:00"],
            [None, None, Raw('t="str"><f>""</f><v></v>'), 3, None],
        ]
        table = [["a & b", 1, 0.25, 1.5, "2024-02-29 08:00:00"], ["c", 0, "", 2.125, "2024-03-01 09:00:00"]]
        self.expect(workbook(rows, merged=["A3:A4"]), [rows[0], *table, ["c", "", "", 3, ""]])

    def test_what_would_be_a_wrong_number_is_refused(self):
        failed = Raw('t="e"><v>#DIV/0!</v>')
        self.reject(workbook([*CUTS, [], [7, 1, failed]]), 'line 9, column "vb": "#DIV/0!" is not a number')
        self.reject(workbook([*CUTS, [7, 1, formula("1/4", "")]]), "its formula has no saved result")
        self.reject(workbook([*CUTS, ["Total", 1, 1]]), 'line 8: the last row starts with "Total"')
        self.reject(workbook([*CUTS, [None, formula("SUM(B2:B7)", 9)]]), "the cell B8 sums up its")
        self.reject(workbook([*random_table(1100), [1, 2, 3, None, 5]]), "the cell E1102 lies outside")

    def test_a_row_of_totals_is_refused_wherever_it_stands(self):
        computed = [CUTS[0], *([*row[:2], formula("A2/25", row[2])] for row in CUTS[1:])]
        for text in ("AVERAGE($C$2:$C$4)", "ROUND(_xlfn.STDEV.S(B2:C4),2)", "SUBTOTAL(101,Cuts[vb])"):
            rows = [*computed[:4], [None, None, formula(text, 0.08)], *computed[4:]]
            self.reject(workbook(rows), "line 5: the cell C5 sums up its column")
        for text in ("MAX(C$1:C7)+1", "SUM(A8:B8)", "AVERAGE(Other!C2:C7)", "SUM(B$2:B8)"):
            self.expect(workbook([*CUTS, [7, 1, formula(text, 8)]]), [*CUTS, [7, 1, 8]])

    def test_the_only_visible_sheet_with_numbers_needs_no_option(self):
        other = random_table(3)
        sheets = {"Notes": [["Dry cuts"], ["Version", 2]], "Old": other, "Wear": CUTS, "Empty": []}
        self.assertIn('skipped "Notes"', self.expect(workbook(sheets, hidden=["Old"]), CUTS))
        self.expect("data", other, "--sheet", "old")
        self.reject("data", 'no sheet "Tools". It has "Notes", "Old" (hidden), "Wear"', "--sheet", "Tools")
        self.reject(workbook(sheets), "Choose one with --sheet")

    def test_other_ways_to_write_the_xml(self):
        def edit(xml):
            xml = re.sub(r' r="\w+"', "", xml).replace("><", ">\n  <")
            return re.sub(r"<(/?)", r"<\1x:", xml)

        self.expect(workbook(random_table(3000), edit=edit), random_table(3000))

    def test_limits_and_damage(self):
        whole = workbook(random_table(300))
        self.reject(whole[:-30], "damaged, cut off or not a workbook")
        self.reject(whole[:2000] + bytes([whole[2000] ^ 1]) + whole[2001:], "data")
        self.reject(gzip.compress(whole), "is a workbook inside gzip")
        padded = workbook(CUTS, edit=lambda xml: xml.replace("<sheetData>", "<sheetData>" + " " * 17_000_000))
        self.reject(padded, "200 times its size")
        entry = whole.index(b"PK\1\2")
        self.reject(
            whole[: entry + 24] + struct.pack("<I", 3 << 30) + whole[entry + 28 :], "limit of 2,048 MB"
        )
        self.reject(whole[: entry + 24] + struct.pack("<I", 100) + whole[entry + 28 :], "damaged")
        self.reject(whole.replace(b"xl/workbook.xml", b"xl/workbook.bin"), "is a binary Excel workbook")


class Matlab(FormatTest):
    def test_vectors_and_structs_in_both_byte_orders(self):
        self.expect(mat_of(CUTS), CUTS)
        for mat, packed in ((Mat(">"), True), (Mat(">"), False), (Mat("<"), False)):
            fields = {"vb": mat.numbers("", [0.5, 2], (1, 2)), "alloy": mat.texts("", ["Stähl", "鋼"])}
            content = mat.file(mat.numbers("rate", [1000]), mat.struct("run", fields), packed=packed)
            self.expect(content, [["vb", "alloy"], [0.5, "Stähl"], [2, "鋼"]])

    def test_a_matrix_keeps_its_rows(self):
        mat = Mat()
        content = mat.file(mat.numbers("X", [1, 2, 3, 4, 5, 6], (3, 2)), mat.numbers("y", [7, 8, 9]))
        self.reject(content, '"X" (matrix of 3 by 2)')
        self.expect(content, [["V1", "V2", "y"], [1, 4, 7], [2, 5, 8], [3, 6, 9]], "--dataset", "X,y")
        self.expect(content, [["a", "b"], [1, 4], [2, 5], [3, 6]], "--dataset", "X", "--names", "a,b")

    def test_a_struct_array_has_a_row_for_each_sample(self):
        mat = Mat()
        signals = [[cut + sample / 8 for sample in range(200 + cut)] for cut in range(5)]
        cuts = ({"run": mat.numbers("", [cut]), "AE": mat.numbers("", signals[cut])} for cut in range(5))
        table = [["run", "AE"], *([cut, value] for cut in range(5) for value in signals[cut])]
        self.expect(mat.file(mat.struct("mill", *cuts)), table, ranks=3)

    def test_a_field_is_text_even_if_the_first_element_lacks_it(self):
        mat = Mat()
        serials = [mat.numbers("", [], (0, 0)), mat.text("1.10"), mat.text("1.1")]
        cuts = ({"run": mat.numbers("", [run]), "serial": serial} for run, serial in enumerate(serials))
        self.succeed("import", self.save("a.mat", mat.file(mat.struct("cuts", *cuts))), "--out", "a.csv")
        self.assertEqual([row["serial"] for row in self.read_csv("a.csv")], ["", "1.10", "1.1"])

    def test_a_changed_value_fails_the_checksum(self):
        mat = Mat()
        values = mat.numbers("", [0.5, 2.5])
        for variable in (mat.numbers("x", [0.5, 2.5]), mat.struct("s", {"x": values, "y": values})):
            options = ("--dataset", "s.x") if len(variable) > 100 else ()
            # Level 0 packs nothing, so the values can be found.
            stream = zlib.compress(variable, 0)
            whole, unended = (
                mat.file(mat.pack("I", 15, len(data)) + data, packed=False) for data in (stream, stream[:-4])
            )
            self.expect(unended, [["x"], [0.5], [2.5]], *options)
            self.reject(whole.replace(mat.pack("d", 2.5), mat.pack("d", 3.5), 1), "damaged", *options)

    def test_objects_are_named_and_can_be_left_aside(self):
        mat = Mat()
        insides = mat.numbers("", [0] * 8)
        self.reject(mat.file(mat.object("T", "table"), insides), '"T" is a MATLAB "table", whose layout only')
        run = mat.struct("run", {"start": mat.object("", "datetime"), "vb": mat.numbers("", [0.5, 2])})
        for packed in (True, False):
            content = mat.file(mat.object("T", "table"), run, insides, packed=packed)
            self.expect(content, [["vb"], [0.5], [2]], "--dataset", "run.vb")

    def test_limits_and_damage(self):
        mat = Mat()
        whole = mat_of(random_table(300))
        self.reject(whole[:-9], "damaged, cut off or not a MATLAB file")
        self.reject(whole[:-300] + bytes([whole[-300] ^ 1]) + whole[-299:], "damaged")
        self.reject(mat.file(mat.numbers("x", [1, 2], (100_000, 1))), "damaged")
        self.reject(mat.file(mat.numbers("x", [1, 2], (2**31 - 1, 2**31 - 1))), "limit of 2 GB in a variable")
        self.reject(mat.file(mat.numbers("x", [1] * 8, (2, 2, 2))), "an array of 3 dimensions")
        self.reject(mat.file(mat.numbers("x", [1, 2], flags=0x800)), '"x" is complex')
        self.reject(mat.file(mat.numbers("x", [0.5] * 9)[:-16]), "damaged")
        self.reject(self.save("old.mat", struct.pack("<5i2sd", 0, 1, 1, 0, 2, b"x", 1)), "MATLAB 4")
        nested = mat.numbers("", [1, 2])
        for _ in range(40):
            nested = mat.struct("s", {"s": nested})
        self.reject(mat.file(nested), "limit of 32 levels")


class Numpy(FormatTest):
    def test_both_orders_of_rows_and_bytes(self):
        table = random_table(700)
        by_row = [value for row in table[1:] for value in row]
        by_column = [value for values in columns_of(table).values() for value in values]
        for order, values in (("<", by_column), (">", by_row)):
            content = npy(f"{order}f8", (700, 3), struct.pack(f"{order}2100d", *values), values is by_column)
            self.expect(content, table, "--names", "a,b,c", ranks=2)

    def test_durations_keep_their_nanoseconds(self):
        self.expect(npy("<m8[ns]", (2,), struct.pack("<2q", 250, 39_062)), [["V1"], [250e-9], [39_062e-9]])

    def test_limits_and_damage(self):
        self.reject(npy("<f8", (10**15, 3), bytes(24)), "damaged, cut off or not a NumPy array")
        self.reject(npy("<f8", (1,), bytes(8)) * 2, "goes on after its array")
        self.reject(npy("|u1", (1, 20001), bytes(20001)), "limit of 20,000 columns")
        self.reject(npy("|u1", (2, 2, 2), bytes(8)), "an array of 3 dimensions")
        self.reject(npy("|O", (1,), b"."), "pickled Python objects")
        self.reject(npy("<c16", (1,), bytes(16)), 'column "V1": it holds complex numbers')


class Labview(FormatTest):
    def test_separators_decimal_marks_and_comments(self):
        rows = [[*LVM_ROWS[0], 'a 5" tool, new'], *LVM_ROWS[1:]]
        for separator, decimal in ("\t.", "\t,", ",."):
            content = lvm(lvm_segment(rows), separator=separator, decimal=decimal)
            self.assertNotIn("units", self.expect(content, [LVM_NAMES, *LVM_ROWS]))
        self.reject(lvm(lvm_segment(rows), separator=",", decimal=","), "Save it with tabs")

    def test_x_values_follow_from_each_segment(self):
        special = [["***Start_Special***"], [1, 2, 3], ["***End_Special***"]]
        segments = [
            special + lvm_segment([["", row, x0] for row in range(900)], x0=x0) for x0 in (0, 500, 1e3)
        ]
        table = [LVM_NAMES, *([x0 + row / 2, row, x0] for x0 in (0, 500, 1e3) for row in range(900))]
        self.expect(lvm(*segments, x_columns="No", decimal=","), table, ranks=3)

    def test_comments_and_segments_are_named_and_can_be_read(self):
        comments = [""] * 1100 + ['a 5" tool, new']
        rows = [[row, 1, 2, comment] for row, comment in enumerate(comments)]
        content = lvm(lvm_segment(rows), lvm_segment([[0, 3, 4]]), separator=",")
        said = self.expect(content, [LVM_NAMES, *(row[:3] for row in rows), [0, 3, 4]])
        self.assertIn("in line 1113. --text Comment reads them", said)
        self.assertIn("--text Segment adds their numbers", said)
        table = [
            [*LVM_NAMES, "Segment", "Comment"],
            *([*row[:3], 1, row[3]] for row in rows),
            [0, 3, 4, 2, ""],
        ]
        self.assertNotIn("--text", self.expect(content, table, "--text", "Comment,Segment", ranks=3))
        self.assertNotIn("--text", self.expect(lvm(lvm_segment(LVM_ROWS)), [LVM_NAMES, *LVM_ROWS]))

    def test_an_x_column_for_each_channel(self):
        rows = [[0, 1, 0, 2], [0.5, 3, "", ""]]
        content = lvm(lvm_segment(rows, names=["Fx", "X_Value", "Fz"]), x_columns="Multi")
        self.expect(content, [["X_Value", "Fx", "X_Value_Fz", "Fz"], *rows])

    def test_rows_that_do_not_belong_together_are_refused(self):
        first = lvm_segment(LVM_ROWS)
        self.reject(lvm(first, lvm_segment(LVM_ROWS, names=["Fz", "Fx"])), "line 50: this segment has")
        self.reject(lvm(first, lvm_segment(LVM_ROWS, unit="kN")), "kN")
        self.reject(lvm(lvm_segment(LVM_ROWS, steps=(0.5, 1))), "sampled at different rates")
        self.reject(lvm(first, [["oops", 1, 2]]), 'line 43, column "X_Value": "oops" is not a number')
        self.reject(lvm(first, [[15, 1]]), "line 43: 2 cells")
        self.save("a.lvm", lvm(lvm_segment(LVM_ROWS, unit="N")))
        self.save("b.lvm", lvm(lvm_segment(LVM_ROWS, unit="kN")))
        self.reject("a.lvm", 'b.lvm, line 8, column "Fx": the unit is "kN"', "b.lvm")


class Folders(FormatTest):
    def test_formats_give_the_same_table_on_any_ranks(self):
        table = random_table(1500)
        for number, (extension, write) in enumerate({"xlsx": workbook, "mat": mat_of, "npy": npy_of}.items()):
            self.save(f"logs/m{number}.{extension}", write([table[0], *table[1 + 500 * number :][:500]]))
        for ranks in (None, 4):
            self.assertIn('also read "m2.npy", "m0.xlsx"', self.expect("logs", table, ranks=ranks))

    def test_originals_beside_their_exports_do_not_count_twice(self):
        self.write("logs/m1.csv", CUTS)
        for name, write in {
            "m1.xlsx": workbook,
            "notes.xlsx": workbook,
            "M1.mat": mat_of,
            "m1.npy": npy_of,
        }.items():
            self.save(f"logs/{name}", write(CUTS))
        self.expect("logs", CUTS)
        for name in ("m1.csv", "M1.mat"):
            (self.folder / "logs" / name).unlink()
        self.assertIn('passed over "m1.xlsx", "notes.xlsx"', self.expect("logs", CUTS))


class SmallTables(FormatTest):
    WRITERS = (workbook, mat_of, npy_of)

    def test_each_format_can_be_joined(self):
        labels = [["cut", "vb", "ra"], *([row[0], row[2], -row[0]] for row in CUTS[:0:-1])]
        self.write("forces.csv", [row[:2] for row in CUTS])
        table = [[*CUTS[0], "ra"], *([*row, -row[0]] for row in CUTS[1:])]
        for write in self.WRITERS:
            self.expect("forces.csv", table, "--join", self.save("labels", write(labels)))

    def test_each_format_can_list_the_failures(self):
        log = [["machine", "day", "load"], *([m, day, m + day % 2] for m in (1, 2) for day in range(1, 7))]
        self.write("log.csv", log)
        failures = [["machine", "day", "cost"], [1, 3, 50], [1, 6, 70], [2, 4, 60]]
        paths = [self.save(f"failures{i}", write(failures)) for i, write in enumerate(self.WRITERS)]
        found = []
        for path in (self.write("failures.csv", failures), *paths):
            self.succeed(
                *("train", "log.csv", "--failures", path, "--formula", "remaining(day) ~ load"),
                *("--group", "machine", "--order", "day", "--model", "linear"),
                *("--out", "run", "--no-report", "--force"),
            )
            results = json.loads((self.folder / "run/results.json").read_text())
            self.assertEqual(results["rows"]["censored"], 2)
            found.append(results["coefficients"])
        self.assertEqual(found, [found[0]] * 4)


class Models(FormatTest):
    TRAIN = ("--formula", "vb ~ cut + force", "--model", "linear", "--out", "run", "--no-report")

    def predictions(self, name):
        self.succeed("predict", "run/model.json", name, "--out", "p.csv", "--force")
        return [float(row["prediction"]) for row in self.read_csv("p.csv")]

    def test_the_sheet_is_remembered(self):
        self.save("a.xlsx", workbook({"Old": [CUTS[0], *CUTS[:0:-1]], "Wear": CUTS}))
        self.succeed("train", "a.xlsx", "--sheet", "Wear", *self.TRAIN)
        expected = self.predictions(self.write("a.csv", CUTS))
        self.assertEqual(self.predictions("a.xlsx"), expected)
        self.assertEqual(self.predictions(self.save("b.xlsx", workbook(CUTS))), expected)

    def test_the_names_are_remembered(self):
        self.succeed("train", self.write("bare.csv", CUTS[1:]), "--names", "cut,force,vb", *self.TRAIN)
        expected = self.predictions(self.write("reversed.csv", [row[::-1] for row in CUTS]))
        self.assertEqual(self.predictions("bare.csv"), expected)
        self.write("narrow.csv", [row[:2] for row in CUTS[1:]])
        self.refuse(
            "predict", "run/model.json", "narrow.csv", "--out", "q.csv", mentions=["remembers 3 names"]
        )
        with (self.folder / "bare.csv").open() as records:
            scored = subprocess.check_output(
                [PROGRAM, "stream", "run/model.json"],
                stdin=records,
                stderr=subprocess.DEVNULL,
                cwd=self.folder,
            )
        self.assertEqual([json.loads(line)["prediction"] for line in scored.splitlines()], expected)

    def test_names_that_replaced_a_header_do_so_again(self):
        self.write("a.csv", [["Nr", "Kraft", "Marke"], *CUTS[1:]])
        self.succeed("train", "a.csv", "--header", "yes", "--names", "cut,force,vb", *self.TRAIN)
        self.assertEqual(
            self.predictions("a.csv"), self.predictions(self.write("b.csv", [row[::-1] for row in CUTS]))
        )


class Parquet(FormatTest):
    def setUp(self):
        super().setUp()
        done = self.launch("import", self.write("cuts.csv", CUTS), "--out", "cuts.parquet")
        if done.returncode != 0:
            self.assertIn("conda-forge's libparquet", done.stderr)
            self.skipTest("built without Apache Arrow")
        self.part = (self.folder / "cuts.parquet").read_bytes()

    def test_written_bytes_do_not_depend_on_the_ranks_and_read_back(self):
        rows = [["x", "alloy", "serial", "time", "utc", "age"], [""] * 5 + ["30:00:00"]]
        for row in range(140_000):
            stamp = f"2024-02-29 08:00:{row % 60:02}.250"
            rows.append([row / 7, f"grade {row % 3}", f"00{row % 9}", stamp, stamp + "Z", "08:00:00"])
        self.write("a.csv", rows)
        for ranks in (1, 3):
            self.succeed("import", "a.csv", "--out", f"{ranks}.parquet", ranks=ranks)
        self.succeed("import", "a.csv", "--out", "direct.csv")
        self.succeed("import", "3.parquet", "--out", "back.csv", ranks=2)
        files = self.contents()
        self.assertTrue(files["1.parquet"] == files["3.parquet"])
        self.assertTrue(files["back.csv"] == files["direct.csv"])

    def test_a_folder_as_spark_writes_it(self):
        folders = {"tool=2/alloy=Ti%2F6": [2, "Ti/6"], "tool=10/alloy=__HIVE_DEFAULT_PARTITION__": [10, ""]}
        for folder in folders:
            self.save(f"t.parquet/{folder}/part-00000-c000.snappy.parquet", self.part)
            self.save(f"t.parquet/{folder}/.part-00000-c000.snappy.parquet.crc", b"crc")
        self.save("t.parquet/_SUCCESS", b"")
        table = [
            [*CUTS[0], "tool", "alloy"],
            *(row + values for values in folders.values() for row in CUTS[1:]),
        ]
        self.assertNotIn("passed over", self.expect("t.parquet", table, ranks=2))
        self.save("t.parquet/_delta_log/0.json", b"{}")
        self.reject("t.parquet", "is a Delta table")

    def test_damage(self):
        self.reject(self.part[:-9], "damaged, cut off or encrypted")
        self.reject(self.part[:50] + bytes([self.part[50] ^ 1]) + self.part[51:], "damaged")


if __name__ == "__main__":
    unittest.main()
