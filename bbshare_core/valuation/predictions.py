"""What the parties send to the host, validated once and read-only afterwards."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from bbshare_core.arrays import Bools, Floats, Ints, read_only
from bbshare_core.errors import InputError, check_text, listing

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
    warnings: tuple[str, ...] = ()  # what was inferred or looked odd while the files were read

    @property
    def cases(self) -> int:
        """The number of shared cases."""
        return len(self.case_ids)

    @cached_property
    def labelled(self) -> Bools:
        """Which cases have a label: (cases,)."""
        return read_only(self.labels != UNLABELLED)

    @cached_property
    def label_count(self) -> int:
        """The number of cases that have a label."""
        return int(self.labelled.sum())

    @cached_property
    def digest(self) -> str:
        """The SHA-256 digest of everything except the warnings. Caches use it as their key."""
        sha = hashlib.sha256(json.dumps([self.parties, self.classes, self.case_ids]).encode())
        sha.update(np.ascontiguousarray(self.labels, "<i8").data)
        sha.update(np.ascontiguousarray(self.probabilities, "<f8").data)
        return sha.hexdigest()

    def on_cases(self, cases: Ints) -> "Predictions":
        """Return the predictions on only the cases at these positions."""
        probabilities = read_only(self.probabilities.take(cases, axis=1))
        labels = read_only(self.labels[cases])
        ids = tuple(self.case_ids[case] for case in cases.tolist())
        return replace(self, probabilities=probabilities, labels=labels, case_ids=ids)


def make_predictions(
    probabilities: ArrayLike,
    labels: ArrayLike | None = None,
    *,
    parties: Iterable[str] | None = None,
    classes: Iterable[str] | None = None,
    case_ids: Iterable[str] | None = None,
    warnings: Iterable[str] = (),
) -> Predictions:
    """Return validated predictions made from copies of the given arrays.

    `probabilities` is (parties, cases, classes). Rows that sum to within 0.01 of 1 are
    renormalised. `labels` is (cases,), and holds a class index, or −1 for an unlabelled case.
    Parties, classes and cases are numbered unless names are given.
    """
    try:
        values = np.array(probabilities, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(
            "probabilities",
            "they do not form a rectangular array of numbers.",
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
    parties = default_party_names(count) if parties is None else parties
    party_names = checked_names(parties, count, "parties")
    class_names = checked_names(range(width) if classes is None else classes, width, "classes")
    ids = checked_names(range(cases) if case_ids is None else case_ids, cases, "case ids")
    for name, table in zip(party_names, values, strict=True):
        _normalise_rows(table, name, ids)
    indices = read_only(_checked_labels(labels, cases, width))
    return Predictions(read_only(values), indices, party_names, class_names, ids, tuple(warnings))


def default_party_names(count: int) -> list[str]:
    """Return the names "Party 1", "Party 2" and so on."""
    return [f"Party {number}" for number in range(1, count + 1)]


def check_size(parties: int, cases: int, classes: int, place: str = "predictions") -> None:
    """Raise an `InputError` about `place` if any of the sizes is too small or too large."""
    for count, least, most, what in (
        (parties, 2, MAX_PARTIES, "parties"),
        (cases, 1, MAX_CASES, "cases"),
        (classes, 2, MAX_CLASSES, "classes"),
        (parties * cases * classes, 1, MAX_PROBABILITIES, "probabilities"),
    ):
        if not least <= count <= most:
            fix = f"Give at least {least}." if count < least else f"Give at most {most:,}."
            raise InputError(place, f"the number of {what} is {count:,}.", fix)


def checked_names(names: Iterable[object], count: int, place: str) -> tuple[str, ...]:
    """Return `names` as text, after checking that there are `count`, none blank or repeated."""
    texts = tuple(map(str, names))
    if len(texts) != count:
        raise InputError(place, f"{len(texts):,} names were given.", f"Give exactly {count:,}.")
    if not all(map(str.strip, texts)):
        position = next(i for i, text in enumerate(texts, 1) if not text.strip())
        raise InputError(place, f"number {position} is blank.", "Give each a name.")
    check_text(place, ", ".join(texts))
    if len(set(texts)) != count:
        repeated = [text for text, times in Counter(texts).items() if times > 1]
        raise InputError(
            place, f"some names are repeated: {listing(repeated)}.", "Give each its own name."
        )
    return texts


def _normalise_rows(table: Floats, party: str, ids: Sequence[str]) -> None:
    """Check one party's (cases, classes) table, and scale its rows in place to sum to 1."""

    def error_in(bad: ArrayLike, cause: str, fix: str) -> InputError:
        cases = listing(ids[row] for row in np.flatnonzero(bad).tolist())
        return InputError(f"party '{party}', case {cases}", cause, fix)

    if (bad := ~(np.isfinite(table) & (table >= 0)).all(axis=1)).any():
        cause = "a probability is negative or not a finite number."
        raise error_in(bad, cause, "Give numbers between 0 and 1.")
    sums = table.sum(axis=1)
    if (bad := np.abs(sums - 1) > _ROW_SUM_SLACK + 1e-9).any():
        cause = f"the probabilities sum to {sums[bad][0]:.4g}, not 1."
        raise error_in(bad, cause, "Give one probability per class, summing to 1.")
    # Rows that already sum to 1 are left untouched, so that saving and loading keeps the digest.
    table /= np.where(np.abs(sums - 1) > 1e-12, sums, 1.0)[:, None]


def _checked_labels(labels: ArrayLike | None, cases: int, classes: int) -> Ints:
    if labels is None:
        return np.full(cases, UNLABELLED, dtype=np.int64)
    given = np.asarray(labels)
    fix = f"Give one class index (0 to {classes - 1}) per case, or -1 for an unlabelled one."
    if given.shape != (cases,):
        raise InputError("labels", f"their shape is {given.shape} for {cases:,} cases.", fix)
    if given.dtype.kind not in "iufb":
        raise InputError("labels", "they are not numbers.", fix)
    unknown = ~np.isin(given, np.arange(UNLABELLED, classes))
    if unknown.any():
        raise InputError("labels", f"no class has index {listing(np.unique(given[unknown]))}.", fix)
    return given.astype(np.int64)
