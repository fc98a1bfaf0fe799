"""The posterior q(y | x): the probability of each class, given the parties' predictions on a case.

All fitting is done on a sample of bounded size (see `sampling`). The predictions are turned into
features (`features`), six base models estimate the class from them (`base_models`), and
cross-validation decides how much each base model counts (`pooling`). Only NumPy is needed.
"""

from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Floats, Ints, blocks, read_only
from bbshare_core.parallel import in_parallel
from bbshare_core.valuation.cache import cached_by_digest
from bbshare_core.valuation.label_weights import labelled_cases
from bbshare_core.valuation.methods.learned.base_models import fit_base_models, prepare
from bbshare_core.valuation.methods.learned.features import fit_scaler
from bbshare_core.valuation.methods.learned.pooling import fit_exponents, pool
from bbshare_core.valuation.methods.learned.sampling import choose_sample, sample_size
from bbshare_core.valuation.predictions import Predictions

_CACHE_BYTES = 500_000_000


@dataclass(frozen=True, eq=False)
class LabelPosterior:
    """The estimated probability of each class on each case."""

    probabilities: Floats  # (cases, classes); NaN for cases that were not estimated
    validated: Ints  # the sample's labelled cases, sorted; each is estimated without its own label


def estimate_posterior(predictions: Predictions, every_case: bool = False) -> LabelPosterior:
    """Return the estimated class probabilities of the unlabelled and the cross-validated cases.

    With `every_case`, labelled cases outside the sample are estimated too. Visitors who open the
    same predictions at the same time wait for a single fit.
    """
    # Usually the sample holds every labelled case, and then both kinds of call share one fit.
    return _posterior(
        predictions, every_case and predictions.label_count > sample_size(predictions)
    )


@cached_by_digest(_CACHE_BYTES, lambda posterior: posterior.probabilities.nbytes, wait=True)
def _posterior(predictions: Predictions, every_case: bool) -> LabelPosterior:
    probabilities = predictions.probabilities
    sample = choose_sample(predictions)
    known, labels = np.arange(len(sample.labels)), sample.labels
    weights = labelled_cases(predictions, sample.cases).weights
    weights = np.ones(len(known)) if weights is None else weights
    tables = probabilities.take(sample.cases, axis=1)  # indexing would interleave the parties
    scaler = fit_scaler(tables)
    features = scaler.transform(tables)
    prepared = prepare(features)

    models = fit_base_models(prepared, known, labels, weights)
    evidence = models.log_probabilities(features)
    for fold in np.unique(sample.folds):
        held_out = sample.folds == fold
        kept = known[~held_out]
        fold_models = fit_base_models(prepared, kept, labels[kept], weights[kept])
        evidence[known[held_out]] = fold_models.log_probabilities(features.select(known[held_out]))
    exponents, held_out_exponents = fit_exponents(evidence[known], labels)

    posterior = np.full(probabilities.shape[1:], np.nan)
    posterior[sample.cases] = pool(evidence, exponents)
    posterior[sample.cases[known]] = pool(evidence[known], held_out_exponents)
    wanted = ~predictions.labelled | every_case
    wanted[sample.cases] = False
    rest = np.flatnonzero(wanted)

    def estimate(block: slice) -> None:
        features = scaler.transform(probabilities.take(rest[block], axis=1))
        posterior[rest[block]] = pool(models.log_probabilities(features), exponents)

    in_parallel(estimate, blocks(len(rest), len(sample.cases)))
    return LabelPosterior(read_only(posterior), read_only(np.sort(sample.cases[known])))
