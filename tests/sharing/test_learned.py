import numpy as np

from bbshare_core.sharing.ensemble import combine
from bbshare_core.sharing.methods import Method
from bbshare_core.sharing.predictions import make_predictions
from tests.reference import reference

LEARNED = Method("learned")


def test_reference_weights():
    cases = reference("sharing")
    row = next(row for row in cases["ensembles"] if row["method"] == "learned")
    ensemble = combine(make_predictions(cases["probabilities"], cases["labels"]), LEARNED)
    np.testing.assert_allclose(ensemble.weights, row["weights"], atol=1e-8)
    np.testing.assert_allclose(ensemble.shares, row["shares"], atol=1e-8)
