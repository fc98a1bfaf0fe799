"""The ensemble methods by name, with their settings."""

from dataclasses import dataclass
from math import isfinite

from bbshare_core.errors import InputError, listing
from bbshare_core.valuation.predictions import Predictions

MAX_MWU_ROUNDS = 20
_LEAST_LABELS, _LEAST_LABELS_A_CLASS = 20, 2

# Each method, and one plain sentence on when to use it.
METHODS = {
    "average": "Use it when the models are about equally good: everyone gets the same share.",
    "majority": "Use it when most parties know most classes: the side with most votes is paid.",
    "knowledge": "Use it when there are no labels and parties specialise: only sure ones vote.",
    "mwu": "Use it when there are no labels and a few outliers: those near the consensus gain.",
    "optimal": "Use it as a best case when every label is known: the surest right party is paid.",
    "learned": "Use it when some labels are known: it learns whom to trust, and pays right votes.",
}
NEED_LABELS = frozenset({"optimal", "learned"})


@dataclass(frozen=True)
class Method:
    """An ensemble method. Each setting is read by one method and ignored by the others."""

    name: str
    threshold: float = 0.9  # knowledge: a party votes where its top probability exceeds this
    rounds: int = 10  # mwu
    tolerance: float = 0.01  # optimal: parties this close to the best share the case
    regulariser: float = 0.0  # optimal: λ of the paper's Appendix B.2; 0 is off

    def __post_init__(self) -> None:
        if self.name not in METHODS:
            raise InputError(
                "method", f"there is none called '{self.name}'.", f"Choose from {listing(METHODS)}."
            )
        whole_rounds = self.rounds in range(1, MAX_MWU_ROUNDS + 1)
        for setting, valid, wanted in (
            ("threshold", 0 <= self.threshold <= 1, "a number from 0 to 1"),
            ("rounds", whole_rounds, f"a whole number from 1 to {MAX_MWU_ROUNDS}"),
            ("tolerance", 0 <= self.tolerance <= 1, "a number from 0 to 1"),
            ("regulariser", isfinite(self.regulariser) and self.regulariser >= 0, "0 or more"),
        ):
            if not valid:
                raise InputError(setting, f"it is {getattr(self, setting)}.", f"Give {wanted}.")


def labels_for_learned(predictions: Predictions) -> int:
    """How many labels make `learned` the default."""
    return max(_LEAST_LABELS, _LEAST_LABELS_A_CLASS * len(predictions.classes))


def default_method(predictions: Predictions) -> Method:
    enough = predictions.label_count >= labels_for_learned(predictions)
    return Method("learned" if enough else "knowledge")


def usable_methods(predictions: Predictions) -> list[str]:
    return [name for name in METHODS if predictions.label_count or name not in NEED_LABELS]
