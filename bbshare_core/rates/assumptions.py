"""What a user can specify beyond the rows: the prior, and each party's noise."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from bbshare_core.errors import InputError, check_known, listing
from bbshare_core.rates.bayes.normal import Normal, make_prior
from bbshare_core.rates.bayes.samples import PartySample
from bbshare_core.rates.bayes.study import Study
from bbshare_core.rates.setup import EditedPrior, RatesInputs


def with_prior(study: Study, prior: Normal, place: str = "prior") -> Study:
    """Return the study with another prior. `place` names the prior in an error."""
    check_prior_size(prior, study.parameters, place)
    return replace(study, prior=prior)


def check_prior_size(prior: Normal, parameters: tuple[str, ...], place: str) -> None:
    """Raise an `InputError` about `place` unless the prior has one entry per parameter."""
    if len(prior.mean) != len(parameters):
        raise InputError(
            place,
            f"the prior has {len(prior.mean)} parameters, and the model has {len(parameters)}.",
            f"Give it these, in order: {listing(parameters, len(parameters))}.",
        )


def with_noise(study: Study, deviations: Mapping[str, float]) -> Study:
    """Return the study with some parties' noise declared, as standard deviations by party.

    For a Gaussian mean, the same deviation applies to each of the party's measurements.
    """
    if deviations and study.model == "logistic":
        raise InputError("noise", "logistic regression has none to declare.", "Leave it out.")
    check_known(deviations, study.parties, "noise")

    def with_declared_noise(sample: PartySample) -> PartySample:
        if (deviation := deviations.get(sample.party)) is None:
            return sample
        if not 1e-40 < deviation < 1e40:
            raise InputError(
                f"noise of '{sample.party}'",
                f"it is {deviation:g}.",
                "Give a standard deviation above 0, or leave it to be estimated.",
            )
        size = len(study.parameters) if study.model == "mean" else 1
        return replace(sample, declared_noise=deviation**2 * np.eye(size))

    return replace(study, samples=tuple(map(with_declared_noise, study.samples)))


def with_assumptions(study: Study, inputs: RatesInputs) -> Study:
    """Return the study with the stored assumptions that apply to its parties and parameters."""
    notes = list(study.notes)
    if inputs.prior and inputs.prior.parameters == study.parameters:
        study = with_prior(study, make_prior(inputs.prior.mean, inputs.prior.covariance))
        notes.append("The prior is edited.")
    noise = {party: deviation for party, deviation in inputs.noise if party in study.parties}
    if noise and study.model != "logistic":
        study = with_noise(study, noise)
        notes.append(f"Noise is declared for {listing(noise)}.")
    if inputs.estimator == "scores":
        notes.append("The worth of a row is estimated from the outer product of scores.")
    return replace(study, estimator=inputs.estimator, notes=tuple(notes))


def edited_prior(
    parameters: tuple[str, ...], mean: object, deviations: object, correlations: object
) -> EditedPrior:
    """Return a checked prior from `mean` (k,), standard `deviations` (k,) and `correlations`."""
    scale = np.array(deviations, dtype=np.float64)
    for name, deviation in zip(parameters, scale, strict=True):
        if not 0 < deviation < 1e40:
            raise InputError(
                f"prior of '{name}'",
                f"a standard deviation of {deviation:g} gives no positive definite covariance.",
                "Give a number above 0.",
            )
    covariance = np.array(correlations, dtype=np.float64) * np.outer(scale, scale)
    prior = make_prior(mean, covariance)
    return EditedPrior(
        parameters=parameters, mean=prior.mean.tolist(), covariance=covariance.tolist()
    )
