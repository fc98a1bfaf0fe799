"""Measure the time from CSV files to a settlement, and to the refusal of input past each limit.

The deals have 10 parties and 10 classes, on 10,000 and 100,000 cases. Reading alone is also given
as a ratio to `pandas.read_csv` on the same files. Refusals run under a memory cap of 2 GB. Every
time includes starting Python. Measuring and capping memory needs Linux.
"""

import gzip
import os
import resource
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import numpy as np
import pyarrow as pa
from pyarrow import csv, parquet

PARTIES = CLASSES = 10
MEMORY_CAP = 2 * 1024**3
SETTLE = (sys.executable, "-m", "bbshare_core", "settle", "--json")


@dataclass(frozen=True)
class Cost:
    """What one process used, with its exit status and its last line of standard error."""

    status: int
    seconds: float
    cpu_seconds: float
    megabytes: float
    message: str


def run(command: Sequence[str | Path], cap: int | None = None) -> Cost:
    """Run a command, with at most `cap` bytes of address space, and return what it used."""

    def limit() -> None:
        if cap:
            resource.setrlimit(resource.RLIMIT_AS, (cap, cap))

    with TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=errors, preexec_fn=limit
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        last = "".join(errors.read().splitlines()[-1:])
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(child.returncode, seconds, cpu, usage.ru_maxrss * 1024 / 1e6, last)


def write_parties(folder: Path, cases: int) -> Path:
    """Write files with ids, labels and full-precision probabilities, each in its own row order."""
    folder.mkdir()
    rng = np.random.default_rng(0)
    labels = rng.integers(CLASSES, size=cases)
    names = np.array([f"class {letter}" for letter in "abcdefghij"])
    for party in range(PARTIES):
        scores = rng.exponential(size=(cases, CLASSES))
        scores[np.arange(cases), labels] *= 3 + party
        scores /= scores.sum(axis=1, keepdims=True)
        columns = {"id": np.arange(cases), "label": names[labels]}
        table = pa.table(columns | dict(zip(names.tolist(), scores.T, strict=True)))
        csv.write_csv(table.take(rng.permutation(cases)), folder / f"party {party}.csv")
    return folder


def oversized(folder: Path) -> Iterator[tuple[str, Path]]:
    """Yield input just past each limit, in files as large as the other limits allow."""

    def table(name: str, rows: int, columns: int, cell: str) -> Path:
        (path := folder / name).parent.mkdir(exist_ok=True)
        with path.open("w") as file:
            file.write(",".join(f"c{column}" for column in range(columns)) + "\n")
            file.writelines([",".join([cell] * columns) + "\n"] * rows)
        return path

    for party in range(101):
        path = table(f"many/{party}.csv", 1_000, 2, "0.5")
    yield "101 parties", path.parent
    yield "1,001 classes", table("wide.csv", 40_000, 1_001, "0.000999001")
    yield "1,000,001 cases", table("long.csv", 1_000_001, 25, "0.0400000000000000")
    path = table("all/0.csv", 1_000_000, 10, "0.1")
    for party in range(1, 11):
        path.with_stem(str(party)).hardlink_to(path)
    yield "110 million probabilities", path.parent
    with (path := folder / "large.csv").open("wb") as file:
        file.truncate(500_000_001)
    yield "a file of 500 MB", path
    block = b"0.5,0.5\n" * 125_000
    with (
        zipfile.ZipFile(
            path := folder / "packed.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1
        ) as archive,
        archive.open("a.csv", "w") as member,
    ):
        member.writelines([block] * 501)
    yield "a zip that unpacks past it", path
    (path := folder / "packed.csv.gz").write_bytes(gzip.compress(block) * 3_000)
    yield "a gzip that hides its size", path
    np.savez_compressed(path := folder / "cube.npz", probabilities=np.zeros((11, 10**6, 10), "i1"))
    yield "110 million in an NPZ", path
    parquet.write_table(pa.table({"p": np.full(1_000_001, 0.5)}), path := folder / "long.parquet")
    yield "1,000,001 cases in Parquet", path
    (path := folder / "long.json").write_text(f"[{','.join(['[0.5,0.5]'] * 1_000_001)}]")
    yield "1,000,001 cases in JSON", path


def main() -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        small, large = (write_parties(folder / str(n), n) for n in (10_000, 100_000))
        costs = [run([*SETTLE, files]) for files in (small, large)]
        for cases, cost in zip(("10,000", "100,000"), costs, strict=True):
            assert cost.status == 0, cost.message
            print(
                f"{PARTIES} × {cases} × {CLASSES} to a settlement: {cost.seconds:.2f} s "
                f"({cost.cpu_seconds:.2f} s of CPU), {cost.megabytes:.0f} MB"
            )
        print(f"ten times the cases: {costs[1].seconds / costs[0].seconds:.1f} times the time")
        plain = run([*SETTLE, large, "--method", "average"])
        print(f"under average: {plain.seconds:.2f} s ({plain.cpu_seconds:.2f} s of CPU)")
        ours, theirs = (
            run([sys.executable, "-c", code, *sorted(large.iterdir())])
            for code in (
                "import sys, bbshare_core; bbshare_core.read_predictions(*sys.argv[1:])",
                "import sys, pandas; [pandas.read_csv(path) for path in sys.argv[1:]]",
            )
        )
        print(
            f"reading and aligning alone: {ours.seconds:.2f} s ({ours.cpu_seconds:.2f} s of CPU), "
            f"{ours.seconds / theirs.seconds:.2f} times pandas.read_csv"
        )
        for what, path in oversized(folder):
            cost = run([*SETTLE, path], MEMORY_CAP)
            assert cost.status == 2, f"{what}: {cost.message}"
            print(
                f"refused {what}: {cost.seconds:.2f} s ({cost.cpu_seconds:.2f} s of CPU); "
                f"{cost.message.rpartition(': ')[2]}"
            )


if __name__ == "__main__":
    main()
