"""Finding one model entered under several names, and merging those parties into one.

Good models agree on most cases, so agreement alone proves nothing. A pair is a near copy when it
differs far less than its own doubt about the cases would make two separate models differ.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.errors import InputError, listing
from bbshare_core.valuation.predictions import Predictions, make_predictions
from bbshare_core.valuation.scores import party_scores
from bbshare_core.valuation.votes import votes

_SAME = 1e-6
_WORTH_COMPARING = 0.9  # agreement of votes


@dataclass(frozen=True)
class CopyGroup:
    parties: tuple[int, ...]
    exact: bool
    agreement: float  # the least, over pairs, of the part of the cases on which they vote alike


def copy_groups(predictions: Predictions) -> list[CopyGroup]:
    tables = predictions.probabilities
    agreement = _agreement(tables)
    scores = party_scores(predictions)
    mistakes = (1 - scores.accuracy) * predictions.label_count if scores else np.zeros(len(tables))
    group = np.arange(len(tables))
    for first, second in np.argwhere(np.triu(agreement >= _WORTH_COMPARING, k=1)):
        erring = min(mistakes[first], mistakes[second]) >= 5
        if group[first] != group[second] and _is_copy(
            tables[first], tables[second], agreement[first, second], erring
        ):
            group[group == group[second]] = group[first]
    members = sorted(np.flatnonzero(group == key).tolist() for key in np.unique(group))
    return [
        CopyGroup(
            tuple(parties),
            all(np.abs(tables[party] - tables[parties[0]]).max() < _SAME for party in parties[1:]),
            float(agreement[np.ix_(parties, parties)].min()),
        )
        for parties in members
        if len(parties) > 1
    ]


def merged(predictions: Predictions, names: Sequence[str]) -> tuple[Predictions, str]:
    """One party in place of `names`, sending the mean of their predictions; and its name."""
    kept = [name for name in predictions.parties if name == names[0] or name not in names]
    if len(kept) < 2:
        raise InputError(
            f"merging {listing(names)}",
            "only one party would be left.",
            "Add a party with a model of its own first.",
        )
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
        warnings=predictions.warnings,
    ), joint


def _agreement(tables: Floats) -> Floats:
    """1 where two parties cast the same votes, ties included; 0 where they never do."""
    parties, cases, classes = tables.shape
    overlap = np.zeros((parties, parties))
    step = max(1, 2_000_000 // (parties * classes))
    for start in range(0, cases, step):
        cast = np.sqrt(votes(tables[:, start : start + step])).reshape(parties, -1)
        overlap += cast @ cast.T / cases
    return overlap


def _is_copy(first: Floats, second: Floats, agreement: float, erring: bool) -> bool:
    """`erring` says that both make mistakes, so that being right cannot explain their likeness."""
    distance = np.abs(first - second).sum(axis=1).mean() / 2
    if distance < _SAME:
        return True
    variety = np.mean([np.abs(t - t.mean(axis=0)).sum(axis=1).mean() / 2 for t in (first, second)])
    confidence = np.array([first.max(axis=1), second.max(axis=1)])
    doubt = 1 - confidence.mean(axis=1)
    if distance < min(0.2 * doubt.mean(), 0.1 * variety):
        return True
    # A copy that was sharpened, flattened or rounded keeps its votes, even on doubtful cases.
    cases = len(first)
    same_votes = cases * doubt.max() >= 10 and 1 - agreement <= 0.1 * doubt.max()
    varying = (votes(first).std(axis=0) > 0).any()
    return bool(same_votes and varying and (erring or doubt.min() < _SAME or _in_step(confidence)))


def _in_step(confidence: Floats) -> bool:
    """Whether two parties (2, cases) are sure of the same cases, by rank correlation."""
    ranks = np.array([np.searchsorted(np.sort(row), row) for row in confidence])
    return bool(ranks.std(axis=1).all() and np.corrcoef(ranks)[0, 1] > 0.9)
