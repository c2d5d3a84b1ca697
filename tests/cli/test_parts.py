"""The build's rules on what a part may include, tried on a small project that uses cmake/Parts.cmake."""

import subprocess
import unittest

from harness import REPOSITORY, ProgramTest

PROJECT = f"""cmake_minimum_required(VERSION 3.22)
project(parts LANGUAGES CXX)
set(WEARCAST_UNITY ON)
include("{REPOSITORY}/cmake/Parts.cmake")
wearcast_part(base)
wearcast_part(hidden)
wearcast_part(middle PUBLIC wearcast_base PRIVATE wearcast_hidden)
wearcast_part(top PUBLIC wearcast_middle)
"""


class Parts(ProgramTest):
    def put(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def cmake(self, *arguments):
        return subprocess.run(
            ["cmake", *arguments],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def test_a_part_includes_only_its_own_headers_and_the_public_ones_that_it_links(self):
        self.put("CMakeLists.txt", PROJECT)
        for part in ["base", "hidden", "middle", "top"]:
            for name in [f"include/wearcast/{part}/a.hpp", f"src/{part}/{part}.hpp", f"src/{part}/a.cpp"]:
                self.put(name, "")
        configured = self.cmake("-S", ".", "-B", "build", "-G", "Ninja")
        self.assertEqual(configured.returncode, 0, configured.stdout)

        for name, header, complaint in [
            ("src/top/a.cpp", '"top.hpp"', None),
            ("src/top/a.cpp", '"wearcast/top/a.hpp"', None),
            ("src/top/a.cpp", '"wearcast/base/a.hpp"', None),
            ("src/middle/a.cpp", '"wearcast/hidden/a.hpp"', None),
            ("src/top/a.cpp", '"middle.hpp"', "middle.hpp"),
            ("src/top/a.cpp", '"../middle/middle.hpp"', "path below the part's folder"),
            ("src/top/a.cpp", '"wearcast/../../src/middle/middle.hpp"', "path below the part's folder"),
            ("src/top/a.cpp", '"wearcast/hidden/a.hpp"', "The part hidden is not"),
            ("src/top/top.hpp", '"wearcast/wearcast.hpp"', "The part api is not"),
            ("src/base/base.hpp", "<wearcast/top/a.hpp>", "The part top is not"),
            ("include/wearcast/middle/a.hpp", '"wearcast/hidden/a.hpp"', "The part hidden is not"),
        ]:
            with self.subTest(name=name, header=header):
                self.put(name, f"#include {header}\n")
                built = self.cmake("--build", "build")
                self.put(name, "")
                self.assertEqual(built.returncode == 0, complaint is None, built.stdout)
                self.assertIn(complaint or "", built.stdout)


if __name__ == "__main__":
    unittest.main()
