import numpy as np
import pytest

from bbshare_core.charts.beliefs import outline
from bbshare_core.errors import InputError
from bbshare_core.rates.bayes.normal import standard_prior
from bbshare_core.rates.bayes.samples import PartySample
from bbshare_core.rates.bayes.study import Study, value_warnings
from bbshare_core.rates.bayes.valuation import estimate_fisher


def regression(name, rows, deviation, declared=None, slope=1.0):
    rng = np.random.default_rng(ord(name))
    x = rng.normal(size=(rows, 1))
    noise = None if declared is None else np.array([[declared**2]])
    return PartySample(
        name, "linear", x, slope * x[:, 0] + deviation * rng.normal(size=rows), noise
    )


def study_of(*samples):
    return Study(("slope",), samples, standard_prior(1))


def test_honest_parties_raise_no_warning():
    study = study_of(regression("A", 200, 1), regression("B", 200, 2, declared=2))
    assert not study.warnings
    assert not value_warnings(study)
    assert study.samples[0].noise[0, 0] == pytest.approx(1, rel=0.25)


def test_understated_noise_inflates_the_outer_product_and_is_flagged():
    study = study_of(regression("A", 20_000, 1), regression("B", 20_000, 2, declared=1))
    assert estimate_fisher(study.samples, study.prior, "scores")[1, 0, 0] == pytest.approx(
        4, rel=0.1
    )
    (warning,) = study.warnings
    assert "'B'" in warning
    assert "understate its noise" in warning


def test_conflicting_rows_have_a_negative_value_but_a_positive_share():
    study = study_of(regression("A", 50, 1, slope=6), regression("B", 50, 1, slope=-3))
    assert study.valuation.shapley[1] < 0 < study.standing.shares_at(study.standing.counts)[1]
    assert "'B' have a negative value" in value_warnings(study)[0]


def test_few_rows_warn_and_too_few_are_refused_unless_noise_is_declared():
    plenty = regression("A", 50, 1)
    assert "from 'B'" in study_of(plenty, regression("B", 1, 1, declared=1)).warnings[0]
    with pytest.raises(InputError, match=r"party 'B': it has too few rows \(1\)"):
        _ = study_of(plenty, regression("B", 1, 1)).standing


def test_a_party_without_noise_is_refused():
    with pytest.raises(InputError, match="give its target exactly"):
        _ = regression("A", 50, 0).noise
    with pytest.raises(InputError, match="constant or follows"):
        _ = PartySample("A", "mean", np.array([[0.1, 1], [0.1, 2], [0.1, 4]]), np.zeros(3)).noise


def test_the_drawn_ellipse_holds_95_percent():
    x = np.array([[1.0, 2], [1, 3], [1, 5]])
    sample = PartySample("A", "linear", x, np.ones(3), np.eye(1))
    belief = Study(("a", "b"), (sample,), standard_prior(2)).valuation.joint_posterior
    offsets = outline(belief, [1, 0])[::-1].T - belief.mean
    assert ((offsets @ belief.precision) * offsets).sum(axis=1) == pytest.approx(5.99146, rel=1e-5)
