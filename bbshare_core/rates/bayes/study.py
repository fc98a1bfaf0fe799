"""A study of the parties' rows under one model and prior, and warnings about its results."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.errors import listing
from bbshare_core.rates.bayes.matrices import correlation, undetermined_parameters
from bbshare_core.rates.bayes.normal import Normal
from bbshare_core.rates.bayes.plan import Standing
from bbshare_core.rates.bayes.samples import Estimator, Model, PartySample
from bbshare_core.rates.bayes.valuation import Valuation, estimate_fisher, value_samples

_FEW = 30  # rows beyond the number of parameters, below which estimates are rough


@dataclass(frozen=True, eq=False)
class Study:
    """The parties' rows, with the names of the model's parameters and their prior."""

    parameters: tuple[str, ...]
    samples: tuple[PartySample, ...]
    prior: Normal
    estimator: Estimator = "model"
    notes: tuple[str, ...] = ()  # how the rows were prepared, such as what was left out
    target: str | None = None  # the column that is predicted, if the rows come from tables
    columns: tuple[str, ...] | None = None  # those that are features, likewise

    @property
    def model(self) -> Model:
        """The kind of model, which all parties share."""
        return self.samples[0].model

    @property
    def parties(self) -> tuple[str, ...]:
        """The parties' names, in order."""
        return tuple(sample.party for sample in self.samples)

    @cached_property
    def standing(self) -> Standing:
        """Each party's number of rows and the estimated information in one row."""
        fisher = estimate_fisher(self.samples, self.prior, self.estimator)
        return Standing(self.parties, fisher, self.prior, np.array([*map(len, self.samples)]))

    @cached_property
    def valuation(self) -> Valuation:
        """The value of every coalition's actual rows. It can be slow for logistic regression."""
        return value_samples(self.samples, self.prior)

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """Reasons to doubt a plan for this study."""
        return (
            *singular_warnings(self.standing, self.parameters),
            *_copies(self),
            *_few_rows(self),
            *_disagreements(self),
        )


def singular_warnings(standing: Standing, parameters: tuple[str, ...]) -> list[str]:
    """Return a warning if some party's rows alone cannot determine all `parameters`."""
    singular = [
        f"'{party}' ({listing(np.array(parameters, dtype=object)[spots], 4)})"
        for party, spots in zip(
            standing.parties, map(undetermined_parameters, standing.fisher), strict=True
        )
        if spots.any()
    ]
    if not singular:
        return []
    return [
        f"The rows of {', '.join(singular)} cannot determine those parameters alone: a feature "
        "is constant or follows from others there, or the rows are too few (the Fisher information "
        "is singular). So no fixed rates keep shares equal indefinitely. A plan for a given number "
        "of rows still holds, but depends more on the prior."
    ]


def value_warnings(study: Study) -> list[str]:
    """Return a warning if some party's rows have a negative Shapley value."""
    shapley = study.valuation.shapley
    negative = [party for party, value in zip(study.parties, shapley, strict=True) if value < -1e-9]
    if not negative:
        return []
    return [
        f"The rows of {listing(negative)} have a negative value: they pull the model back from "
        "where the others' rows take it. Check that all parties measure the same thing. Shares "
        "come from the information that rows are expected to bring, which is never negative."
    ]


def _copies(study: Study) -> list[str]:
    """Return a warning for each group of parties that have the same rows, in any order."""
    groups: dict[bytes, list[str]] = {}
    for sample in (sample for sample in study.samples if len(sample) > 2):
        rows = np.column_stack([sample.x, sample.y])
        groups.setdefault(rows[np.lexsort(rows.T)].tobytes(), []).append(sample.party)
    return [
        f"{listing(names)} have the same rows. Each is valued as new data, at the other parties' "
        "expense, so keep only one of them."
        for names in groups.values()
        if len(names) > 1
    ]


def _few_rows(study: Study) -> list[str]:
    """Warn of parties with few rows. A mean with declared noise is exempt: nothing is estimated."""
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


def _disagreements(study: Study) -> Iterator[str]:
    """Warn of parties whose two Fisher estimates differ more than twofold, and not by chance."""
    own = estimate_fisher(study.samples, study.prior, "model")
    outer = estimate_fisher(study.samples, study.prior, "scores")
    for sample, ratio in zip(study.samples, map(_ratio, outer, own), strict=True):
        limit = max(2, np.exp(4 / np.sqrt(max(len(sample), 1))))
        if not 1 / limit <= ratio <= limit:
            cause = (
                "It may understate its noise, which raises its share, or its rows may conflict "
                "with the others' or with the prior."
                if ratio > 1
                else "It may overstate its noise, which lowers its share."
            )
            yield (
                f"The rows of '{sample.party}' scatter {ratio:.3g} times as much around the joint "
                f"fit as the model expects, so the two estimates of their worth disagree. {cause}"
            )


def _ratio(outer: Floats, own: Floats) -> float:
    """Return the mean eigenvalue of own⁻¹ outer, over the directions that `own` informs."""
    if not own.any():
        return 1.0
    scale = np.sqrt(np.where(np.diag(own) > 0, np.diag(own), 1))
    inverse = np.linalg.pinv(correlation(own), rcond=1e-10, hermitian=True)
    return float(
        (inverse * outer / np.outer(scale, scale)).sum() / (inverse * correlation(own)).sum()
    )
