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
from bbshare_core.errors import InputError, check_text, counted, listing
from bbshare_core.valuation.validation import UNLABELLED as UNLABELLED
from bbshare_core.valuation.validation import (
    any_chances,
    checked_answers,
    checked_chances,
    checked_labels,
    normalise_rows,
)

MAX_PARTIES = 100
MAX_CLASSES = 1_000
MAX_CASES = 1_000_000
MAX_PROBABILITIES = 100_000_000


@dataclass(frozen=True, eq=False)
class Predictions:
    """Every party's class probabilities on the shared cases. Build it with `make_predictions`."""

    # (parties, cases, classes); each row sums to 1. Where a party gave no answer, the mean of the
    # others' answers stands in, so a mean over the parties is the mean of those that answered.
    probabilities: Floats
    labels: Ints  # (cases,); a class index, or UNLABELLED
    parties: tuple[str, ...]
    classes: tuple[str, ...]
    case_ids: tuple[str, ...]
    warnings: tuple[str, ...] = ()  # what was inferred or looked odd while the files were read
    gaps: Bools | None = None  # (parties, cases): where a party gave no answer; None if nowhere
    # (cases,): the chance that a labelled case had of being picked for labelling. It is NaN for a
    # random pick and for an unlabelled case, and None if there are only those.
    chances: Floats | None = None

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

    @property
    def is_partial(self) -> bool:
        """Whether some party left some case unanswered."""
        return self.gaps is not None

    @cached_property
    def answered(self) -> Bools:
        """Which cases each party answered: (parties, cases)."""
        if self.gaps is None:
            return np.broadcast_to(np.True_, self.probabilities.shape[:2])
        return read_only(~self.gaps)

    @cached_property
    def coverage(self) -> Floats:
        """The fraction of the cases that each party answered: (parties,)."""
        return read_only(self.answered.mean(axis=1))

    @cached_property
    def lone_answers(self) -> Ints:
        """How many cases each party was the only one to answer: (parties,)."""
        return read_only(self.answered[:, self.answered.sum(axis=0) == 1].sum(axis=1))

    @property
    def chosen_count(self) -> int:
        """The number of labels whose cases were chosen for labelling, rather than random."""
        return 0 if self.chances is None else int(np.isfinite(self.chances).sum())

    def sent(self, blank: float = np.nan) -> Floats:
        """Return the probabilities as they were sent, with `blank` where there is no answer."""
        if self.gaps is None:
            return self.probabilities
        return np.where(self.gaps[..., None], blank, self.probabilities)

    @cached_property
    def digest(self) -> str:
        """The SHA-256 digest of everything except the warnings. Caches use it as their key."""
        sha = hashlib.sha256(json.dumps([self.parties, self.classes, self.case_ids]).encode())
        sha.update(np.ascontiguousarray(self.labels, "<i8").data)
        sha.update(np.ascontiguousarray(self.sent(0.0), "<f8").data)
        if self.chances is not None:
            sha.update(np.nan_to_num(self.chances).astype("<f8").data)
        return sha.hexdigest()

    def on_cases(self, cases: Ints) -> "Predictions":
        """Return the predictions on only the cases at these positions."""
        return replace(
            self,
            probabilities=read_only(self.probabilities.take(cases, axis=1)),
            labels=read_only(self.labels[cases]),
            case_ids=tuple(self.case_ids[case] for case in cases.tolist()),
            gaps=None if self.gaps is None else _gaps(self.answered[:, cases]),
            chances=None if self.chances is None else any_chances(self.chances[cases]),
        )

    def of_parties(self, parties: Ints) -> "Predictions":
        """Return the predictions of only the parties at these positions, on all the cases."""
        names = tuple(self.parties[party] for party in parties.tolist())
        return self.with_tables(names, self.probabilities[parties], self.answered[parties])

    def with_tables(
        self, parties: tuple[str, ...], tables: Floats, answered: Bools
    ) -> "Predictions":
        """Return the same cases with other parties' `tables`, which are taken over unchecked."""
        if (gaps := _gaps(answered)) is not None:
            _fill_gaps(tables, gaps)
        return replace(self, parties=parties, probabilities=read_only(tables), gaps=gaps)

    def with_labels(self, labels: ArrayLike | None, chances: ArrayLike | None) -> "Predictions":
        """Return the same predictions with other labels, given as to `make_predictions`."""
        indices = read_only(checked_labels(labels, self.cases, len(self.classes)))
        return replace(self, labels=indices, chances=checked_chances(chances, indices))

    def answered_cases(self) -> "Predictions":
        """Return the predictions without the cases that nobody answered."""
        kept = self.answered.any(axis=0)
        return self if kept.all() else self.on_cases(np.flatnonzero(kept))


def make_predictions(
    probabilities: ArrayLike,
    labels: ArrayLike | None = None,
    *,
    parties: Iterable[str] | None = None,
    classes: Iterable[str] | None = None,
    case_ids: Iterable[str] | None = None,
    warnings: Iterable[str] = (),
    answered: ArrayLike | None = None,
    chances: ArrayLike | None = None,
) -> Predictions:
    """Return validated predictions made from copies of the given arrays.

    `probabilities` is (parties, cases, classes). Rows that sum to within 0.01 of 1 are
    renormalised. `labels` is (cases,), and holds a class index, or −1 for an unlabelled case.
    Parties, classes and cases are numbered unless names are given.

    `answered` is (parties, cases), and false where a party gave no answer; the probabilities there
    are ignored. Cases that nobody answered are left out, with a warning. `chances` is (cases,), and
    holds each labelled case's chance of having been picked for labelling, or NaN for a random pick.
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
    return adopt_predictions(
        values,
        labels,
        parties=parties,
        classes=classes,
        case_ids=case_ids,
        warnings=warnings,
        answered=answered,
        chances=chances,
    )


def adopt_predictions(
    probabilities: Floats,
    labels: ArrayLike | None,
    *,
    parties: Iterable[str] | None,
    classes: Iterable[str] | None,
    case_ids: Iterable[str] | None,
    warnings: Iterable[str] = (),
    answered: ArrayLike | None,
    chances: ArrayLike | None,
) -> Predictions:
    """Do what `make_predictions` does, but in the given `probabilities` instead of in a copy."""
    values = np.ascontiguousarray(probabilities)
    check_size(*values.shape)
    count, cases, width = values.shape
    parties = default_party_names(count) if parties is None else parties
    party_names = checked_names(parties, count, "parties")
    class_names = checked_names(range(width) if classes is None else classes, width, "classes")
    ids = checked_names(range(cases) if case_ids is None else case_ids, cases, "case ids")
    given = checked_answers(answered, party_names, cases)
    values[~given] = 1 / width
    for name, table in zip(party_names, values, strict=True):
        normalise_rows(table, name, ids)
    notes = tuple(warnings)
    if nobody := np.flatnonzero(~given.any(axis=0)).tolist():
        notes += (unanswered_note([ids[case] for case in nobody]),)
    bare = Predictions(values, np.full(cases, UNLABELLED), party_names, class_names, ids, notes)
    whole = bare.with_tables(party_names, values, given).with_labels(labels, chances)
    return whole.answered_cases()


def coverage_text(coverage: float) -> str:
    """Return the part of the cases that a party answered, never rounded to none or all."""
    return f"{coverage if coverage == 1 else min(max(coverage, 0.001), 0.999):.1%}"


def unanswered_note(ids: Sequence[str]) -> str:
    """Return the warning that the cases with these ids were left out, since nobody answered."""
    return f"Left out {counted(len(ids), 'case')} that no party answered: {listing(ids)}."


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


def _gaps(answered: Bools) -> Bools | None:
    return None if answered.all() else read_only(~answered)


def _fill_gaps(tables: Floats, gaps: Bools) -> None:
    """Put in each gap the mean answer to its case or, if there is none, the mean of all answers."""
    tables[gaps] = 0
    sums, counts = tables.sum(axis=0), (~gaps).sum(axis=0)[:, None]
    overall = sums.sum(axis=0) / counts.sum() if counts.any() else 1 / tables.shape[2]
    means = np.where(counts > 0, sums / np.maximum(counts, 1), overall)
    np.copyto(tables, means, where=gaps[..., None])
