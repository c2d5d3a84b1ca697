"""What `stream` takes from standard input, and when it answers."""

import json
import signal
import subprocess
import unittest

from harness import MPIRUN, PROGRAM
from live import COLUMNS, LiveTest, as_json, tool_rows

ONE = [row for row in tool_rows(2) if row[:2] == [1, 1]]


class Records(LiveTest):
    def setUp(self):
        super().setUp()
        self.train()
        self.rows = [[*row[:6], "steel", row[7]] for row in ONE[:8]]
        self.expected = self.batch(self.rows)

    def test_a_bad_record_is_rejected_with_its_reason_and_changes_nothing(self):
        row = self.rows[4]
        bad = {
            '"12,4 A" is not a number': as_json(row, load="12,4 A"),
            'Did you mean "lod"': as_json(row).replace('"load"', '"lod"'),
            "cut short": as_json(row)[:-1],
            "stops being one JSON object": as_json(row) + as_json(row),
            "neither a JSON object nor a header": "hello \x1b[31m",
            "assigned to a tool": as_json(row, tool=None),
            "no place in its tool's history": as_json(row, time=None),
            "infinite": as_json(row, load=float("inf")),
            "holds a list": as_json(row, load=[1]),
            '"load" twice': as_json(row)[:-1] + ', "load": 3}',
            "nested more than 32": '{"x":' + "[" * 100000,
            "limit of 1,048,576 bytes": as_json(row, note="x" * 3000000),
            "limit of 1,000 bytes": as_json(row, tool="x" * 1001),
        }
        good = [as_json(row) for row in self.rows]
        predictions, rejects = self.pipe([*good[:4], *bad.values(), *good[4:]])
        self.assert_as_batch(predictions, self.expected)
        for reject, (reason, line) in zip(rejects, bad.items(), strict=True):
            self.assertIn(reason, reject["reason"])
            self.assertEqual(reject["record"], line[:16384])

    def test_csv_as_people_save_it(self):
        def text(separator, columns=COLUMNS, rows=self.rows, end="\n"):
            table = [columns, *([row[COLUMNS.index(name.lower())] for name in columns] for row in rows)]
            return "".join(separator.join(map(str, line)) + end for line in table)

        for given in (
            "\ufeff" + text(";", end="\r\n").replace(".", ","),
            text("\t", [name.upper() for name in reversed(COLUMNS)], end="\r"),
            "# exported\nsep=,\n" + text(" , ", end=",\n,,,\n\n").strip(),
            text(",", rows=self.rows[:3])
            + text(",", rows=self.rows[3:5])
            + text(";", COLUMNS[::-1], self.rows[5:]),
        ):
            predictions, rejects = self.pipe(given.encode())
            self.assertEqual(rejects, [], given)
            self.assert_as_batch(predictions, self.expected)
        self.assert_as_batch(
            self.pipe(text(",").splitlines()[1:], "--columns", ",".join(COLUMNS))[0], self.expected
        )
        self.pipe(text(",").replace("heat", "heats").encode(), status=2)
        self.assertIn('line 1: The header has no column "heat". Did you mean "heats"?', self.said)

    def test_names_stay_as_they_were_written(self):
        names = ["007", "1e3", 'a/b\\"c', "ü\U0001f527\x1b", "3", 12345678901234567890]
        predictions, _ = self.pipe([as_json(self.rows[0], tool=name) for name in names])
        self.assertEqual([line["tool"] for line in predictions], [*names[:-1], str(names[-1])])

    def test_each_answer_comes_at_once_and_sigterm_ends_the_wait(self):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(
            [PROGRAM, "stream", "run", "--report-every", "0.05"], cwd=self.folder, text=True, **pipes
        ) as scorer:
            for row, wanted in zip(self.rows, self.expected, strict=True):
                print(as_json(row), file=scorer.stdin, flush=True)
                self.assert_as_batch([json.loads(scorer.stdout.readline())], [wanted])
            self.assertIn("No alerts will be raised", scorer.stderr.readline())
            self.assertRegex(
                scorer.stderr.readline(), r"rate \d+/s, lag unknown, scored \d, rejects 0, alerts 0"
            )
            scorer.send_signal(signal.SIGTERM)
            self.assertEqual(scorer.wait(60), 0)
            self.assertIn("Done: scored 8,", scorer.stderr.read())

    def test_several_ranks_answer_once(self):
        sent = self.succeed("replay", "batch.csv", "--rate", 1000, ranks=2).stdout
        done = subprocess.run(
            [MPIRUN, "-n", "3", PROGRAM, "stream", "run"],
            cwd=self.folder,
            input=sent,
            capture_output=True,
            text=True,
            timeout=120,
        )
        self.assert_as_batch([json.loads(line) for line in done.stdout.splitlines()], self.expected)


if __name__ == "__main__":
    unittest.main()
