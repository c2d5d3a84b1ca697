"""What a folder stands for, and files that change while they are read."""

import threading
import unittest

from harness import ProgramTest

ROWS = [["x", "y"], [1, 2], [3, 4]]


class Folders(ProgramTest):
    def setUp(self):
        super().setUp()
        for name in ("m1.csv", "m2.csv", "m1.xlsx", "notes.xlsx", "m3.png", ".hidden", "old/m9.csv"):
            self.write(f"logs/{name}", ROWS)

    def test_what_is_passed_over_is_named_once(self):
        for ranks in (1, 3):
            said = self.succeed("import", "logs", "--out", f"{ranks}.csv", ranks=ranks).stderr
            self.assertEqual(
                said.count('logs: passed over "m1.xlsx", "notes.xlsx", "m3.png", "old/".'), 1, said
            )
            self.assertEqual(len(self.read_csv(f"{ranks}.csv")), 4)

    def test_a_log_of_messages_is_only_named(self):
        self.write("logs/m3.log", [["started"]])
        self.assertIn("m3.log", self.succeed("import", "logs", "--out", "all.csv").stderr)

    def test_a_file_of_the_series_that_cannot_be_read_stops_the_run(self):
        for name in ("m3.xls", "M10.tdms", "m3.csv.bz2"):
            self.write(f"logs/{name}", ROWS)
            self.refuse(
                "import", "logs", "--out", "all.csv", mentions=[name, "m1.csv", "logs/*.csv"], ranks=2
            )
            (self.folder / "logs" / name).unlink()


class Changes(ProgramTest):
    def test_a_file_that_keeps_being_replaced_never_gives_a_mix(self):
        versions = [b"x,y\n" + b"1,2\n" * 100000, b"y,x\n" + b"2,1\n" * 100000]
        (self.folder / "log.csv").write_bytes(versions[0])
        done = threading.Event()

        def replace():
            while not done.wait(0.002):
                versions.reverse()
                (self.folder / "next").write_bytes(versions[0])
                (self.folder / "next").replace(self.folder / "log.csv")

        writer = threading.Thread(target=replace)
        writer.start()
        self.addCleanup(writer.join)
        self.addCleanup(done.set)
        for _ in range(4):
            run = self.launch("import", "log.csv", "--out", "all.csv", "--force", ranks=3)
            if run.returncode == 0:
                self.assertEqual({row["x"] for row in self.read_csv("all.csv")}, {"1"})
            else:
                self.assertEqual(run.returncode, 2)
                self.assertIn("log.csv changed while it was being read", run.stderr)


if __name__ == "__main__":
    unittest.main()
