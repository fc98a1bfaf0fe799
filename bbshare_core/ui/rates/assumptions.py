"""The prior, the parties' noise and the estimate of Fisher information, each behind a fold."""

import numpy as np
import streamlit as st

from bbshare_core.rates.assumptions import edited_prior, with_noise
from bbshare_core.rates.bayes.matrices import correlation
from bbshare_core.rates.bayes.samples import Estimator
from bbshare_core.rates.bayes.study import Study
from bbshare_core.rates.changes import EditRates
from bbshare_core.rates.setup import RatesInputs
from bbshare_core.rates.tables import INTERCEPT
from bbshare_core.ui.rates import inputs
from bbshare_core.ui.rates.grid import Cells, grid, names_column, number_column
from bbshare_core.ui.widgets import bound, change_button, lazy_fold

_ESTIMATORS: dict[Estimator, tuple[str, str]] = {
    "model": ("The model's own", "From each party's features and noise. Recommended."),
    "scores": (
        "The outer product of scores",
        "From how far rows lie from the joint fit. It rewards a party that understates its noise.",
    ),
}


def assumptions(chosen: RatesInputs, study: Study) -> None:
    """Draw the folds in which the prior and the noise are edited."""
    lazy_fold("Prior: what is known before any rows", _prior, chosen, study)
    lazy_fold("Noise, and the worth of a row", _noise_and_estimator, chosen, study)


def _noise_and_estimator(chosen: RatesInputs, study: Study) -> None:
    if study.model != "logistic":
        _noise(chosen, study)
    st.radio(
        "Estimate of the information in one row (Fisher information)",
        _ESTIMATORS,
        format_func=lambda name: _ESTIMATORS[name][0],
        captions=[caption for _, caption in _ESTIMATORS.values()],
        **bound("rates estimator", chosen.estimator, lambda e: inputs.change(estimator=e)),
    )


def _prior(chosen: RatesInputs, study: Study) -> None:
    names, covariance = study.parameters, study.prior.covariance
    mean, deviations = study.prior.mean.tolist(), np.sqrt(np.diag(covariance)).tolist()
    correlations = correlation(covariance).round(12) + 0.0

    def set_margins(cells: Cells) -> None:
        inputs.change(prior=edited_prior(names, cells[1], cells[2], correlations))

    def set_correlations(cells: Cells) -> None:
        typed = np.array(cells[1:], dtype=np.float64)
        mirrored = np.where(typed != correlations, typed, typed.T)
        np.fill_diagonal(mirrored, 1)
        inputs.change(prior=edited_prior(names, mean, deviations, mirrored))

    st.caption(
        "A best guess for each parameter, and how far off it may be. A wider prior raises every "
        "party's value alike, and so brings percentages closer together: agree on it beforehand."
        + (" The intercept is the prediction for an average row." if INTERCEPT in names else "")
    )
    parameters = names_column("Parameter", names)
    margins = [number_column("Mean", mean), number_column("Standard deviation", deviations)]
    grid("Prior", [parameters, *margins], set_margins)
    if len(names) > 1 and st.toggle(
        "Correlations", value=not np.allclose(correlations, np.eye(len(names)))
    ):
        columns = [number_column(*pair) for pair in zip(names, correlations.tolist(), strict=True)]
        grid("Prior correlations", [parameters, *columns], set_correlations)
    edited = chosen.prior is not None and chosen.prior.parameters == names
    change_button("Back to the default prior", EditRates({"prior": None}), disabled=not edited)


def _noise(chosen: RatesInputs, study: Study) -> None:
    def declare(cells: Cells) -> None:
        noise = {party: sd for party, sd in zip(*cells, strict=True) if sd is not None}
        with_noise(study, noise)
        inputs.change(noise=tuple(noise.items()))

    declared = [dict(chosen.noise).get(party) for party in study.parties]
    column = number_column("Declared noise (standard deviation)", declared, required=False)
    st.caption(
        "Noise is the typical error of a party's measurements or target. Unless it is declared "
        "here or known to the generator, it is estimated from the party's own rows."
    )
    grid("Declared noise", [names_column("Party", study.parties), column], declare)
