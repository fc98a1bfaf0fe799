"""Measure the time from CSV files to a settlement, and to the refusal of input past each limit.

The deals have 10 parties and 10 classes, on 10,000 and 100,000 cases. Reading alone is also given
as a ratio to `pandas.read_csv` on the same files, which uses several threads from pandas 3.1 on,
and to the same on one thread. Refusals run under a memory cap of 2 GB. Every time includes starting
Python, and is the median of runs that take turns. Measuring and capping memory needs Linux.
"""

import gzip
import os
import resource
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, TemporaryFile

import numpy as np
import pyarrow as pa
from pyarrow import csv, parquet

PARTIES = CLASSES = 10
MEMORY_CAP = 2 * 1024**3
SETTLE = (sys.executable, "-m", "bbshare_core", "settle", "--json")
OURS = "import bbshare_core; bbshare_core.read_predictions(*paths)"
THEIRS = {
    "pandas.read_csv": "import pandas; [pandas.read_csv(path) for path in paths]",
    # pandas divides a file among threads only if it opens the file itself.
    "the same on one thread": "import pandas; [pandas.read_csv(open(p, 'rb')) for p in paths]",
}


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


def medians(
    commands: Mapping[str, Sequence[str | Path]], rounds: int, status: int, cap: int | None = None
) -> dict[str, Cost]:
    """Return each command's median cost. They take turns, so that a slow spell hits them all."""
    runs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            cost = run(command, cap)
            assert cost.status == status, f"{name}: {cost.message}"
            runs[name].append(cost)
    return {
        name: Cost(
            status,
            median(cost.seconds for cost in costs),
            median(cost.cpu_seconds for cost in costs),
            median(cost.megabytes for cost in costs),
            costs[-1].message,
        )
        for name, costs in runs.items()
    }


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


def times(cost: Cost) -> str:
    return f"{cost.seconds:.2f} s ({cost.cpu_seconds:.2f} s of CPU)"


def report_settlements(small: Path, large: Path) -> None:
    commands: dict[str, Sequence[str | Path]] = {
        f"{PARTIES} × 10,000 × {CLASSES} to a settlement": (*SETTLE, small),
        f"{PARTIES} × 100,000 × {CLASSES} to a settlement": (*SETTLE, large),
        "the same under average": (*SETTLE, large, "--method", "average"),
    }
    costs = medians(commands, rounds=3, status=0)
    for what, cost in costs.items():
        print(f"{what}: {times(cost)}, {cost.megabytes:.0f} MB")
    few, many, _ = costs.values()
    print(f"ten times the cases: {many.seconds / few.seconds:.1f} times the time")


def report_reading(folder: Path) -> None:
    start, paths = "import sys; paths = sys.argv[1:]; ", sorted(map(str, folder.iterdir()))
    codes = {"ours": OURS, **THEIRS}
    commands = {name: (sys.executable, "-c", start + code, *paths) for name, code in codes.items()}
    costs = medians(commands, rounds=5, status=0)
    ours = costs.pop("ours")
    print(f"reading and aligning alone: {times(ours)}; with pandas {version('pandas')}, that is")
    for what, theirs in costs.items():
        print(f"  {ours.seconds / theirs.seconds:.2f} times {what}, at {times(theirs)}")


def report_refusals(folder: Path) -> None:
    commands = {what: (*SETTLE, path) for what, path in oversized(folder)}
    for what, cost in medians(commands, rounds=3, status=2, cap=MEMORY_CAP).items():
        print(f"refused {what}: {times(cost)}; {cost.message.rpartition(': ')[2]}")


def main() -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        small, large = (write_parties(folder / str(n), n) for n in (10_000, 100_000))
        report_settlements(small, large)
        report_reading(large)
        report_refusals(folder)


if __name__ == "__main__":
    main()
