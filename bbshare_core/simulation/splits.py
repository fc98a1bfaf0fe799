"""Dealing a data set's rows to the test set, the shared cases and the parties, in that order.

`RandomState` is used because its stream is frozen: a stored simulation is dealt out again from
its seed, by any later NumPy.
"""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from bbshare_core.arrays import Ints
from bbshare_core.datasets.catalogue import CATALOGUE, DIGITS_TEST_ROWS
from bbshare_core.datasets.dataset import Dataset, Partition
from bbshare_core.errors import InputError, listing
from bbshare_core.simulation.setup import Setup
from bbshare_core.valuation.predictions import default_party_names

Ownership = tuple[tuple[int, ...], ...]

PAPER_OWNERSHIP: Ownership = ((0,), (1, 2), (0, 1, 2, 3), (3, 4, 5), (6, 7, 8, 9))
_LEAST_DIRICHLET_ROWS = 10


def default_ownership(parties: int, classes: int) -> Ownership:
    """The paper's where it fits; else consecutive ranges, or one class each in turn."""
    if (parties, classes) == (5, 10):
        return PAPER_OWNERSHIP
    if parties > classes:
        return tuple((party % classes,) for party in range(parties))
    ends = [classes * party // parties for party in range(parties + 1)]
    return tuple(tuple(range(ends[party], ends[party + 1])) for party in range(parties))


def parse_classes(text: str, classes: Sequence[str]) -> tuple[int, ...]:
    """Positions of the classes in "0-3,7" or "cat,dog". A class's name wins over a position."""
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
    """The names given; else, under the class split, the paper's: [0], [1-2], ..."""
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
    return CATALOGUE[dataset].cases if dataset in CATALOGUE else max(1, min(rows // 4, 5_000))


def held_out(rows: int) -> int:
    """How many rows of a user's table become the test set."""
    return max(1, min(rows // 5, 10_000))


def partition(setup: Setup, dataset: Dataset, owners: Ints | None = None) -> Partition:
    """`owners` is each row's party, for the split by a party column."""
    random = np.random.RandomState(setup.seed)
    rows = len(dataset.labels)
    pool = random.permutation(rows - dataset.test_rows).astype(np.int64)
    test = np.arange(rows - dataset.test_rows, rows)
    if not dataset.test_rows:
        size = DIGITS_TEST_ROWS if setup.dataset == "digits" else held_out(rows)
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
        dealt = _dirichlet if setup.split == "dirichlet" else _by_ownership
        own = dealt(setup, by_class, random)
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


def _by_ownership(setup: Setup, by_class: list[Ints], _: np.random.RandomState) -> list[Ints]:
    """A class that several parties own is divided equally among them."""
    ownership = _ownership(setup, len(by_class))
    pieces: list[list[Ints]] = [[] for _ in ownership]
    for label, rows in enumerate(by_class):
        owners = [party for party, owned in enumerate(ownership) if label in owned]
        for place, party in enumerate(owners):
            pieces[party].append(rows[place :: len(owners)])
    return [np.concatenate(held) for held in pieces]


def _dirichlet(setup: Setup, by_class: list[Ints], random: np.random.RandomState) -> list[Ints]:
    """Each class is divided in proportions drawn from Dir(τ). The largest tops up the smallest."""
    pieces = []
    for rows in by_class:
        # A gamma variate in logarithms: drawn directly, it underflows to 0 for a small τ.
        logs = np.log(random.gamma(setup.concentration + 1, size=setup.parties))
        logs -= random.exponential(size=setup.parties) / setup.concentration
        ends = np.exp(logs - logs.max()).cumsum()
        pieces.append(np.split(rows, np.rint(ends[:-1] / ends[-1] * len(rows)).astype(int)))
    own = [random.permutation(np.concatenate(held)) for held in zip(*pieces, strict=True)]
    least = min(_LEAST_DIRICHLET_ROWS, sum(map(len, own)) // setup.parties)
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
