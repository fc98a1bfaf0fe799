"""Finding one model that was entered under several names, and merging those parties into one.

Good models agree on most cases, so agreement alone proves nothing. The audit counts a pair as near
copies when they differ far less than their own doubt about the cases would make two separate models
differ. The file reader warns only of close copies, whose probabilities are nearly equal.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Bools, Floats, blocks
from bbshare_core.errors import InputError, listing
from bbshare_core.valuation.predictions import Predictions, make_predictions
from bbshare_core.valuation.scores import party_scores
from bbshare_core.valuation.votes import votes

_SAME = 1e-6  # probabilities that differ by less are equal
_LEAST_AGREEMENT = 0.9  # pairs whose votes agree less often are not compared
_CLOSE = 0.002  # the squared distance between two parties, over the sum of their variances
_FEWEST_CASES_FOR_CLOSE = 100


@dataclass(frozen=True)
class CopyGroup:
    """Parties that appear to be one model."""

    parties: tuple[int, ...]  # their indices
    exact: bool  # whether their probabilities are equal
    agreement: float  # the fraction of cases with the same vote, for the pair that agrees least


def copy_groups(predictions: Predictions) -> list[CopyGroup]:
    """Return the groups of copies, including those that were sharpened, flattened or rounded."""
    tables = predictions.probabilities
    agreement = _vote_agreement(tables, range(len(tables)))
    scores = party_scores(predictions)
    mistakes = (1 - scores.accuracy) * predictions.label_count if scores else np.zeros(len(tables))

    def are_copies(first: int, second: int) -> bool:
        both_err = min(mistakes[first], mistakes[second]) >= 5
        return _is_copy(tables[first], tables[second], agreement[first, second], both_err)

    return _join_pairs(tables, agreement >= _LEAST_AGREEMENT, are_copies)


def close_copy_groups(tables: Floats, sample: Floats) -> list[CopyGroup]:
    """Return the groups of parties whose probabilities are equal or nearly equal.

    `tables` is (parties, cases, classes), and `sample` is the same for some of the cases. Nearness
    is judged on the sample, if it has at least 100 cases. Unlike `copy_groups`, this is fast, and
    never takes equal votes as evidence, which separate models also cast when one class is rare.
    """
    flat = sample.reshape(len(sample), -1)
    products = flat @ flat.T
    distance = np.diag(products)[:, None] + np.diag(products) - 2 * products
    variance = ((sample - sample.mean(axis=1, keepdims=True)) ** 2).sum(axis=(1, 2))
    close = distance < _CLOSE * (variance[:, None] + variance)
    close &= sample.shape[1] >= _FEWEST_CASES_FOR_CLOSE

    def are_copies(first: int, second: int) -> bool:
        return close[first, second] or _are_equal(tables[first], tables[second])

    return _join_pairs(tables, close | (distance < _SAME), are_copies)


def describe_copies(group: CopyGroup, parties: Sequence[str]) -> str:
    """Return the sentence that reports a group of copies. `parties` names every party."""
    names = listing(parties[party] for party in group.parties)
    finding = f"are near copies: they vote alike on {group.agreement:.1%} of the cases"
    if group.exact:
        finding = "are copies: their predictions are the same"
    return f"{names} {finding}, so one model is paid more than once."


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
    tables[kept.index(names[0])] = predictions.probabilities[list(map(position, names))].mean(0)
    return make_predictions(
        tables,
        predictions.labels,
        parties=[joint if name == names[0] else name for name in kept],
        classes=predictions.classes,
        case_ids=predictions.case_ids,
        warnings=[text for text in predictions.warnings if not _reports_copies(text, names)],
    ), joint


def _reports_copies(warning: str, names: Sequence[str]) -> bool:
    """Return whether a warning says that some of `names`, and no other parties, are copies.

    Stored deals may still have the wordings "have identical predictions" and "nearly copies".
    """
    name = "(" + "|".join(re.escape(f"'{name}'") for name in names) + ")"
    subject = rf"{name}((, | and ){name})*( and \d+ more)?"
    finding = rf"are (near )?copies: .*|have identical predictions\. .*|nearly copies {name}\."
    return bool(re.fullmatch(f"{subject} ({finding})", warning))


def _join_pairs(
    tables: Floats, candidates: Bools, are_copies: Callable[[int, int], bool]
) -> list[CopyGroup]:
    """Return the groups that confirmed pairs connect. `candidates` is (parties, parties)."""
    group = np.arange(len(tables))
    for first, second in np.argwhere(np.triu(candidates, k=1)).tolist():
        if group[first] != group[second] and are_copies(first, second):
            group[group == group[second]] = group[first]
    found = []
    for parties in sorted(np.flatnonzero(group == key).tolist() for key in np.unique(group)):
        if len(parties) > 1:
            exact = all(_are_equal(tables[party], tables[parties[0]]) for party in parties[1:])
            agreement = float(_vote_agreement(tables, parties).min())
            found.append(CopyGroup(tuple(parties), exact, agreement))
    return found


def _are_equal(first: Floats, second: Floats) -> bool:
    return bool(np.abs(first - second).max() < _SAME)


def _vote_agreement(tables: Floats, parties: Sequence[int]) -> Floats:
    """Return for each pair of `parties` how alike their votes are, from 0 to 1, ties included."""
    _, cases, classes = tables.shape
    overlap = np.zeros((len(parties), len(parties)))
    for block in blocks(cases, 2_000_000 // (len(parties) * classes)):
        cast = np.sqrt(votes(tables[parties, block])).reshape(len(parties), -1)
        overlap += cast @ cast.T / cases
    return overlap


def _is_copy(first: Floats, second: Floats, agreement: float, both_err: bool) -> bool:
    """Judge one pair. If `both_err`, being right cannot explain why they agree."""
    distance = np.abs(first - second).sum(axis=1).mean() / 2
    if distance < _SAME:
        return True
    variety = np.mean([np.abs(t - t.mean(axis=0)).sum(axis=1).mean() / 2 for t in (first, second)])
    confidence = np.array([first.max(axis=1), second.max(axis=1)])
    doubt = 1 - confidence.mean(axis=1)
    if distance < min(0.2 * doubt.mean(), 0.1 * variety):
        return True
    # A copy that was sharpened, flattened or rounded keeps its votes, even on doubtful cases.
    same_votes = len(first) * doubt.max() >= 10 and 1 - agreement <= 0.1 * doubt.max()
    if not same_votes or not (votes(first).std(axis=0) > 0).any():
        return False
    return bool(both_err or doubt.min() < _SAME or _sure_of_same_cases(confidence))


def _sure_of_same_cases(confidence: Floats) -> bool:
    """Return whether two parties' confidences (2, cases) have a high rank correlation."""
    ranks = np.array([np.searchsorted(np.sort(row), row) for row in confidence])
    return bool(ranks.std(axis=1).all() and np.corrcoef(ranks)[0, 1] > 0.9)
