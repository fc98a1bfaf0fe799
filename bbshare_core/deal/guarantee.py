"""What the paper's two propositions say about one settlement."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import log, sqrt
from typing import Any

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.deal.bound import DEFAULT_DELTA, MOST_ROWS, Bound
from bbshare_core.deal.settlement import Settlement, rows_of
from bbshare_core.errors import InputError
from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.valuation.label_weights import labelled_cases
from bbshare_core.valuation.votes import on_label

PARTY_INPUTS = ("own_rows", "reward_rows", "divergence", "vc_dim")

# Defaults for inputs that predictions do not reveal: a modest data set and a small model.
_ASSUMED = {"own_rows": 10_000.0, "divergence": 0.5, "vc_dim": 100.0}
_ASSUMED_ERROR = 0.1
_SMALL_VC_DIMS = (20, 10, 5, 3)
_TIMES_THE_ROWS = (1, 10, 100, 1_000, 10_000)


def ensemble_error(ensemble: Ensemble) -> float | None:
    """Return L, the mean of 1 − the probability given to the label, or None without labels."""
    predictions = ensemble.predictions
    if not predictions.label_count:
        return None
    known = labelled_cases(predictions)
    on_truth = on_label(ensemble.probabilities[known.cases], known.labels)
    return float(np.clip(1 - known.mean(on_truth), 0, 1))


def bound_inputs(
    settlement: Settlement,
    estimates: Mapping[str, Sequence[float]] | None,
    edits: Mapping[str, Mapping[str, float]],
) -> list[dict[str, float]]:
    """Return the inputs of `Bound` for each party.

    The user's `edits` come first, then a simulation's `estimates`, and then assumed defaults.
    `edits` is keyed by party name, and its "" entry holds δ, the ensemble's error and the VC factor
    c. `estimates` holds one value per party for each input.
    """
    common = common_inputs(settlement, edits)
    factor = common.pop("vc_factor")
    inputs = []
    for party, name in enumerate(settlement.parties):
        own = {key: values[party] for key, values in estimates.items()} if estimates else _ASSUMED
        derived = {"reward_rows": settlement.reward_rows[party], "vc_dim": factor * own["vc_dim"]}
        edited = {key: value for key, value in edits.get(name, {}).items() if key in PARTY_INPUTS}
        inputs.append({key: float(x) for key, x in {**own, **derived, **common, **edited}.items()})
    return inputs


def common_inputs(
    settlement: Settlement, edits: Mapping[str, Mapping[str, float]]
) -> dict[str, float]:
    """Return the inputs that all parties share: the ensemble's error, δ and the VC factor."""
    ensemble = settlement.contributions.ensemble
    error = ensemble_error(ensemble) if ensemble else None
    defaults = {
        "ensemble_error": _ASSUMED_ERROR if error is None else error,
        "delta": DEFAULT_DELTA,
        "vc_factor": 1.0,
    }
    return {key: edits.get("", {}).get(key, default) for key, default in defaults.items()}


def bound_of(party: str, inputs: Mapping[str, float]) -> Bound:
    """Return the bound for one party's `inputs`. An error about an input names the party."""
    rows = {key: round(inputs[key]) for key in ("own_rows", "reward_rows")}
    given: dict[str, Any] = {**inputs, **rows}
    try:
        return Bound(**given)
    except InputError as error:
        raise InputError(f"party '{party}', {error.place}", error.cause, error.fix) from error


@dataclass(frozen=True)
class SmallModel:
    """A what-if in which every party has a small model, and `times` as many rows of each kind."""

    vc_dim: int
    times: int

    def edits(self, bound: Bound) -> dict[str, Any]:
        """Return the inputs of `bound` that it changes."""
        rows = {key: self.times * getattr(bound, key) for key in ("own_rows", "reward_rows")}
        return {"vc_dim": self.vc_dim} | (rows if self.times > 1 else {})


def small_model(bounds: Sequence[Bound]) -> SmallModel | None:
    """Return the largest small model for which no bound is vacuous, with more rows only if needed.

    There is none if the divergence and the ensemble's error alone make a bound vacuous.
    """
    most_rows = max(max(bound.own_rows, bound.reward_rows) for bound in bounds)
    for times, vc_dim in product(_TIMES_THE_ROWS, _SMALL_VC_DIMS):
        model = SmallModel(vc_dim, times)
        if times * most_rows > MOST_ROWS:
            break
        if not any(replace(bound, **model.edits(bound)).vacuous for bound in bounds):
            return model
    return None


def epsilon_drops(
    settlement: Settlement, party: int, bound: Bound, points: int = 41
) -> tuple[Floats, Floats]:
    """Return payments from 0 to the party's maximum, and Δε at each (the paper's Appendix D.2.1).

    Δε is ε without paying minus ε at that payment, each at its own α*. It can be slightly negative,
    and is NaN where the party would have no rows at all.
    """
    rewards = np.linspace(settlement.allocation.base_rewards[party], 1, points)
    epsilons = [
        replace(bound, reward_rows=rows).epsilon if rows or bound.own_rows else np.nan
        for rows in rows_of(rewards, settlement.contributions.cases).tolist()
    ]
    return np.linspace(0, settlement.max_payments[party], points), epsilons[0] - np.array(epsilons)


@dataclass(frozen=True)
class EnsembleBound:
    """The paper's Proposition 1: three terms that bound the ensemble's error."""

    weighted_error: float  # Σ share × error
    sampling: float  # sqrt(2 log(2/δ) / T) Σ error
    covariance: float  # Σ cov(weight, error): negative when weight goes to whoever is right
    measured: float  # the ensemble's actual error on the labelled cases

    @property
    def bound(self) -> float:
        """The sum of the terms. The error is at most this with probability 1 − nδ."""
        return self.weighted_error + self.sampling + self.covariance


def ensemble_bound(ensemble: Ensemble, delta: float) -> EnsembleBound | None:
    """Return the bound estimated on the T labelled cases, or None without labels or weights.

    Chosen labels are weighted, and T is their effective number. A party's error is on the cases
    that it answered, or 1 if none of those has a label. It has no weight on the other cases, so
    its loss there can be taken to be that error, and the proposition applies unchanged.
    """
    measured = ensemble_error(ensemble)
    if measured is None or ensemble.weights is None:
        return None
    predictions = ensemble.predictions
    known = labelled_cases(predictions)
    losses = 1 - on_label(predictions.probabilities, predictions.labels)[:, known.cases]
    weights, answered = ensemble.weights[:, known.cases], predictions.answered[:, known.cases]
    shares, parts = known.mean(weights), known.mean(answered.astype(np.float64))
    errors = np.divide(known.mean(losses * answered), parts, np.ones(len(parts)), where=parts > 0)
    deviations = (losses - errors[:, None]) * answered
    return EnsembleBound(
        float(shares @ errors),
        sqrt(2 * log(2 / delta) / known.effective_count) * float(errors.sum()),
        float(known.mean((weights - shares[:, None]) * deviations).sum()),
        measured,
    )


def joint_confidence(bounds: Sequence[Bound]) -> float:
    """Return 1 − nδ, a lower limit on the probability that all parties' bounds hold at once."""
    return max(0.0, 1 - sum(bound.delta for bound in bounds))
