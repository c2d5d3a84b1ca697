"""For lint.sh: runs clang-tidy on the given sources, and checks that files compile on their own.

The sources that the build compiles as one unit are checked as one, if all of them are given. That saves
parsing their headers again for each. Headers get their findings through the sources that include them.
"""

import argparse
import json
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PRECOMPILED = """algorithm array chrono cmath filesystem functional map memory numeric optional set span
    string unordered_map variant vector fmt/core.h nlohmann/json.hpp"""
USING_DECLARATION = re.compile(r"^\s*using [\w:]+::\w+;", re.MULTILINE)


@dataclass
class Unit:
    file: Path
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
        units.append(Unit(file, sources, words[0], words[1 : words.index("-o")]))
    return units


def is_checked_whole(unit: Unit, given: set[Path]) -> bool:
    return len(unit.sources) > 1 and given.issuperset(unit.sources)


def tidy_commands(program: str, units: list[Unit], given: set[Path]) -> list[list[str]]:
    tidy = [program, "--quiet", f"--config-file={ROOT}/.clang-tidy"]
    commands = []
    # The longest first, so that no core is left with a long one at the end.
    for unit in sorted(units, key=lambda unit: -sum(source.stat().st_size for source in unit.sources)):
        flags = ["--", *unit.flags]
        if not is_checked_whole(unit, given):
            commands += [[*tidy, str(source), *flags] for source in unit.sources if source in given]
            continue
        commands.append([*tidy, "--checks=-bugprone-suspicious-include", str(unit.file), *flags])
        # This check passes over included files.
        for source in unit.sources:
            if USING_DECLARATION.search(source.read_text()):
                commands.append([*tidy, "--checks=-*,misc-unused-using-decls", str(source), *flags])
    return commands


def syntax_commands(units: list[Unit], given: set[Path], build: Path, each_source: bool) -> list[list[str]]:
    """A file that shares a unit could be using its neighbours' includes or names."""
    # Public headers get the flags of the part parallel, since one of them needs MPI.
    parallel = next(unit for unit in units if unit.sources[0].is_relative_to(ROOT / "src/parallel"))
    files = [(path, parallel) for path in sorted(given) if path.is_relative_to(ROOT / "include")]
    for unit in units:
        if each_source and is_checked_whole(unit, given) and unit.sources[0].is_relative_to(ROOT / "src"):
            files += [(source, unit) for source in unit.sources]
    if not files:
        return []

    # Clang is the quicker. A precompiled header fits only one optimisation level.
    compiler = [parallel.compiler]
    if shutil.which("clang++-22"):
        compiler = ["clang++-22", "-fpch-instantiate-templates"]
    options = ["-O0", "-w", "-pthread"]
    common = build / "common.hpp"
    common.write_text("".join(f"#include <{name}>\n" for name in PRECOMPILED.split()))
    precompile = ["-x", "c++-header", str(common), "-o", f"{common}.gch"]
    subprocess.run([*compiler, *parallel.flags, *options, *precompile], check=True)
    options += ["-fsyntax-only", "-include", str(common), "-x", "c++"]
    return [[*compiler, *unit.flags, *options, str(path)] for path, unit in files]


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
    parser.add_argument("--each-source", action="store_true", help="and not only the public headers")
    parser.add_argument("files", type=Path, nargs="+")
    options = parser.parse_args()

    given = {file.resolve() for file in options.files}
    units = read_units(options.build)
    for source in sorted(given.difference(*(unit.sources for unit in units))):
        if source.suffix == ".cpp":
            print(f"Not checked, since the build leaves it out: {source}")
    commands = tidy_commands(options.clang_tidy, units, given)
    commands += syntax_commands(units, given, options.build, options.each_source)
    with ThreadPoolExecutor(options.jobs) as pool:
        return 0 if all(list(pool.map(passes, commands))) else 1


if __name__ == "__main__":
    sys.exit(main())
