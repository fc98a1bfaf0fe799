"""Each party's measured gain at several numbers of reward rows.

A curve depends on the ensemble, and not on prices or payments, so any reward can be read off it.
"""

import hashlib
from dataclasses import replace
from typing import Literal

import numpy as np

from bbshare_core.deal.deal import Deal
from bbshare_core.deal.gain_curve import GainCurve, gain_curve
from bbshare_core.retraining.intervals import Interval
from bbshare_core.storage.versioned import Record
from bbshare_core.valuation.cache import cached_by_digest
from bbshare_core.valuation.measures import ACCURACY, Measure
from bbshare_core.valuation.methods.choice import Method
from bbshare_core.valuation.predictions import Predictions

# All that can be measured without a label.
AGREEMENT = replace(
    ACCURACY,
    name="agreement",
    noun="agreement with the ensemble",
    meaning="How often the most probable class is the ensemble's.",
)
NO_GAIN = Interval(value=0, low=0, high=0)

_SIZES = 6
_SMALLEST = 30  # rows, unless there are few cases

# A simulated party's real model, an add-on, or an add-on without the cases' features.
Model = Literal["own model", "add-on", "floor"]


class CurvePoint(Record):
    """The result with so many reward rows. The gain is signed so that more is better."""

    rows: int
    after: Interval
    gain: Interval

    @property
    def verdict(self) -> str:
        """Whether the rows make the model better or worse, as far as the interval shows."""
        if self.gain.high < 0:
            return "worse"
        return "better" if self.gain.low > 0 else "no clear change"


class PartyCurve(Record):
    """One party's results in one measure."""

    party: str  # its name at the time
    position: int
    before: Interval
    points: tuple[CurvePoint, ...]  # by rows, all above 0

    @property
    def from_zero(self) -> list[CurvePoint]:
        """The points, after one for no rows at all."""
        return [CurvePoint(rows=0, after=self.before, gain=NO_GAIN), *self.points]

    @property
    def smoothed(self) -> GainCurve:
        """The rising, concave curve over the gains, in points. Money is reckoned on it."""
        return gain_curve((point.rows, 100 * point.gain.value) for point in self.points)

    def at(self, rows: int) -> CurvePoint:
        """Return the result with `rows` rows, on a straight line between the measured ones."""
        points = self.from_zero

        def between(intervals: list[Interval]) -> Interval:
            columns = {end: [getattr(i, end) for i in intervals] for end in Interval.model_fields}
            sizes = [point.rows for point in points]
            return Interval(**{end: float(np.interp(rows, sizes, x)) for end, x in columns.items()})

        after, gain = between([p.after for p in points]), between([p.gain for p in points])
        return CurvePoint(rows=rows, after=after, gain=gain)


class Curves(Record):
    """The parties' curves in every measure that the labels define, and what they rest on."""

    model: Model
    ensemble: str  # from `ensemble_key`
    features: str | None = None  # the digest of the deal's features, if add-ons were given them
    scored: int  # cases, or test rows
    labels: int  # of those
    skewed_labels: bool = False  # if so, only the labelled cases were scored
    by_measure: dict[str, tuple[PartyCurve, ...]]

    def measure_for(self, wanted: Measure) -> Measure:
        """Return `wanted` if the labels define it, or else accuracy, or else `AGREEMENT`."""
        return next(m for m in (wanted, ACCURACY, AGREEMENT) if m.name in self.by_measure)

    def why_outdated(self, deal: Deal) -> str | None:
        """Return what has changed in `deal` since these were measured, or None if they hold."""
        predictions, method = deal.predictions, deal.terms.method
        if not (predictions and method) or ensemble_key(predictions, method) != self.ensemble:
            return "the predictions, the labels or the method have changed"
        features = deal.features.digest if deal.features else None
        if self.model != "own model" and features != self.features:
            return "the features have changed"
        return None


@cached_by_digest(64)
def ensemble_key(predictions: Predictions, method: Method) -> str:
    """Return a digest of what decides the ensemble's rows. Renaming a party does not change it."""
    sha = hashlib.sha256(method.description.encode())
    sha.update(np.ascontiguousarray(predictions.labels, "<i8").data)
    sha.update(np.ascontiguousarray(predictions.probabilities, "<f8").data)
    if predictions.gaps is not None:
        sha.update(b"gaps" + predictions.gaps.tobytes())
    if predictions.chances is not None:
        sha.update(b"chances" + np.nan_to_num(predictions.chances).astype("<f8").tobytes())
    return sha.hexdigest()


def curve_sizes(cases: int) -> list[int]:
    """Return round numbers of rows up to `cases`. They grow geometrically: gains flatten early."""
    smaller = np.geomspace(min(_SMALLEST, cases / 16), cases, _SIZES)[:-1]
    return sorted({cases, *(max(1, round(float(f"{size:.1g}"))) for size in smaller)})
