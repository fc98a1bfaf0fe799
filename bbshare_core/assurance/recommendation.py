"""Which method the parties should agree on, and why.

`skill` is recommended where the other methods' shares mislead, and a deal that uses it keeps it
unless there is good cause. Otherwise, methods that clearly score worse than the best are ruled out.
Of the rest, the most preferred one under which overconfidence gains little is chosen, or else the
one under which it gains least. A method without a `preference` is left out of that choice.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bbshare_core.assurance.quality import quality
from bbshare_core.errors import counted, listing
from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.valuation.measures import ACCURACY, RARE, Measure, base_rates
from bbshare_core.valuation.methods.registry import METHODS
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.scoring import lead_interval
from bbshare_core.valuation.signal import parties_without_skill

_SKILL = "skill"
_TOLERABLE_GAIN = 0.015  # of share
_TOLERABLE_GAIN_UNDER_SKILL = 0.05  # with few labels, its shares move this much by chance
_TOLERABLE_LOSS = 0.01  # of the measure
_MIN_LABELS, _MIN_LABELS_PER_CLASS = 20, 2  # with fewer, scores are not compared


@dataclass(frozen=True)
class Recommendation:
    """The name of the recommended method, and sentences that give the reason."""

    method: str
    sentence: str


def recommend(
    current: Ensemble, ensembles: Sequence[Ensemble], gains: Mapping[str, float], measure: Measure
) -> Recommendation:
    """Return the recommended method, given the deal's ensemble and that under each usable method.

    The latter may be of a sample of the cases. `gains` holds, by method, the largest share that a
    party gains by sharpening or rounding.
    """
    by_name = {ensemble.method.name: ensemble for ensemble in ensembles}
    measure = measure if quality(ensembles[0], measure) else ACCURACY
    rival, reason = _best_weighting(by_name, gains, measure)
    need, lacking = _need_for_skill(current.predictions), METHODS[_SKILL].lacks(current.predictions)
    if need and lacking:
        reason += f". But {need}. '{_SKILL}' would suit this deal better; it needs {lacking}"
    if lacking or not (need or current.method.name == _SKILL):
        return Recommendation(rival, f"Use '{rival}': {reason}.")
    skill = by_name.get(_SKILL)  # absent if the audit's sample has too few labels
    drawback = _drawback(skill, by_name[rival], gains, measure) if skill else None
    if need:
        cost = f" The cost is that {drawback}." if drawback else ""
        return Recommendation(_SKILL, f"Use '{_SKILL}': {need}.{cost}")
    if drawback:
        return Recommendation(rival, f"Use '{rival}': {drawback}.")
    return Recommendation(
        _SKILL,
        f"Keep '{_SKILL}': it pays for what predictions explain, '{rival}' is not clearly better "
        f"in {measure.noun}, and sharpening or rounding {_gain_phrase(gains[_SKILL])}.",
    )


def _need_for_skill(predictions: Predictions) -> str | None:
    """Return why the methods that pay for votes or confidence would mislead here, if they would."""
    if unskilled := [predictions.parties[party] for party in parties_without_skill(predictions)]:
        return (
            f"the predictions of {listing(unskilled)} show no skill, and methods that pay for "
            "votes or confidence can still pay for them"
        )
    rates = base_rates(predictions)
    if predictions.label_count < _MIN_LABELS:
        rates = predictions.probabilities.mean(axis=(0, 1))
    if rates.max() > 1 - RARE:
        return (
            f"about {rates.max():.0%} of the cases are of class "
            f"'{predictions.classes[int(rates.argmax())]}', so methods that pay for votes or "
            "confidence cannot tell a good model from none"
        )
    return None


def _drawback(
    skill: Ensemble, rival: Ensemble, gains: Mapping[str, float], measure: Measure
) -> str | None:
    """Return what speaks clearly for `rival` against `skill`, if anything does."""
    name = rival.method.name
    if _clearly_worse(skill, rival, measure):
        return (
            f"the ensemble's {measure.noun} is {measure.text(_score(skill, measure))} under "
            f"'{_SKILL}', against {measure.text(_score(rival, measure))} under '{name}'"
        )
    if gains[_SKILL] > gains[name] + _TOLERABLE_GAIN_UNDER_SKILL:
        return (
            f"sharpening or rounding {_gain_phrase(gains[_SKILL])} under '{_SKILL}', whereas it "
            f"{_gain_phrase(gains[name])} under '{name}'"
        )
    return None


def _best_weighting(
    by_name: Mapping[str, Ensemble], gains: Mapping[str, float], measure: Measure
) -> tuple[str, str]:
    """Return the best of the methods that have a preference, and the reason."""
    predictions = next(iter(by_name.values())).predictions
    labels = predictions.label_count
    needed = max(_MIN_LABELS, _MIN_LABELS_PER_CLASS * len(predictions.classes))
    ranks = {name: m.preference for name, m in METHODS.items() if m.preference is not None}
    wanted = {name: METHODS[name].labels_wanted(predictions) for name in ranks}
    names = sorted((name for name in ranks if wanted[name] <= labels), key=ranks.__getitem__)
    if labels >= needed:
        best = max(names, key=lambda name: measure.sign * _score(by_name[name], measure))
        names = [n for n in names if not _clearly_worse(by_name[n], by_name[best], measure)]
    choice = min(names, key=lambda name: max(gains[name], _TOLERABLE_GAIN))
    reason = f"sharpening or rounding {_gain_phrase(gains[choice])}"
    if labels >= needed:
        score = measure.text(_score(by_name[choice], measure))
        return choice, (
            f"its {measure.noun} on new cases is {score}, no other weighting of the parties is "
            f"clearly better, and {reason}"
        )
    reason += f". Comparing scores needs {counted(needed - labels, 'more label')}"
    if unlocked := [name for name in ranks if labels < wanted[name] <= needed]:
        reason += f", which would also allow {listing(unlocked)}"
    return choice, reason


def _gain_phrase(gain: float) -> str:
    if gain < 0.0005:
        return "gains a party nothing"
    return f"gains a party up to {100 * gain:.1f} points of share"


def _score(ensemble: Ensemble, measure: Measure) -> float:
    known = ensemble.scored_labels
    return measure.score(ensemble.scored[1], known.labels, known.weights)


def _clearly_worse(ensemble: Ensemble, best: Ensemble, measure: Measure) -> bool:
    loss, margin = lead_interval(measure, best.case_scores(measure), ensemble.case_scores(measure))
    return loss > max(_TOLERABLE_LOSS, margin)
