"""A run's curves in one measure, read at the parties' present rewards, in words and as tables."""

from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np

from bbshare_core.deal.deal import Deal
from bbshare_core.deal.settlement import settle
from bbshare_core.errors import counted, listing
from bbshare_core.retraining import wording
from bbshare_core.retraining.curves import AGREEMENT, CurvePoint, Curves, PartyCurve, ensemble_key
from bbshare_core.retraining.folds import FOLDS
from bbshare_core.retraining.partial import MIN_CASES, MIN_LABELS, can_be_scored
from bbshare_core.valuation.measures import RANKINGS, Measure
from bbshare_core.valuation.predictions import Predictions, coverage_text

SKEWED_LABELS = (
    "The labelled cases are unlike the others, so it seems that they were not picked at random. "
    "Only they were scored, and the gains on typical cases may be very different. If extra cases "
    "of one class were labelled, use the measure AUC, which the classes' rates hardly affect."
)
_AGREEMENT_VERDICTS = {"better": "agrees more", "worse": "agrees less"}


@dataclass(frozen=True, eq=False)
class CurveReport:
    """`curves` as they apply to `deal` now. Parties that have left the deal are left out."""

    curves: Curves
    deal: Deal

    @property
    def measure(self) -> Measure:
        """The deal's measure, if the labels define it."""
        return self.curves.measure_for(self.deal.measure)

    @property
    def effect(self) -> str:
        """What the rows bring about, for titles. More agreement with the ensemble is no gain."""
        return "Change in agreement" if self.measure is AGREEMENT else "Gain"

    @cached_property
    def parties(self) -> list[PartyCurve]:
        """The curves, under the parties' present names and positions."""
        positions = {name: position for position, name in enumerate(self.deal.source.parties)}
        named = {
            self.deal.current_name(c.party): c for c in self.curves.by_measure[self.measure.name]
        }
        return [
            named[name].model_copy(update={"party": name, "position": position})
            for name, position in positions.items()
            if name in named
        ]

    @cached_property
    def present(self) -> list[CurvePoint]:
        """Each of `parties` at the reward that it now gets."""
        rows = settle(self.deal.source, self.deal.terms).reward_rows.tolist()
        return [curve.at(rows[curve.position]) for curve in self.parties]

    @cached_property
    def _predictions(self) -> Predictions | None:
        """The predictions that were measured, if the deal still has them."""
        predictions, method = self.deal.predictions, self.deal.terms.method
        holds = predictions and method and ensemble_key(predictions, method) == self.curves.ensemble
        return predictions if holds else None

    @cached_property
    def partial(self) -> dict[str, float]:
        """The part of the cases that each of `parties` answered, if it is not all of them."""
        if not (predictions := self._predictions):
            return {}
        parts = {curve.party: float(predictions.coverage[curve.position]) for curve in self.parties}
        return {name: part for name, part in parts.items() if part < 1}

    @cached_property
    def unscored(self) -> list[str]:
        """The parties that answered too few cases, or too few labelled ones, to have a curve."""
        if not ((predictions := self._predictions) and predictions.is_partial):
            return []
        scored = predictions.labelled | (not self.curves.skewed_labels)
        return [
            name
            for name, answered in zip(predictions.parties, predictions.answered, strict=True)
            if not can_be_scored(predictions, np.flatnonzero(answered & scored), self.measure)
        ]

    @property
    def partial_cautions(self) -> list[str]:
        """What the figures of parties that answered only some cases mean, and who has none."""
        texts = []
        if self.partial:
            parts = "; ".join(f"{name}: {coverage_text(x)}" for name, x in self.partial.items())
            texts.append(
                f"Not every party answered every case ({parts}). Such a party is scored only on "
                "the cases that it answered, and its add-on uses only their reward rows. A point "
                "on some cases is not comparable with a point on all."
            )
        if unscored := self.unscored:
            texts.append(
                f"Nothing was measured for {listing(unscored, most=12)}, which is not a gain of 0. "
                f"A party needs {MIN_CASES} answers and labels for {MIN_LABELS} of them, of two "
                "classes unless the measure is accuracy."
            )
        return texts

    @property
    def summary(self) -> str:
        """The answer in a sentence or two."""
        measure, pairs = self.measure, list(zip(self.parties, self.present, strict=True))
        if self._cannot_change:
            return f"Without the cases' features, no gain in {measure.noun} can be measured."
        before = measure.text(fmean(curve.before.value for curve in self.parties))
        after = measure.text(fmean(point.after.value for point in self.present))
        start = "Without the cases' features" if self.curves.model == "floor" else "With an add-on"
        mean = "mean " if len(pairs) > 1 else ""
        text = f"{start}, the reward rows take {mean}{measure.noun} from {before} to {after}."
        best, most = max(pairs, key=lambda pair: pair[1].gain.value)
        if measure is AGREEMENT:
            return f"{text} Without labels, that does not show whether anyone is right more often."
        if most.gain.value < 0.0005:
            return f"{text} No party gains."
        clear = sum(point.verdict == "better" for point in self.present)
        sure = f"The gain is clear for {clear} of {counted(len(pairs), 'party', 'parties')}"
        part = self.partial.get(best.party)
        where = f", on the cases that it answered ({coverage_text(part)})" if part else ""
        return (
            f"{text} {best.party} gains most, {wording.gain_text(most.gain)} points{where}. "
            f"{sure if clear else 'No gain is larger than its uncertainty'}."
        )

    @property
    def cautions(self) -> list[str]:
        """What the reader must know before trusting the figures."""
        texts, wanted = [], self.deal.measure
        if self.measure is AGREEMENT:
            texts.append(
                "This run had no true labels, so it shows only agreement with the ensemble. That "
                "is not accuracy: a party that agrees more may be right less often. To measure a "
                "gain, retrain with labels."
            )
        elif self.measure is not wanted:
            texts.append(
                f"These results are in accuracy, because {wanted.noun} needs labels of two classes."
            )
        if self.curves.model == "floor":
            texts.append(self._floor_caution)
        if self.curves.skewed_labels:
            texts.append(SKEWED_LABELS)
        texts += self.partial_cautions
        pairs = zip(self.parties, self.present, strict=True)
        worse = [curve.party for curve, point in pairs if point.verdict == "worse"]
        if worse and self.measure is not AGREEMENT:
            texts.append(f"Better off without these rows: {listing(worse, most=12)}.")
        return texts

    @property
    def _cannot_change(self) -> bool:
        """Whether the add-ons could only recalibrate, and the measure does not see that."""
        predictions = self.deal.predictions
        two_classes = predictions is not None and len(predictions.classes) == 2
        return self.curves.model == "floor" and two_classes and self.measure in RANKINGS

    @property
    def _floor_caution(self) -> str:
        noun = self.measure.noun
        limit = f", which with two classes cannot change {noun}" if self._cannot_change else ""
        return (
            "This is only a floor. Without the cases' features, an add-on can only recalibrate a "
            f"party's own probabilities{limit}. With them, it also learns what that party's model "
            f"misses, and that is usually most of the {self.effect.lower()}."
        )

    @property
    def columns(self) -> dict[str, list[str]]:
        """The table of add-ons as text, by column title."""
        measure = self.measure
        words = _AGREEMENT_VERDICTS if measure is AGREEMENT else {}
        parts = [coverage_text(self.partial.get(curve.party, 1)) for curve in self.parties]
        return {
            "Party": [curve.party for curve in self.parties],
            "Result": [words.get(point.verdict, point.verdict) for point in self.present],
            f"{self.effect}, points": [wording.gain_text(point.gain) for point in self.present],
            **({"Cases answered": parts} if self.partial else {}),
            "Reward rows": [f"{point.rows:,}" for point in self.present],
            "Before": [wording.score_text(curve.before, measure) for curve in self.parties],
            "After": [wording.score_text(point.after, measure) for point in self.present],
            f"{self.effect} with every row": [
                wording.gain_text(c.points[-1].gain) for c in self.parties
            ],
        }

    @property
    def curve_columns(self) -> dict[str, list[str]]:
        """The gains at the numbers of rows that were measured for every party, as text."""
        gains = [{point.rows: point.gain for point in curve.points} for curve in self.parties]
        return {"Party": [curve.party for curve in self.parties]} | {
            f"{rows:,}": [wording.points(own[rows].value) for own in gains]
            for rows in gains[0]
            if all(rows in own for own in gains)
        }

    @property
    def how_to_read(self) -> str:
        """What an add-on is, and what its scores and intervals rest on."""
        curves, measure = self.curves, self.measure
        reach = (
            " The party could build it, so this is a gain within its reach; retraining its own "
            "model may give more or less."
        )
        sentences = [
            "“Before” is a party's own predictions. “After” adds a small network that corrects "
            f"them, trained on its reward rows.{'' if measure is AGREEMENT else reach}",
            f"The {curves.scored:,} scored cases are split into {FOLDS} folds, and each is scored "
            "by add-ons that saw neither its rows nor its labels. Brackets hold 95% intervals.",
        ]
        if 0 < curves.labels < curves.scored:
            sentences.append(
                f"Only {counted(curves.labels, 'case has', 'cases have')} a label. The others are "
                "scored against the ensemble, and the labels correct for its errors, so “Before” "
                "can differ from the score on other pages. More labels narrow the intervals."
            )
            if self._predictions and self._predictions.chosen_count and not curves.skewed_labels:
                sentences.append("Chosen labels are weighted, so that they stand for all cases.")
        sizes = ({0, *(point.rows for point in curve.points)} for curve in self.parties)
        if any(now.rows not in own for now, own in zip(self.present, sizes, strict=True)):
            sentences.append("Rewards that have changed since the run are read off the curves.")
        return " ".join(filter(None, [*sentences, wording.point_note(measure)]))

    def records(self) -> list[dict[str, Any]]:
        """Return each party's figures for JSON, in the measure's own units."""
        return [
            {"name": curve.party, "reward_rows": now.rows}
            | wording.interval_fields(
                {"score_before": curve.before, "score_after": now.after, "gain": now.gain}
            )
            | {"result": now.verdict, "curve": curve_records(curve)}
            | ({"coverage": self.partial.get(curve.party, 1.0)} if self.partial else {})
            for curve, now in zip(self.parties, self.present, strict=True)
        ]


def curve_records(curve: PartyCurve) -> list[dict[str, Any]]:
    """Return the measured points for JSON. `points` is the gain as a gains file has it."""
    return [
        {"rows": point.rows, "score": point.after.value}
        | wording.interval_fields({"gain": point.gain})
        | {"points": 100 * point.gain.value}
        for point in curve.points
    ]
