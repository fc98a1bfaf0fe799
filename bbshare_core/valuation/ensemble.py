"""The host's combined prediction, and each party's share of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bbshare_core.arrays import Floats, Ints, read_only
from bbshare_core.errors import InputError, listing
from bbshare_core.valuation.cache import cached_by_digest, is_cached
from bbshare_core.valuation.label_weights import LabelledCases, labelled_cases
from bbshare_core.valuation.measures import ACCURACY, Measure
from bbshare_core.valuation.methods.base import ShareDetails
from bbshare_core.valuation.methods.choice import Method, usable_methods
from bbshare_core.valuation.predictions import Predictions

_CACHE_BYTES = 2_000_000_000
_MANY_LONE_CASES = 0.01  # of all cases


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The parties' predictions combined by one method, with the shares."""

    predictions: Predictions
    method: Method
    probabilities: Floats  # (cases, classes)
    shares: Floats  # (parties,)
    weights: Floats | None  # (parties, cases); None if the rows are not a weighted sum
    details: ShareDetails | None  # given if there are no weights
    warnings: tuple[str, ...]

    @property
    def digest(self) -> tuple[str, Method]:
        """What identifies this ensemble in a cache: the predictions' digest and the method."""
        return self.predictions.digest, self.method

    @cached_property
    def scored(self) -> tuple[Ints, Floats]:
        """The labelled cases on which the ensemble is scored, and its rows for them.

        The method's `accuracy_kind` says what such a score means.
        """
        if validation := self.method.definition.validation_rows(self.predictions):
            return validation
        cases = np.flatnonzero(self.predictions.labelled)
        return cases, self.probabilities[cases]

    @cached_property
    def scored_labels(self) -> LabelledCases:
        """The labels of the `scored` cases, with their weights."""
        return labelled_cases(self.predictions, self.scored[0])

    def case_scores(self, measure: Measure) -> Floats:
        """Return each case's part in the ensemble's score, or NaN if it has none: (cases,)."""
        (cases, rows), known = self.scored, self.scored_labels
        scores = np.full(self.predictions.cases, np.nan)
        scores[cases] = measure.case_scores(rows, known.labels, known.weights)
        return scores

    @cached_property
    def accuracy(self) -> float | None:
        """The accuracy on the `scored` cases, or None without labels."""
        if not self.predictions.label_count:
            return None
        return float(np.nanmean(self.case_scores(ACCURACY)))


def _bytes_held(ensemble: Ensemble) -> int:
    held = ensemble.predictions.probabilities, ensemble.weights, ensemble.probabilities
    return sum(array.nbytes for array in held if array is not None)


@cached_by_digest(_CACHE_BYTES, _bytes_held)
def combine(predictions: Predictions, method: Method) -> Ensemble:
    """Return the ensemble of `predictions` under `method`. The result is cached."""
    return weigh(predictions, method)


def is_combined(predictions: Predictions, method: Method) -> bool:
    """Return whether `combine` has this ensemble in its cache."""
    return is_cached(combine, predictions, method)


def weigh(predictions: Predictions, method: Method) -> Ensemble:
    """Return the same as `combine` without caching it, for predictions that are used only once."""
    if lacking := method.definition.lacks(predictions):
        usable = usable_methods(predictions)
        more = "Add labels, or choose" if "label" in lacking else "Choose"
        raise InputError(
            f"method '{method.name}'",
            f"it needs {lacking}.",
            f"{more} from {listing(usable, most=len(usable))}.",
        )
    made = method.definition.combine(predictions, method.settings)
    rows, shares = read_only(made.probabilities), read_only(made.shares)
    warnings = (*made.warnings, *_lone_answers(predictions, made.weights is not None))
    return Ensemble(predictions, method, rows, shares, made.weights, made.details, warnings)


def _lone_answers(predictions: Predictions, has_weights: bool) -> list[str]:
    """Warn of cases that only one party answered, since it could add any number of them."""
    if not predictions.is_partial:
        return []
    counts = predictions.lone_answers
    if counts.sum() < _MANY_LONE_CASES * predictions.cases:
        return []
    most = int(counts.argmax())
    effect = "Only labels can check those answers"
    if has_weights:
        effect = "It gets their whole weight, right or wrong"
    return [
        f"{counts.sum():,} of the {predictions.cases:,} cases were answered by one party alone, "
        f"most often by '{predictions.parties[most]}' ({counts[most]:,}). {effect}, so make sure "
        "that they are cases that everyone agreed on."
    ]
