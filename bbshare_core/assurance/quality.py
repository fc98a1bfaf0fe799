"""An ensemble's score, with its 95% interval and what kind of figure it is."""

from dataclasses import dataclass

import numpy as np

from bbshare_core.errors import counted
from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.valuation.label_weights import labelled_cases
from bbshare_core.valuation.measures import ACCURACY, Measure
from bbshare_core.valuation.methods.base import AccuracyKind
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.scoring import (
    Score,
    base_rate_score,
    best_alone,
    lead_interval,
    score_of,
)

_SLIGHT = 0.005  # a smaller loss is not called worse, however sure it is
_FEWEST_EXCEPTIONS = 5  # with fewer, the margin of a comparison is itself unknown


@dataclass(frozen=True)
class Quality(Score):
    """An ensemble's score, with sentences that explain it."""

    kind: AccuracyKind
    sentence: str

    @property
    def is_upper_bound(self) -> bool:
        """Whether the method used each case's label, so that new cases will score worse."""
        return self.kind == "upper bound"

    @property
    def text(self) -> str:
        """The score, marked if new cases will score worse."""
        limit = "at most" if self.measure.sign > 0 else "at least"
        return f"{limit} {super().text}" if self.is_upper_bound else super().text


def quality(ensemble: Ensemble, measure: Measure = ACCURACY) -> Quality | None:
    """Return the ensemble's score with its interval, or None if the labels do not define it."""
    predictions, kind = ensemble.predictions, ensemble.method.definition.accuracy_kind
    if not predictions.label_count:
        return None
    cases, rows = ensemble.scored
    scored = score_of(measure, rows, ensemble.scored_labels.labels, ensemble.scored_labels.weights)
    if np.isnan(scored.score):
        return None
    basis = f"on {counted(len(cases), 'labelled case')}; 95% interval {scored.interval_text}"
    if kind == "measured":
        sentence = f"The ensemble's {measure.noun} is {scored.text} (measured {basis})."
    elif kind == "upper bound":
        bound = "an upper" if measure.sign > 0 else "a lower"
        sentence = (
            f"{scored.text} is {bound} bound on the ensemble's {measure.noun}, not what the "
            f"parties will get: '{ensemble.method.name}' saw each label before choosing weights "
            f"({basis})."
        )
    else:
        sentence = (
            f"The ensemble's {measure.noun} on cases whose labels it has not seen is "
            f"{scored.text} (cross-validated {basis})."
        )
        if ensemble.weights is not None:
            known = labelled_cases(predictions)
            seen = measure.score(ensemble.probabilities[known.cases], known.labels, known.weights)
            sentence += (
                f" The labelled rows, weighted with their labels known, score {measure.text(seen)}."
            )
    sentence += f" {yardstick(predictions, measure)}"
    return Quality(measure, scored.score, scored.low, scored.high, kind, sentence)


def yardstick(predictions: Predictions, measure: Measure) -> str:
    """Return what to read any score against: the base rates' score, and the rarest class."""
    counts = np.bincount(
        predictions.labels[predictions.labelled], minlength=len(predictions.classes)
    )
    if counts.max() == counts.sum():
        return (
            f"Every label is '{predictions.classes[int(counts.argmax())]}', so scores say little."
        )
    rarest = int(np.where(counts > 0, counts, np.inf).argmin())
    sentence = (
        f"Always predicting the base rates scores "
        f"{measure.text(base_rate_score(predictions, measure))}, and the rarest class, "
        f"'{predictions.classes[rarest]}', has {counted(int(counts[rarest]), 'labelled case')}."
    )
    if unseen := int((counts == 0).sum()):
        sentence += (
            f" Scores leave out {counted(unseen, 'class', 'classes')} with no labelled case."
        )
    if predictions.is_partial:
        sentence += " A party is scored on the cases that it answered, so scores may not compare."
    if labelled_cases(predictions).weights is not None:
        sentence += " Chosen labels are weighted by their chances, so scores stand for all cases."
    return sentence


def against_best_party(ensemble: Ensemble, measure: Measure) -> str | None:
    """Return a sentence on whether the ensemble is clearly better than the best party.

    None means that the labels do not define the measure, or that the score is only a bound.
    """
    predictions = ensemble.predictions
    best = best_alone(predictions, measure)
    if best is None or ensemble.method.definition.accuracy_kind == "upper bound":
        return None
    cases, rows = ensemble.scored
    answered = predictions.answered[best, cases]
    known = labelled_cases(predictions, cases[answered])
    if not len(labels := known.labels):
        return None
    together, alone = (
        measure.case_scores(table, labels, known.weights)
        for table in (rows[answered], predictions.probabilities[best, known.cases])
    )
    lead, margin = lead_interval(measure, together, alone)
    if np.isnan(lead):
        return None
    name, exceptions = predictions.parties[best], len(labels) - np.bincount(labels).max()
    if exceptions < _FEWEST_EXCEPTIONS:
        return (
            f"With {counted(exceptions, 'label')} outside the commonest class, nobody can tell "
            "whether the ensemble is better than the best party alone."
        )
    verdict = "clearly better" if lead > margin else "not clearly better"
    if -lead > max(margin, _SLIGHT):
        verdict = "worse"
    where = "" if answered.all() else ", on the cases that this party answered"
    return (
        f"The ensemble is {verdict} than the best party alone, '{name}'{where}: its "
        f"{measure.noun} is {measure.text(together.mean())} against {measure.text(alone.mean())}, "
        f"which is {100 * abs(lead):.1f} ± {100 * margin:.1f} points "
        f"{'better' if lead >= 0 else 'worse'}."
    )
