"""Divide a data set's rows between the test set, the shared cases and the parties, in that order.

`RandomState` is used because NumPy never changes its stream, so a stored simulation can always be
split again from its seed.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Ints
from bbshare_core.datasets.catalogue import CATALOGUE, DIGITS_TEST_ROWS
from bbshare_core.datasets.dataset import Dataset
from bbshare_core.errors import InputError, listing
from bbshare_core.simulation.setup import Setup
from bbshare_core.valuation.predictions import default_party_names

Ownership = tuple[tuple[int, ...], ...]

PAPER_OWNERSHIP: Ownership = ((0,), (1, 2), (0, 1, 2, 3), (3, 4, 5), (6, 7, 8, 9))
_MIN_DIRICHLET_ROWS = 10


@dataclass(frozen=True, eq=False)
class Partition:
    """Disjoint sets of rows, as positions in a data set."""

    own: tuple[Ints, ...]  # by party
    shared: Ints
    test: Ints


def default_ownership(parties: int, classes: int) -> Ownership:
    """Return each party's classes: the paper's, or consecutive ranges, or one class each."""
    if (parties, classes) == (5, 10):
        return PAPER_OWNERSHIP
    if parties > classes:
        return tuple((party % classes,) for party in range(parties))
    ends = [classes * party // parties for party in range(parties + 1)]
    return tuple(tuple(range(ends[party], ends[party + 1])) for party in range(parties))


def parse_classes(text: str, classes: Sequence[str]) -> tuple[int, ...]:
    """Return the positions of the classes in "0-3,7" or "cat,dog". Names win over positions."""
    owned: set[int] = set()
    for part in map(str.strip, text.strip().removeprefix("[").removesuffix("]").split(",")):
        span = [part] if part in classes else part.split("-")
        ends = [_position(end.strip(), classes) for end in span]
        if len(ends) > 2 or min(ends) < 0 or ends[0] > ends[-1]:
            raise InputError(
                f"classes '{text}'",
                f"'{part}' is neither a class nor a range of them.",
                f"Write them as in 0-3,7. The classes are {listing(classes, most=10)}.",
            )
        owned.update(range(ends[0], ends[-1] + 1))
    return tuple(sorted(owned))


def party_names(setup: Setup, classes: Sequence[str]) -> tuple[str, ...]:
    """Return the names that were chosen, or else defaults. A class split gives [0], [1-2], ..."""
    if setup.names:
        return setup.names
    if setup.split != "classes":
        return tuple(default_party_names(setup.parties))
    numbered = all(re.fullmatch(r"[0-9]+", name) for name in classes)
    marks = classes if numbered else [str(position) for position in range(len(classes))]
    names, seen = [], Counter[str]()
    for owned in _ownership(setup, len(classes)):
        spans = np.split(np.array(owned), np.flatnonzero(np.diff(owned) > 1) + 1)
        name = ",".join("-".join(marks[end] for end in sorted({s[0], s[-1]})) for s in spans)
        seen[name] += 1
        names.append(f"[{name}]" + (f" {seen[name]}" if seen[name] > 1 else ""))
    return tuple(names)


def default_cases(dataset: str, rows: int) -> int:
    """Return the default number of shared cases for a data set with `rows` rows."""
    return CATALOGUE[dataset].cases if dataset in CATALOGUE else max(1, min(rows // 4, 5_000))


def held_out_rows(rows: int) -> int:
    """Return how many of a table's `rows` become the test set."""
    return max(1, min(rows // 5, 10_000))


def partition(setup: Setup, dataset: Dataset, owners: Ints | None = None) -> Partition:
    """Split the rows as `setup` says. `owners` (rows,) gives their parties for a column split."""
    random = np.random.RandomState(setup.seed)
    rows = len(dataset.labels)
    pool = random.permutation(rows - dataset.test_rows).astype(np.int64)
    test = np.arange(rows - dataset.test_rows, rows)
    if not dataset.test_rows:
        size = DIGITS_TEST_ROWS if setup.dataset == "digits" else held_out_rows(rows)
        test, pool = np.split(pool, [size])
    cases = setup.cases or default_cases(setup.dataset, rows)
    if cases > len(pool) - setup.parties:
        raise InputError(
            "cases",
            f"{cases:,} shared cases leave too few of the {len(pool):,} rows for "
            f"{setup.parties} parties.",
            "Share fewer cases, or have fewer parties.",
        )
    shared, pool = np.split(pool, [cases])
    if setup.split == "iid":
        own = np.array_split(pool, setup.parties)
    elif setup.split == "column" and owners is not None:
        own = [pool[owners[pool] == party] for party in range(setup.parties)]
    else:
        by_class = [pool[dataset.labels[pool] == label] for label in range(len(dataset.classes))]
        uneven = setup.split == "dirichlet"
        own = _dirichlet(setup, by_class, random) if uneven else _by_ownership(setup, by_class)
    names = party_names(setup, dataset.classes)
    if empty := [name for name, held in zip(names, own, strict=True) if not len(held)]:
        raise InputError(
            f"party {listing(empty)}",
            "it is left with no rows of its own.",
            "Share fewer cases, have fewer parties, or give it more classes.",
        )
    return Partition(tuple(own), shared, test)


def _ownership(setup: Setup, classes: int) -> Ownership:
    ownership = setup.ownership or default_ownership(setup.parties, classes)
    if unknown := {label for owned in ownership for label in owned} - set(range(classes)):
        raise InputError(
            "class ownership",
            f"there is no class number {listing(sorted(unknown))}.",
            f"Give numbers from 0 to {classes - 1}.",
        )
    return tuple(tuple(sorted(set(owned))) for owned in ownership)


def _by_ownership(setup: Setup, by_class: list[Ints]) -> list[Ints]:
    """Give each party the rows of its classes. The owners of a class divide it equally."""
    ownership = _ownership(setup, len(by_class))
    pieces: list[list[Ints]] = [[] for _ in ownership]
    for label, rows in enumerate(by_class):
        owners = [party for party, owned in enumerate(ownership) if label in owned]
        for place, party in enumerate(owners):
            pieces[party].append(rows[place :: len(owners)])
    return [np.concatenate(held) for held in pieces]


def _dirichlet(setup: Setup, by_class: list[Ints], random: np.random.RandomState) -> list[Ints]:
    """Divide each class in proportions drawn from Dir(τ), then top up parties with few rows."""
    pieces = []
    for rows in by_class:
        # Draw the gamma variates' logarithms, because a small τ makes the variates underflow.
        logs = np.log(random.gamma(setup.concentration + 1, size=setup.parties))
        logs -= random.exponential(size=setup.parties) / setup.concentration
        ends = np.exp(logs - logs.max()).cumsum()
        pieces.append(np.split(rows, np.rint(ends[:-1] / ends[-1] * len(rows)).astype(int)))
    own = [random.permutation(np.concatenate(held)) for held in zip(*pieces, strict=True)]
    least = min(_MIN_DIRICHLET_ROWS, sum(map(len, own)) // setup.parties)
    for party in range(setup.parties):
        while len(own[party]) < least:
            donor = max(range(setup.parties), key=lambda other: len(own[other]))
            own[party], own[donor] = np.append(own[party], own[donor][-1]), own[donor][:-1]
    return own


def _position(text: str, classes: Sequence[str]) -> int:
    if text in classes:
        return classes.index(text)
    by_number = text.isdecimal() and not all(name.isdecimal() for name in classes)
    return int(text) if by_number and int(text) < len(classes) else -1
