"""What every ensemble method provides. To add one, subclass it and list it in `registry`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import isfinite
from typing import Literal

import numpy as np

from bbshare_core.arrays import Floats, Ints, blocks, read_only
from bbshare_core.errors import InputError
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.votes import blend

AccuracyKind = Literal["measured", "cross-validated", "upper bound"]
Settings = Mapping[str, float]

BLOCK_SIZE = 500_000  # probabilities handled at once, which bounds the temporary arrays


@dataclass(frozen=True)
class Setting:
    """A number that tunes a method. It takes only whole numbers if its `default` is an `int`."""

    name: str
    default: float
    help: str
    minimum: float = 0.0
    maximum: float | None = 1.0
    step: float = 0.01

    def check(self, value: float) -> None:
        """Refuse a value outside the setting's range."""
        whole = isinstance(self.default, int)
        too_high = self.maximum is not None and value > self.maximum
        if not isfinite(value) or value < self.minimum or too_high or (whole and value % 1):
            kind = "a whole number" if whole else "a number"
            limit = "upwards" if self.maximum is None else f"to {self.maximum:g}"
            fix = f"Give {kind} from {self.minimum:g} {limit}."
            raise InputError(self.name, f"it is {value}.", fix)


@dataclass(frozen=True, eq=False)
class ShareDetails:
    """What a method without weights must say about its shares, since weights would imply it."""

    by_class: Floats  # (parties, classes): the shares within each class; NaN where there are none
    from_cases: Floats  # (parties, parties): the shares' covariance if every case had a label
    from_labels: Floats  # what the missing labels add to it
    per_label: Floats  # with any number of labels, they add at most this × (1/labels − 1/cases)


@dataclass(frozen=True, eq=False)
class Combination:
    """What a method makes of the parties' predictions."""

    probabilities: Floats  # (cases, classes): the ensemble's rows
    shares: Floats  # (parties,), summing to 1
    weights: Floats | None = None  # (parties, cases); None if the rows are not a weighted sum
    details: ShareDetails | None = None  # given if there are no weights
    warnings: tuple[str, ...] = ()


class EnsembleMethod(ABC):
    """A rule that combines the parties' predictions, and gives each party a share."""

    name: str
    advice: str  # one sentence on when to use it
    rule: str  # how it values the parties, in plain words
    settings: tuple[Setting, ...] = ()
    needs_labels = False
    gives_equal_shares = False
    pays_for_confidence = False  # whether sharper probabilities alone earn a larger share
    preference: int | None = None  # its rank when the audit recommends a method; None is never

    @abstractmethod
    def combine(self, predictions: Predictions, settings: Settings) -> Combination:
        """Return the ensemble's rows and the parties' shares."""

    def shares(self, predictions: Predictions, settings: Settings) -> Floats:
        """Return only the shares that `combine` gives, which some methods can do more quickly."""
        return self.combine(predictions, settings).shares

    def validation_rows(self, predictions: Predictions) -> tuple[Ints, Floats] | None:
        """Return labelled cases, and the row that each would get without its own label.

        None means that the ensemble's own rows are scored.
        """
        return None

    @property
    def accuracy_kind(self) -> AccuracyKind:
        """What the accuracy on labelled cases means. Reading the labels makes it an upper bound."""
        return "upper bound" if self.needs_labels else "measured"

    def labels_wanted(self, predictions: Predictions) -> int:
        """Return how many labels the method needs in order to work well."""
        return int(self.needs_labels)

    def lacks(self, predictions: Predictions) -> str | None:
        """Return what the method needs and does not have, to follow "it needs"; None if it runs."""
        if self.needs_labels and not predictions.label_count:
            return "true labels, and no case has one"
        return None

    def is_slow(self, settings: Settings) -> bool:
        """Return whether `settings` make the method so slow that an audit waits to be started."""
        return False

    def settings_in_effect(self, settings: Settings) -> Settings:
        """Return those of `settings` that influence the result, for documents to state."""
        return settings


class WeightMethod(EnsembleMethod):
    """A method that gives each party a weight on each case, and sums the weighted predictions.

    A coalition is worth its members' weights, averaged over the cases. That game is additive, so a
    party's Shapley value is its own mean weight (the paper's Appendix C.5).
    """

    @abstractmethod
    def weights(self, predictions: Predictions, settings: Settings) -> Floats:
        """Return the weights (parties, cases), which are not negative and sum to 1 on each case.

        A party has no weight on a case that it did not answer.
        """

    def validation_weights(self, predictions: Predictions) -> tuple[Ints, Floats] | None:
        """Return labelled cases, and the weights that each would get without its own label.

        None means that the method is not cross-validated.
        """
        return None

    def combine(self, predictions: Predictions, settings: Settings) -> Combination:
        weights = read_only(self.weights(predictions, settings))
        return Combination(blend(weights, predictions.probabilities), weights.mean(axis=1), weights)

    def validation_rows(self, predictions: Predictions) -> tuple[Ints, Floats] | None:
        if (validation := self.validation_weights(predictions)) is None:
            return None
        cases, weights = validation
        return cases, blend(weights, predictions.probabilities[:, cases])


def weigh_in_blocks(
    predictions: Predictions, weigh: Callable[..., Floats], **settings: float
) -> Floats:
    """Call `weigh` on the probabilities and on which were answered, a block of cases at a time.

    The `settings` are passed on to it as keywords.
    """
    probabilities, answered = predictions.probabilities, predictions.answered
    parts = blocks(predictions.cases, BLOCK_SIZE // probabilities[:, 0].size)
    return np.hstack([weigh(probabilities[:, p], answered[:, p], **settings) for p in parts])
