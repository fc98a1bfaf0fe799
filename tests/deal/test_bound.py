import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbshare_core import Bound, InputError, Method, Terms, settle, typed_shares
from bbshare_core.deal.guarantee import bound_inputs, bound_of, ensemble_bound, epsilon_drops
from bbshare_core.valuation.ensemble import combine
from tests.reference import reference
from tests.strategies import coarse_predictions, seeds


@pytest.mark.parametrize("case", reference("sharing")["bounds"])
def test_reference_bounds(case):
    bound = Bound(**{key: x for key, x in case.items() if key not in ("alpha_star", "epsilon")})
    assert bound.alpha_star == pytest.approx(case["alpha_star"], abs=1e-5)
    assert bound.epsilon == pytest.approx(case["epsilon"], abs=1e-8)
    assert bound.vacuous == (case["epsilon"] >= 1)


rows = st.integers(1, 10**6)


@given(st.builds(Bound, rows, rows, st.floats(0.1, 300), st.floats(0, 2), st.floats(0, 1)))
def test_alpha_star_beats_every_point_of_a_fine_grid(bound):
    assert bound.epsilon <= bound.terms(np.linspace(0, 1, 5001)).sum(axis=0).min() + 1e-12


@pytest.mark.parametrize(
    "inputs",
    [
        (0, 0, 1, 1, 0),
        (-1, 5, 1, 1, 0),
        (5, 5, 0, 1, 0),
        (5, 5, 1, 2.1, 0),
        (5, 5, 1, 1, float("nan")),
        (5, 5, 1, 1, 0, 1),
    ],
)
def test_inputs_out_of_range_are_refused(inputs):
    with pytest.raises(InputError):
        Bound(*inputs)


@given(seeds, st.sampled_from(["mwu", "optimal", "knowledge"]))
def test_proposition_1_without_its_sampling_term_is_the_measured_error(seed, method):
    found = ensemble_bound(combine(coarse_predictions(seed), Method(method)), 0.05)
    assert found.weighted_error + found.covariance == pytest.approx(found.measured)
    assert found.bound > found.measured


def test_the_drop_in_epsilon_runs_from_no_payment_to_the_whole_ensemble():
    settlement = settle(typed_shares({"a": 0.2, "b": 0.8}, 1000), Terms(price=10))
    payments, drops = epsilon_drops(settlement, 0, Bound(500, 77, 10, 1, 0.1))
    assert (payments[0], drops[0], payments[-1]) == (0, 0, pytest.approx(6))
    assert drops[-1] == Bound(500, 250, 10, 1, 0.1).epsilon - Bound(500, 1000, 10, 1, 0.1).epsilon


def test_edits_take_priority_over_estimates():
    settlement = settle(typed_shares({"a": 0.2, "b": 0.8}, 1000))
    estimates = {"own_rows": [10, 20], "divergence": [1, 1.5], "vc_dim": [100, 200]}
    edits = {"": {"vc_factor": 0.5, "ensemble_error": 0.3}, "b": {"vc_dim": 7, "reward_rows": 3}}
    a, b = bound_inputs(settlement, estimates, edits)
    assert bound_of("a", a) == Bound(10, 250, 50, 1, 0.3)
    assert bound_of("b", b) == Bound(20, 3, 7, 1.5, 0.3)
