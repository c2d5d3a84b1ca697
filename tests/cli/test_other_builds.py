"""Compares the program with one whose numerical libraries were compiled with -march=x86-64-v3."""

import os
import random
import re
import subprocess
import unittest
from pathlib import Path

from harness import PROGRAM, ProgramTest

# tests/CMakeLists.txt builds it on x86-64.
OTHER = Path(os.environ.get("WEARCAST_X86_64_V3", Path(PROGRAM).parent / "tests" / "wearcast_x86_64_v3"))
FUSED = re.compile(r"\s(vfn?m(add|sub)\w*|fn?m(add|sub|la|ls)|fcmla)\s")


class OtherBuilds(ProgramTest):
    def test_only_the_matrix_product_has_fused_multiply_adds(self):
        for program in [PROGRAM, OTHER] if OTHER.exists() else [PROGRAM]:
            code = subprocess.check_output(["objdump", "-dC", "--no-show-raw-insn", program], text=True)
            functions = [text.partition("\n")[0] for text in code.split("\n\n") if FUSED.search(text)]
            self.assertEqual([name for name in functions if "numeric::fused::" not in name][:5], [], program)

    def test_the_same_bytes(self):
        if not OTHER.exists() or " avx2 " not in Path("/proc/cpuinfo").read_text():
            self.skipTest("This CPU cannot run x86-64-v3 code.")
        draw = random.Random(1)
        # Wide enough to be factorised in blocks, and so correlated that a fit refines its triangle.
        rows = [["y", *(f"x{column}" for column in range(150))]]
        for _ in range(400):
            shared = draw.gauss(0, 1)
            rows.append([5 + shared + draw.random(), *(shared + draw.gauss(0, 1e-4) for _ in range(150))])
        self.write("wide.csv", rows)
        fit = ["train", "wide.csv", "--formula", "y ~ .", "--model"]
        for index, command in enumerate(
            [
                [*fit, "linear"],
                [*fit, "linear", "--reg-param", 0.01, "--elastic-net-param", 0.5],
                [*fit, "glm", "--family", "gamma", "--link", "log"],
                [*fit, "tree", "--pca", 20],
                ["simulate", "--machines", 1, "--rows", 2000],
            ]
        ):
            with self.subTest(command):
                self.succeed(*command, "--out", f"default{index}")
                arguments = [OTHER, *map(str, command), "--out", f"other{index}"]
                subprocess.run(arguments, cwd=self.folder, capture_output=True, check=True)
                default, other = self.contents(f"default{index}"), self.contents(f"other{index}")
                self.assertEqual(
                    {name for name in default if default[name] != other[name]} - {"run.json"}, set()
                )


if __name__ == "__main__":
    unittest.main()
