"""Times how long wearcast and the usual Python readers take to read each format, on one core.

Run it with a Python that has pandas, SciPy, pyarrow, openpyxl, XlsxWriter and python-calamine. wearcast's
time is the phase "read" in the run.json of a linear model of all columns. Unlike the peers' time, that
includes putting the values into columns, and the checks that training makes of them.
"""

import argparse
import json
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import numpy
import pandas
import pyarrow.parquet
import scipy.io

NAMES = [f"V{column}" for column in range(1, 11)]
LVM_HEADER = "LabVIEW Measurement\t\n***End_of_Header***\nX_Value\t" + "\t".join(NAMES[1:]) + "\n"
ROUNDS = 3

Reader = Callable[[Path], object]
PEERS: dict[str, dict[str, Reader]] = {
    "xlsx": {
        "pandas, calamine": lambda path: pandas.read_excel(path, engine="calamine"),
        "pandas, openpyxl": lambda path: pandas.read_excel(path, engine="openpyxl"),
    },
    "mat": {"SciPy": scipy.io.loadmat},
    "struct.mat": {"SciPy": scipy.io.loadmat},
    "npy": {"NumPy": numpy.load},
    "lvm": {"pandas": lambda path: pandas.read_csv(path, sep="\t", skiprows=2)},
    "parquet": {"pyarrow": lambda path: pyarrow.parquet.ParquetFile(path).read(use_threads=False)},
}


def write(kind: str, rows: int, path: Path) -> None:
    values = numpy.random.default_rng(1).normal(100, 10, (rows, len(NAMES))).round(4)
    frame = pandas.DataFrame(values, columns=NAMES)
    vectors = dict(zip(NAMES, values.T, strict=True))
    if kind == "xlsx":
        frame.to_excel(path, index=False, engine="xlsxwriter")
    elif kind.endswith("mat"):
        scipy.io.savemat(path, vectors if kind == "mat" else {"run": vectors}, do_compression=True)
    elif kind == "npy":
        numpy.save(path, values)
    elif kind == "lvm":
        path.write_text(LVM_HEADER + frame.to_csv(sep="\t", index=False, header=False))
    else:
        frame.to_parquet(path)


def our_seconds(program: Path, path: Path) -> float:
    out = path.with_name("run")
    options = ["--formula", "V2 ~ .", "--model", "linear", "--no-report", "--force", "--out", str(out)]
    subprocess.run([program, "train", path, *options], check=True, capture_output=True)
    return float(json.loads((out / "run.json").read_text())["seconds"]["read"])


def peer_seconds(read: Reader, path: Path) -> float:
    start = time.perf_counter()
    read(path)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("folder", type=Path, help="keeps the files for the next run")
    parser.add_argument("kinds", nargs="*", default=list(PEERS), help=f"any of {', '.join(PEERS)}")
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    print("| Format | Rows | wearcast, ms | Peers, ms |\n|---|--:|--:|---|")
    for kind in options.kinds:
        for rows in (1000, 100_000 if kind == "xlsx" else 1_000_000):
            path = options.folder / f"{rows}.{kind}"
            if not path.exists():
                write(kind, rows, path)
            ours = statistics.median(our_seconds(options.program, path) for _ in range(ROUNDS))
            peers = [
                f"{name}: {1000 * statistics.median(peer_seconds(read, path) for _ in range(ROUNDS)):,.1f}"
                for name, read in PEERS[kind].items()
            ]
            print(f"| `.{kind}` | {rows:,} | {1000 * ours:,.1f} | {'; '.join(peers)} |", flush=True)


if __name__ == "__main__":
    main()
