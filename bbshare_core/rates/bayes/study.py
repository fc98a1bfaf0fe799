"""A study: the parties' rows, their model and its prior; and what is worth knowing about them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.errors import listing
from bbshare_core.rates.bayes.matrices import blind_spots, correlation
from bbshare_core.rates.bayes.normal import Normal
from bbshare_core.rates.bayes.plan import Standing
from bbshare_core.rates.bayes.samples import Estimator, Model, Sample
from bbshare_core.rates.bayes.valuation import Valuation, estimate_fisher, value_samples

_FEW = 30  # rows beyond the number of parameters, below which estimates are rough


@dataclass(frozen=True, eq=False)
class Study:
    parameters: tuple[str, ...]
    samples: tuple[Sample, ...]
    prior: Normal
    estimator: Estimator = "model"
    notes: tuple[str, ...] = ()  # what was done to the rows on their way in

    @property
    def model(self) -> Model:
        return self.samples[0].model

    @property
    def parties(self) -> tuple[str, ...]:
        return tuple(sample.party for sample in self.samples)

    @cached_property
    def standing(self) -> Standing:
        fisher = estimate_fisher(self.samples, self.prior, self.estimator)
        return Standing(self.parties, fisher, self.prior, np.array([*map(len, self.samples)]))

    @cached_property
    def valuation(self) -> Valuation:
        return value_samples(self.samples, self.prior)

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        return (
            *singular_warnings(self.standing, self.parameters),
            *_few_rows(self),
            *_disagreements(self),
        )


def singular_warnings(standing: Standing, parameters: tuple[str, ...]) -> list[str]:
    blind = [
        f"'{party}' ({listing(np.array(parameters, dtype=object)[spots], 4)})"
        for party, spots in zip(standing.parties, map(blind_spots, standing.fisher), strict=True)
        if spots.any()
    ]
    if not blind:
        return []
    return [
        f"The rows of {', '.join(blind)} cannot pin down those parameters on their own: a feature "
        "is constant or follows from others there, or the rows are too few (the Fisher information "
        "is singular). So no fixed rates keep shares equal for ever. A plan for a given number of "
        "rows still holds, but leans more on the prior."
    ]


def value_warnings(study: Study) -> list[str]:
    shapley = study.valuation.shapley
    negative = [party for party, value in zip(study.parties, shapley, strict=True) if value < -1e-9]
    if not negative:
        return []
    return [
        f"The rows of {listing(negative)} have a negative value: they pull the model back from "
        "where the others' rows take it. Check that all parties measure the same thing. Shares "
        "come from the information that rows are expected to bring, which is never negative."
    ]


def _few_rows(study: Study) -> list[str]:
    """A mean with declared noise has nothing to estimate."""
    enough = len(study.parameters) + _FEW
    few = [
        sample.party
        for sample in study.samples
        if len(sample) < enough and (sample.model != "mean" or sample.declared_noise is None)
    ]
    if not few:
        return []
    # The standard error of a variance is √(2 / degrees of freedom) of it: 26% at `_FEW`.
    return [
        f"With fewer than {enough} rows from {listing(few)}, the worth of a row, and so the rows "
        "asked for, can easily be off by a quarter or more. Plan again when there are more."
    ]


def _disagreements(study: Study) -> list[str]:
    """Parties whose two Fisher estimates differ by more than twofold and more than by chance."""
    own = estimate_fisher(study.samples, study.prior, "model")
    outer = estimate_fisher(study.samples, study.prior, "scores")
    warnings = []
    for sample, ratio in zip(study.samples, map(_ratio, outer, own), strict=True):
        limit = max(2, np.exp(4 / np.sqrt(max(len(sample), 1))))
        if not 1 / limit <= ratio <= limit:
            cause = (
                "It may understate its noise, which raises its share, or its rows may conflict "
                "with the others' or with the prior."
                if ratio > 1
                else "It may overstate its noise, which lowers its share."
            )
            warnings.append(
                f"The rows of '{sample.party}' scatter {ratio:.3g} times as much around the joint "
                f"fit as the model expects, so the two estimates of their worth disagree. {cause}"
            )
    return warnings


def _ratio(outer: Floats, own: Floats) -> float:
    """The mean eigenvalue of own⁻¹ outer, over the directions that `own` informs."""
    if not own.any():
        return 1.0
    scale = np.sqrt(np.where(np.diag(own) > 0, np.diag(own), 1))
    inverse = np.linalg.pinv(correlation(own), rcond=1e-10, hermitian=True)
    return float(
        (inverse * outer / np.outer(scale, scale)).sum() / (inverse * correlation(own)).sum()
    )
