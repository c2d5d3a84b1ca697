"""For lint.sh: runs clang-tidy on the given sources, and compiles each given public header alone.

The sources that the build compiles as one unit are checked as one, if all of them are given. That saves
parsing their headers again for each. Headers get their findings through the sources that include them.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

USING_DECLARATION = re.compile(r"^\s*using [\w:]+::\w+;", re.MULTILINE)


@dataclass
class Unit:
    sources: list[Path]
    compiler: str
    flags: list[str]


def read_units(build: Path) -> list[Unit]:
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        sources = [file]
        if file.parent.name == "Unity":
            sources = [Path(name) for name in re.findall(r'#include "(.*)"', file.read_text())]
        words = shlex.split(entry["command"])
        units.append(Unit(sources, words[0], words[1 : words.index("-o")]))
    return units


def tidy_commands(program: str, units: list[Unit], given: set[Path], build: Path) -> list[list[str]]:
    tidy = [program, "--quiet", "--config-file=.clang-tidy"]
    commands = []
    # The longest first, so that no core is left with a long one at the end.
    units = sorted(units, key=lambda unit: -sum(source.stat().st_size for source in unit.sources))
    for number, unit in enumerate(units):
        flags = ["--", *unit.flags]
        if len(unit.sources) == 1 or not given.issuperset(unit.sources):
            commands += [[*tidy, str(source), *flags] for source in unit.sources if source in given]
            continue
        # In the opposite order to the build's, so that a source which relies on those before it fails here.
        joined = build / f"unit{number}.cpp"
        joined.write_text("".join(f'#include "{source}"\n' for source in reversed(unit.sources)))
        commands.append([*tidy, "--checks=-bugprone-suspicious-include", str(joined), *flags])
        # This check passes over included files.
        for source in unit.sources:
            if USING_DECLARATION.search(source.read_text()):
                commands.append([*tidy, "--checks=-*,misc-unused-using-decls", str(source), *flags])
    return commands


def header_commands(units: list[Unit], given: set[Path], build: Path) -> list[list[str]]:
    headers = sorted(path for path in given if path.is_relative_to(Path("include").resolve()))
    if not headers:
        return []
    # The part parallel has the flags for MPI, which one public header needs.
    unit = next(unit for unit in units if unit.sources[0].is_relative_to(Path("src/parallel").resolve()))
    common = build / "common.hpp"
    names = ["algorithm", "cmath", "filesystem", "functional", "memory", "string", "vector", "fmt/core.h"]
    common.write_text("".join(f"#include <{name}>\n" for name in names))
    compiler = [unit.compiler, *unit.flags, "-w"]
    subprocess.run([*compiler, "-x", "c++-header", str(common), "-o", f"{common}.gch"], check=True)
    return [[*compiler, "-fsyntax-only", "-include", str(common), "-x", "c++", str(path)] for path in headers]


def passes(command: list[str]) -> bool:
    """Prints a failure's output in one piece, without the count of findings in system headers."""
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode != 0:
        print(re.sub(r"(?m)^.* generated\.\n", "", done.stdout), end="", flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clang-tidy", required=True)
    parser.add_argument("--build", type=Path, required=True, help="a configured scratch folder")
    parser.add_argument("--jobs", type=int, required=True)
    parser.add_argument("files", type=Path, nargs="+")
    options = parser.parse_args()

    given = {file.resolve() for file in options.files}
    units = read_units(options.build)
    for source in sorted(given.difference(*(unit.sources for unit in units))):
        if source.suffix == ".cpp":
            print(f"Not checked, since the build leaves it out: {source}")
    commands = tidy_commands(options.clang_tidy, units, given, options.build)
    commands += header_commands(units, given, options.build)
    with ThreadPoolExecutor(options.jobs) as pool:
        return 0 if all(list(pool.map(passes, commands))) else 1


if __name__ == "__main__":
    sys.exit(main())
