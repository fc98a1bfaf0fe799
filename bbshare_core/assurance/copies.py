"""Finding one model that was entered under several names, and merging those parties into one.

The file reader warns only of close copies, whose probabilities are nearly equal. The audit looks
at how they rank the cases instead (see `likeness`), which also finds a copy on another scale.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Bools, Floats, Ints
from bbshare_core.assurance.likeness import alike_pairs
from bbshare_core.errors import InputError, listing
from bbshare_core.valuation.predictions import UNLABELLED, Predictions, make_predictions
from bbshare_core.valuation.signal import case_sample

_SAME = 1e-6  # probabilities that differ by less are equal
_CLOSE = 0.002  # the squared distance between two parties, over the sum of their variances
_FEWEST_CASES_FOR_CLOSE = 100
_COMPARED_CASES = 5_000
_PARTNERS, _WITNESSES = 2, 2  # with partial answers; see `_pairs_on_shared_cases`
_FEWEST_LABELS = 20
_BY_LUCK = 0.001


@dataclass(frozen=True)
class CopyGroup:
    """Parties that appear to be one model."""

    parties: tuple[int, ...]  # their indices
    exact: bool  # whether their probabilities are equal


def copy_groups(predictions: Predictions) -> list[CopyGroup]:
    """Return the groups of copies, including those that were rescaled, rounded or jittered."""
    tables = predictions.probabilities
    if predictions.is_partial:
        return _groups(predictions.sent(0.0), _pairs_on_shared_cases(predictions))
    cases = case_sample(np.arange(predictions.cases), len(predictions.classes), _COMPARED_CASES)
    sample = tables[:, cases]
    return _groups(tables, _equal_pairs(tables, _squared_distances(sample)) | alike_pairs(sample))


def _pairs_on_shared_cases(predictions: Predictions) -> Bools:
    """Compare each party with those most like it, on the cases that both answered.

    A few others that answered those cases too show how alike separate models are.
    """
    tables, answered = predictions.probabilities, predictions.answered
    pairs = np.zeros((len(tables), len(tables)), dtype=np.bool_)
    for party, other in _likeliest_pairs(predictions):
        shared = np.flatnonzero(answered[party] & answered[other])
        cases = case_sample(shared, len(predictions.classes), _COMPARED_CASES)
        covering = np.flatnonzero(answered[:, cases].all(axis=1))
        witnesses = [each for each in covering.tolist() if each not in (party, other)]
        sample = tables[np.ix_(np.array([party, other, *witnesses[:_WITNESSES]]), cases)]
        pairs[party, other] = _are_equal(sample[0], sample[1]) or alike_pairs(sample)[0, 1]
    return pairs


def _likeliest_pairs(predictions: Predictions) -> set[tuple[int, int]]:
    """Pair each party with those that correlate most with it, where they share enough cases."""
    cases = case_sample(np.arange(predictions.cases), len(predictions.classes))
    answered = predictions.answered[:, cases].astype(np.float64)
    tables = predictions.probabilities[:, cases] * answered[..., None]
    means = tables.sum(axis=1) / np.maximum(answered.sum(axis=1), 1)[:, None]
    centred = tables - means[:, None] * answered[..., None]
    flat, squares = centred.reshape(len(tables), -1), (centred**2).sum(axis=2) @ answered.T
    correlations = flat @ flat.T / np.sqrt(squares * squares.T + 1e-12)
    enough = (answered @ answered.T >= _FEWEST_CASES_FOR_CLOSE) & ~np.eye(len(tables), dtype=bool)
    closest = np.argsort(-np.where(enough, correlations, -2), axis=1)[:, :_PARTNERS]
    found = ((party, other) for party, others in enumerate(closest.tolist()) for other in others)
    return {(min(pair), max(pair)) for pair in found if enough[pair]}


def close_copy_groups(tables: Floats, sample: Floats) -> list[CopyGroup]:
    """Return the groups of parties whose probabilities are equal or nearly equal.

    `tables` is (parties, cases, classes), and `sample` is the same for some of the cases. Nearness
    is judged on the sample, if it has at least 100 cases.
    """
    distances = _squared_distances(sample)
    variance = ((sample - sample.mean(axis=1, keepdims=True)) ** 2).sum(axis=(1, 2))
    close = distances < _CLOSE * (variance[:, None] + variance)
    close &= sample.shape[1] >= _FEWEST_CASES_FOR_CLOSE
    return _groups(tables, close | _equal_pairs(tables, distances))


def describe_copies(group: CopyGroup, parties: Sequence[str]) -> str:
    """Return the sentence that reports a group of copies. `parties` names every party."""
    names = listing(parties[party] for party in group.parties)
    finding = "near copies: they rank the cases more alike than separate models usually do"
    if group.exact:
        finding = "copies: their predictions are the same"
    return f"{names} are {finding}. Ask whether they come from one model."


def merged(predictions: Predictions, names: Sequence[str]) -> tuple[Predictions, str]:
    """Return the predictions with the parties in `names` merged into one, and that party's name.

    It takes the place of the first of them, and sends the mean of their predictions. Warnings that
    call them copies of each other are dropped.
    """
    kept = [name for name in predictions.parties if name == names[0] or name not in names]
    if len(kept) < 2:
        fix = "Add a party with a model of its own first."
        raise InputError(f"merging {listing(names)}", "only one party would be left.", fix)
    joint = " + ".join(names) if len(names) <= 3 else f"{names[0]} + {len(names) - 1} copies"
    while joint in kept:
        joint += " (merged)"
    position = predictions.parties.index
    tables = predictions.probabilities[list(map(position, kept))]
    answered = predictions.answered[list(map(position, kept))]
    members = predictions.of_parties(np.array(list(map(position, names))))
    tables[kept.index(names[0])] = members.probabilities.mean(axis=0)
    answered[kept.index(names[0])] = members.answered.any(axis=0)
    return make_predictions(
        tables,
        predictions.labels,
        parties=[joint if name == names[0] else name for name in kept],
        classes=predictions.classes,
        case_ids=predictions.case_ids,
        warnings=[
            *(text for text in predictions.warnings if not _reports_copies(text, names)),
            merge_note(names),
        ],
        answered=answered,
        chances=predictions.chances,
    ), joint


def merge_note(names: Sequence[str]) -> str:
    """Return the sentence that tells everyone which parties were merged, and what follows."""
    return (
        f"{listing(names)} were merged into one party, with the mean of their predictions. They "
        "divide its rows and money among themselves."
    )


def label_copies(probabilities: Floats, labels: Ints, parties: Sequence[str]) -> dict[int, str]:
    """Return a sentence on each party, by position, whose predictions are the labels themselves.

    Only a run of right answers that the best of the other parties would hardly have counts. A
    party with few labelled answers can be right by luck, so it is the best only if all have few.
    An unanswered case is a row of NaN.
    """
    known = np.flatnonzero(labels != UNLABELLED)
    runs, others = {}, []
    for party, table in enumerate(probabilities):
        cases = known[np.isfinite(table[known, 0])]
        truth = labels[cases]
        if (table[cases, truth] < 1).any():
            accuracy = float((table[cases].argmax(axis=1) == truth).mean())
            others.append((len(cases) >= _FEWEST_LABELS, accuracy))
        elif len(cases) >= _FEWEST_LABELS and np.ptp(truth):
            runs[party] = len(cases)
    _, best = max(others, default=(False, 1.0))
    return {
        party: f"'{parties[party]}' is certain and right on all {run:,} labelled cases. Ask "
        "whether its file holds the labels, and not a model's predictions."
        for party, run in runs.items()
        if best**run <= _BY_LUCK
    }


def _reports_copies(warning: str, names: Sequence[str]) -> bool:
    """Return whether a warning says that some of `names`, and no other parties, are copies.

    Stored deals may still have the wordings "have identical predictions" and "nearly copies".
    """
    name = "(" + "|".join(re.escape(f"'{name}'") for name in names) + ")"
    subject = rf"{name}((, | and ){name})*( and \d+ more)?"
    finding = rf"are (near )?copies: .*|have identical predictions\. .*|nearly copies {name}\."
    return bool(re.fullmatch(f"{subject} ({finding})", warning))


def _squared_distances(sample: Floats) -> Floats:
    flat = sample.reshape(len(sample), -1)
    products = flat @ flat.T
    distances: Floats = np.diag(products)[:, None] + np.diag(products) - 2 * products
    return distances


def _equal_pairs(tables: Floats, distances: Floats) -> Bools:
    """Link each party to the first whose probabilities equal its own, if `distances` allow any."""
    equal = np.zeros(distances.shape, dtype=bool)
    for party, table in enumerate(tables):
        for other in np.flatnonzero(distances[party, :party] < _SAME).tolist():
            if _are_equal(tables[other], table):
                equal[other, party] = True
                break
    return equal


def _groups(tables: Floats, pairs: Bools) -> list[CopyGroup]:
    """Return the groups that `pairs` (parties, parties) connect."""
    group = np.arange(len(tables))
    for first, second in np.argwhere(np.triu(pairs, k=1)).tolist():
        group[group == group[second]] = group[first]
    found = []
    for parties in sorted(np.flatnonzero(group == key).tolist() for key in np.unique(group)):
        if len(parties) > 1:
            exact = all(_are_equal(tables[party], tables[parties[0]]) for party in parties[1:])
            found.append(CopyGroup(tuple(parties), exact))
    return found


def _are_equal(first: Floats, second: Floats) -> bool:
    return bool(np.abs(first - second).max() < _SAME)
