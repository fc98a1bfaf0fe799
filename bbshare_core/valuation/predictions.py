"""What the parties send to the host, validated once and read-only afterwards."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from bbshare_core.arrays import Bools, Floats, Ints, read_only
from bbshare_core.errors import InputError, listing

MAX_PARTIES = 100
MAX_CLASSES = 1_000
MAX_CASES = 1_000_000
MAX_PROBABILITIES = 100_000_000
UNLABELLED = -1
_ROW_SUM_SLACK = 0.01


@dataclass(frozen=True, eq=False)
class Predictions:
    """Every party's class probabilities on the shared cases. Build it with `make_predictions`."""

    probabilities: Floats  # (parties, cases, classes); each row sums to 1
    labels: Ints  # (cases,); a class index, or UNLABELLED
    parties: tuple[str, ...]
    classes: tuple[str, ...]
    case_ids: tuple[str, ...]
    warnings: tuple[str, ...] = ()  # what was inferred or looked odd on the way here

    @property
    def cases(self) -> int:
        return len(self.case_ids)

    @cached_property
    def labelled(self) -> Bools:
        """Which cases have a label: (cases,)."""
        return read_only(self.labels != UNLABELLED)

    @cached_property
    def label_count(self) -> int:
        return int(self.labelled.sum())

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the whole content but the warnings: the key of every cache."""
        sha = hashlib.sha256(json.dumps([self.parties, self.classes, self.case_ids]).encode())
        sha.update(np.ascontiguousarray(self.labels, "<i8").data)
        sha.update(np.ascontiguousarray(self.probabilities, "<f8").data)
        return sha.hexdigest()


def make_predictions(
    probabilities: ArrayLike,
    labels: ArrayLike | None = None,
    *,
    parties: Iterable[str] | None = None,
    classes: Iterable[str] | None = None,
    case_ids: Iterable[str] | None = None,
    warnings: Iterable[str] = (),
) -> Predictions:
    """Check and copy `probabilities` (parties, cases, classes) and `labels` (cases,).

    A label is a class index, or −1 for an unlabelled case. Rows within 0.01 of summing to 1 are
    renormalised.
    """
    try:
        values = np.array(probabilities, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(
            "probabilities",
            "they are not one block of numbers.",
            "Give every party the same number of cases and classes.",
        ) from error
    if values.ndim != 3:
        raise InputError(
            "probabilities",
            f"the array has shape {values.shape}.",
            "Give three dimensions: (parties, cases, classes).",
        )
    check_size(*values.shape)
    count, cases, width = values.shape
    if parties is None:
        parties = default_party_names(count)
    party_names = checked_names(parties, count, "parties")
    class_names = checked_names(range(width) if classes is None else classes, width, "classes")
    ids = checked_names(range(cases) if case_ids is None else case_ids, cases, "case ids")
    for name, table in zip(party_names, values, strict=True):
        _normalise_rows(table, name, ids)
    return Predictions(
        read_only(values),
        read_only(_checked_labels(labels, cases, width)),
        party_names,
        class_names,
        ids,
        tuple(warnings),
    )


def default_party_names(count: int) -> list[str]:
    return [f"Party {number}" for number in range(1, count + 1)]


def check_size(parties: int, cases: int, classes: int, place: str = "predictions") -> None:
    """Refuse a deal that is too small to mean anything or past the product's limits."""
    for count, least, most, what in (
        (parties, 2, MAX_PARTIES, "parties"),
        (cases, 1, MAX_CASES, "cases"),
        (classes, 2, MAX_CLASSES, "classes"),
        (parties * cases * classes, 1, MAX_PROBABILITIES, "probabilities"),
    ):
        if not least <= count <= most:
            raise InputError(
                place,
                f"the number of {what} is {count:,}.",
                f"Give at least {least}." if count < least else f"Give at most {most:,}.",
            )


def checked_names(names: Iterable[object], count: int, place: str) -> tuple[str, ...]:
    """`count` names as text, none blank and none repeated."""
    texts = tuple(map(str, names))
    if len(texts) != count:
        raise InputError(place, f"there are {len(texts):,} for {count:,}.", "Give one each.")
    if not all(map(str.strip, texts)):
        position = next(i for i, text in enumerate(texts, 1) if not text.strip())
        raise InputError(place, f"number {position} is blank.", "Give each a name.")
    if len(set(texts)) != count:
        repeated = [text for text, times in Counter(texts).items() if times > 1]
        raise InputError(place, f"repeated: {listing(repeated)}.", "Give each its own name.")
    return texts


def _normalise_rows(table: Floats, party: str, ids: Sequence[str]) -> None:
    """Scale the rows of one party's (cases, classes) table to sum to 1, in place."""
    bad = ~(np.isfinite(table) & (table >= 0)).all(axis=1)
    if bad.any():
        raise InputError(
            f"party '{party}', case {listing(ids[row] for row in np.flatnonzero(bad).tolist())}",
            "a probability is negative or not a finite number.",
            "Give numbers between 0 and 1.",
        )
    sums = table.sum(axis=1)
    bad = np.abs(sums - 1) > _ROW_SUM_SLACK + 1e-9
    if bad.any():
        raise InputError(
            f"party '{party}', case {listing(ids[row] for row in np.flatnonzero(bad).tolist())}",
            f"the probabilities sum to {sums[bad][0]:.4g}, not 1.",
            "Give one probability a class, summing to 1.",
        )
    # Rows that are already right keep their bits, so that storing and reloading keeps the digest.
    table /= np.where(np.abs(sums - 1) > 1e-12, sums, 1.0)[:, None]


def _checked_labels(labels: ArrayLike | None, cases: int, classes: int) -> Ints:
    if labels is None:
        return np.full(cases, UNLABELLED, dtype=np.int64)
    given = np.asarray(labels)
    fix = f"Give one class index (0 to {classes - 1}) a case, or -1 for an unlabelled one."
    if given.shape != (cases,):
        raise InputError("labels", f"their shape is {given.shape} for {cases:,} cases.", fix)
    if given.dtype.kind not in "iufb":
        raise InputError("labels", "they are not numbers.", fix)
    unknown = ~np.isin(given, np.arange(UNLABELLED, classes))
    if unknown.any():
        raise InputError("labels", f"no class has index {listing(np.unique(given[unknown]))}.", fix)
    return given.astype(np.int64)
