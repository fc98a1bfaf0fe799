from dataclasses import replace

import numpy as np
import pytest

from bbshare_core.assurance.intervals import intervals, share_intervals
from bbshare_core.assurance.quality import quality
from bbshare_core.deal.settlement import settle
from bbshare_core.deal.terms import Terms
from bbshare_core.errors import InputError
from bbshare_core.valuation.contributions import typed_shares
from bbshare_core.valuation.ensemble import combine
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.methods.choice import Method
from bbshare_core.valuation.predictions import make_predictions
from bbshare_core.valuation.scoring import wilson_interval
from tests.support.labels import with_labels

FULL = generate_predictions(4, 600, 4)
FEW = with_labels(FULL, 60, 0)


def width(ends):
    return (ends[:, 1] - ends[:, 0]).mean()


@pytest.mark.parametrize(
    ("name", "kind"),
    [("average", "measured"), ("learned", "cross-validated"), ("optimal", "upper bound")],
)
def test_an_accuracy_says_what_kind_it_is(name, kind):
    found = quality(combine(FEW, Method(name)))
    assert found.kind == kind
    assert kind in found.sentence
    assert 0 < found.low < found.score <= found.high <= 1


def test_no_labels_give_no_accuracy():
    assert quality(combine(make_predictions(FULL.probabilities), Method("average"))) is None


def test_an_accuracy_mentions_classes_without_a_label():
    some = make_predictions(FULL.probabilities, np.where(FULL.labels < 2, FULL.labels, -1))
    assert "leave out 2 classes" in quality(combine(some, Method("average"))).sentence


@pytest.mark.parametrize(("right", "count"), [(0, 10), (81, 100), (7, 7)])
def test_wilson_interval_matches_scipy(right, count):
    from scipy.stats import binomtest

    expected = binomtest(right, count).proportion_ci(method="wilson")
    assert wilson_interval(right / count, count) == pytest.approx(tuple(expected), abs=1e-6)


@pytest.mark.parametrize("name", ["learned", "optimal"])
def test_intervals_cover_the_all_label_shares_and_stay_narrow(name):
    truth = combine(FULL, Method(name)).shares
    ends = np.array(
        [share_intervals(combine(with_labels(FULL, 60, s), Method(name))).shares for s in range(20)]
    )
    assert ((ends[..., 0] <= truth) & (truth <= ends[..., 1])).mean() >= 0.9
    assert np.mean([width(pair) for pair in ends]) < 0.22


def test_without_labels_an_interval_is_the_standard_error_of_the_mean_weight():
    ensemble = combine(FULL, Method("majority"))
    spread = share_intervals(ensemble)
    expected = 2 * 1.96 * ensemble.weights.std(axis=1) / np.sqrt(FULL.cases)
    np.testing.assert_allclose(np.diff(spread.shares).ravel(), expected, rtol=0.04)
    assert spread.labels_to_halve is None


def test_the_advised_number_of_labels_halves_the_intervals():
    full = generate_predictions(4, 4_000, 4)
    before = share_intervals(combine(with_labels(full, 100, 0), Method("optimal")))
    more = with_labels(full, 100 + before.labels_to_halve, 0)
    after = share_intervals(combine(more, Method("optimal")))
    assert width(after.shares) / width(before.shares) == pytest.approx(0.5, abs=0.06)


def test_equal_shares_by_rule_are_certain():
    spread = intervals(settle(FULL, Terms(Method("average"))))
    np.testing.assert_allclose(spread.shares, 0.25)
    np.testing.assert_allclose(spread.rewards, 1)
    np.testing.assert_allclose(spread.top_chance, 0.25)


def test_identical_parties_are_equally_likely_to_be_top():
    copies = make_predictions(FULL.probabilities[[0, 3, 3]], FEW.labels)
    chance = intervals(settle(copies, Terms(Method("majority")))).top_chance
    np.testing.assert_allclose(chance, [0, 0.5, 0.5], atol=1e-9)


@pytest.mark.parametrize(
    "changes",
    [
        {"payments": {"Party 1": "max"}},
        {"payments": {"Party 1": float(settle(FEW, Terms(price=100)).max_payments[0])}},
        {"budgets": {"Party 1": 5.0}},
        {"budgets": {"Party 1": 5.0}, "reinvest": True},
        {"budgets": {"Party 1": 5.0}, "scheme": "baseline"},
    ],
)
def test_intervals_contain_the_settlement_under_any_terms(changes):
    settlement = settle(FEW, replace(Terms(price=100), **changes))
    spread = intervals(settlement)
    for name in ("shares", "rewards", "net_payoffs"):
        ends, point = getattr(spread, name), getattr(settlement, name)
        assert ((ends[:, 0] <= point) & (point <= ends[:, 1])).all()
        assert width(ends) > 0
    assert spread.top_chance.sum() == pytest.approx(1)


def test_intervals_do_not_depend_on_the_order_of_parties():
    backwards = make_predictions(FEW.probabilities[::-1], FEW.labels)
    first, second = intervals(settle(FEW)), intervals(settle(backwards))
    np.testing.assert_allclose(first.rewards, second.rewards[::-1], atol=1e-7)
    np.testing.assert_allclose(first.top_chance, second.top_chance[::-1], atol=1e-7)


def test_typed_shares_are_refused():
    with pytest.raises(InputError, match="typed"):
        intervals(settle(typed_shares({"A": 1, "B": 2})))
