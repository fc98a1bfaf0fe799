"""What a test score is read against: the score of the base rates, and the rarest class."""

from collections.abc import Iterable, Sequence
from math import isnan

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.errors import InputError, counted
from bbshare_core.simulation.tasks import Outcome
from bbshare_core.storage.versioned import Record
from bbshare_core.valuation.measures import ACCURACY, MEASURES, Measure


class Yardstick(Record):
    """Facts about a test set. Classes without a test row are left out of them."""

    base_rate_scores: dict[str, float]  # by the name of each measure that the labels define
    rarest_class: str
    rarest_rows: int
    absent_classes: int

    def sentence(self, measure: Measure) -> str:
        """Return the facts in words."""
        absent = counted(self.absent_classes, "class", "classes")
        return (
            "Always predicting the base rates scores "
            f"{measure.text(self.base_rate_scores[measure.name])}, and the rarest class, "
            f"'{self.rarest_class}', has {counted(self.rarest_rows, 'test row')}."
        ) + (f" Scores leave out {absent} with no test row." if self.absent_classes else "")

    def measures_of(self, outcomes: Iterable[Outcome]) -> list[Measure]:
        """Return the measures in which all these models have a score on the test set."""
        if all(test.has_other_measures for outcome in outcomes for test in outcome.tests):
            return [MEASURES[name] for name in self.base_rate_scores]
        return [ACCURACY]

    def why_undefined(self, measure: Measure) -> str | None:
        """Return why the test set gives no score in `measure`, or None if it gives one."""
        if measure.name in self.base_rate_scores:
            return None
        return f"{measure.noun} needs two classes, and every test row is '{self.rarest_class}'"

    def require(self, measure: Measure) -> None:
        """Raise an `InputError` if the test set gives no score in `measure`."""
        if cause := self.why_undefined(measure):
            fix = "Choose another measure, or test on rows of more than one class."
            raise InputError("measure", f"{cause}.", fix)


def yardstick_of(labels: Ints, classes: Sequence[str], weights: Floats | None = None) -> Yardstick:
    """Return the yardstick of a test set with these `labels`, which are positions in `classes`."""
    counts = np.bincount(labels, minlength=len(classes))
    sums = np.bincount(labels, weights, len(classes))
    rates = np.broadcast_to(sums / sums.sum(), (len(labels), len(classes)))
    scores = {name: measure.score(rates, labels, weights) for name, measure in MEASURES.items()}
    rarest = int(np.where(counts > 0, counts, np.inf).argmin())
    return Yardstick(
        base_rate_scores={name: score for name, score in scores.items() if not isnan(score)},
        rarest_class=classes[rarest],
        rarest_rows=int(counts[rarest]),
        absent_classes=int((counts == 0).sum()),
    )
