"""What a retraining should measure, and the measurements that answer it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from bbshare_core.deal.bound import Bound
from bbshare_core.errors import InputError, check_choice, check_range, listing
from bbshare_core.retraining.curves import Curves
from bbshare_core.retraining.intervals import Interval
from bbshare_core.retraining.yardstick import Yardstick
from bbshare_core.storage.versioned import Document, Record
from bbshare_core.valuation.predictions import MAX_CASES

# What a sweep can vary, and its name in a sentence.
SWEEPS = {
    "payment": "the payment",
    "alpha": "α",
    "cases": "the number of shared cases",
    "method": "the method",
}
DEFAULT_SEEDS = 3
MAX_SEEDS = 30
MAX_POINTS = 20

Verdict = Literal["better", "worse", "perhaps worse", "no clear change"]


@dataclass(frozen=True)
class Question:
    """What a retraining should measure.

    Its `repr` names the folder in which an interrupted command keeps its finished models, so the
    class and its fields keep their names.
    """

    sweep: str | None = None  # None: retrain under the current terms
    party: str | None = None  # None: every party
    seeds: int = DEFAULT_SEEDS
    alpha: float | None = None  # None: each party's α*
    values: tuple[float, ...] = ()  # the values to sweep; empty for the default ones

    def __post_init__(self) -> None:
        if self.sweep is not None:
            check_choice("sweep", self.sweep, SWEEPS)
        check_range("seeds", self.seeds, 1, MAX_SEEDS)
        if self.sweep == "payment" and self.party is None:
            raise InputError("sweep", "only one party's payment can vary.", "Name the party.")
        if self.sweep == "alpha" and self.alpha is not None:
            raise InputError("alpha", "it is both fixed and swept.", "Do one or the other.")
        if self.values and (self.sweep in (None, "method") or len(self.values) > MAX_POINTS):
            raise InputError(
                "values",
                "they do not suit this run.",
                f"Give up to {MAX_POINTS}, for a sweep over 'alpha', 'payment' or 'cases'.",
            )
        alphas = self.values if self.sweep == "alpha" else (self.alpha or 0,)
        if wrong := [alpha for alpha in alphas if not 0 <= alpha <= 1]:
            raise InputError("alpha", f"it is {listing(wrong)}.", "Give a number from 0 to 1.")
        counts = self.values if self.sweep == "cases" else ()
        if wrong := [count for count in counts if not 1 <= count <= MAX_CASES or count % 1]:
            raise InputError("cases", f"it is {listing(wrong)}.", "Give whole numbers above 0.")

    @property
    def title(self) -> str:
        """The name of a run that answers this question."""
        whose = f" of {self.party}" if self.party else ""
        return f"Sweep over {SWEEPS[self.sweep]}{whose}" if self.sweep else f"Retraining{whose}"


class Measurement(Record):
    """The result for one party at one setting, in one measure.

    Scores are test means over the seeds. Differences are signed so that more is better.
    """

    party: str
    position: int
    setting: float | str | None  # the swept value
    alpha: float
    bound: Bound  # also holds the numbers of own rows and of reward rows
    seeds: int  # how many have finished so far
    before: Interval  # trained on its own rows
    control: Interval  # the same, for as many steps as `after`
    after: Interval  # trained on its own rows and its reward
    change: Interval  # after − before
    gain: Interval  # after − control: the effect of the reward, not of longer training
    beyond_first: Interval | None  # in a sweep: after − after at this party's first setting
    error_before: float  # the error that ε bounds: the mean of 1 − the label's probability
    error_after: float

    @property
    def reward_rows(self) -> int:
        """The number of reward rows that the party trained on."""
        return self.bound.reward_rows

    @property
    def epsilon(self) -> float:
        """The bound ε at the α that was used."""
        return float(self.bound.terms(np.array([self.alpha])).sum())

    @property
    def owes_gain_to_control(self) -> bool:
        """Whether over a quarter of a clear gain comes from the control getting worse."""
        return self.gain.low > 0 and self.change.value < 0.75 * self.gain.value

    @property
    def verdict(self) -> Verdict:
        """Whether the reward made the model better or worse, as far as the intervals show."""
        if min(self.change.high, self.gain.high) < 0:
            return "worse"
        if self.change.value < 0:
            return "perhaps worse"
        return "better" if self.gain.low > 0 else "no clear change"


class RunAnswer(Document):
    """A run's measurements. More are added as models finish.

    Version 1 has no `yardstick` and no `other_measures`, and version 2 no `curves`. A run of
    add-ons has only curves.
    """

    format: str = "bbshare answer"
    version: int = 3
    test_rows: int
    yardstick: Yardstick | None = None
    measurements: tuple[Measurement, ...]  # in accuracy
    # The same measurements in each other measure that the test set defines, by its name.
    other_measures: dict[str, tuple[Measurement, ...]] = Field(default_factory=dict)
    curves: Curves | None = None
    notes: tuple[str, ...] = ()
