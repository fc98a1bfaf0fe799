"""A run's answer in one measure, as pages and commands show it."""

from dataclasses import dataclass

from bbshare_core.retraining.question import Measurement, RunAnswer
from bbshare_core.retraining.yardstick import Yardstick
from bbshare_core.valuation.measures import ACCURACY, Measure


@dataclass(frozen=True)
class Report:
    """The measurements of `answer` in `measure`."""

    answer: RunAnswer
    measure: Measure
    measurements: tuple[Measurement, ...]
    fallback: str | None = None  # why it is in accuracy, if another measure was wanted

    @property
    def yardstick(self) -> str | None:
        """What to read the scores against, in words. An earlier release did not record it."""
        return self.answer.yardstick.sentence(self.measure) if self.answer.yardstick else None


def report_in(answer: RunAnswer, measure: Measure) -> Report:
    """Return the answer in `measure` or, if the run has no such scores, in accuracy."""
    if measure is ACCURACY:
        return Report(answer, measure, answer.measurements)
    if measure.name in answer.other_measures:
        return Report(answer, measure, answer.other_measures[measure.name])
    return Report(answer, ACCURACY, answer.measurements, fallback_note(measure, answer.yardstick))


def fallback_note(wanted: Measure, yardstick: Yardstick | None) -> str:
    """Say why results that have no score in the `wanted` measure are shown in accuracy."""
    if cause := yardstick and yardstick.why_undefined(wanted):
        return f"These results are in accuracy, because {cause}."
    return (
        f"These results are in accuracy, not {wanted.noun}: an earlier release of bbshare trained "
        f"models for them, and recorded no other measure. Run it again to see {wanted.noun}."
    )
