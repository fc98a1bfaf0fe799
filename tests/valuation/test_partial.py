"""Deals in which a party answers only some of the cases."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bbshare_core import InputError, Method, make_predictions
from bbshare_core.valuation.cautions import cautions
from bbshare_core.valuation.ensemble import weigh
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.measures import AUC
from bbshare_core.valuation.methods.registry import METHODS
from bbshare_core.valuation.scoring import best_alone, scores_alone
from tests.reference import reference
from tests.strategies import coarse_predictions, seeds
from tests.support.incomplete import with_gaps
from tests.support.labels import with_labels
from tests.support.rare_deals import joined_by, linear_models, rare_deal

COMPLETE = reference("complete")  # computed by the release that knew no gaps
SKILL = Method("skill")
WEIGHTINGS = [*map(Method, METHODS.keys() - {"skill"}), Method("optimal", regulariser=0.05)]
weightings = st.sampled_from(sorted(WEIGHTINGS, key=repr))
RARE = rare_deal(linear_models(), 0.15, 2.0, 150, seed=1)
HALF = np.arange(RARE.cases) % 2 == 0


def gappy(seed, **sizes):
    """Random gaps. Every party and every case keeps an answer."""
    full = coarse_predictions(seed, **sizes)
    parties, cases, _ = full.probabilities.shape
    answered = np.random.default_rng(seed).random((parties, cases)) < 0.5
    answered[np.arange(cases) % parties, np.arange(cases)] = True
    return make_predictions(full.probabilities, full.labels, answered=answered)


@pytest.mark.parametrize("name", METHODS)
def test_a_deal_without_gaps_keeps_its_shares_and_its_digest(name):
    assert coarse_predictions(0).digest == COMPLETE["digest"]
    for classes, shares in enumerate(COMPLETE["shares"][name], 2):
        deal = with_labels(generate_predictions(3, 400, classes, 0.6, seed=1), 100, 0)
        np.testing.assert_allclose(weigh(deal, Method(name)).shares, shares, rtol=0, atol=1e-9)


@given(seeds, st.sampled_from(list(METHODS)))
def test_stating_that_everyone_answered_changes_nothing(seed, name):
    plain = coarse_predictions(seed, cases=60)
    stated = make_predictions(
        plain.probabilities,
        plain.labels,
        answered=np.ones((4, 60), bool),
        chances=np.full(60, np.nan),
    )
    assert stated.digest == plain.digest
    first, second = (weigh(each, Method(name)) for each in (plain, stated))
    assert np.array_equal(first.shares, second.shares)
    assert np.array_equal(first.probabilities, second.probabilities)


@given(seeds, weightings)
def test_a_party_has_no_weight_on_a_case_that_it_did_not_answer(seed, method):
    ensemble = weigh(deal := gappy(seed), method)
    assert (ensemble.weights[~deal.answered] == 0).all()
    assert (ensemble.weights >= 0).all()
    np.testing.assert_allclose(ensemble.weights.sum(axis=0), 1)


@given(seeds, weightings)
def test_a_case_is_shared_as_if_those_that_answered_it_were_the_whole_deal(seed, method):
    deal = gappy(seed)
    weights = weigh(deal, method).weights
    for case in np.flatnonzero(deal.labelled & (deal.answered.sum(axis=0) > 1)):
        among = deal.answered[:, case]
        alone = make_predictions(deal.probabilities[among, case, None], [deal.labels[case]])
        np.testing.assert_allclose(weights[among, case], weigh(alone, method).shares, atol=1e-9)


@given(seeds)
def test_what_stands_in_a_gap_is_ignored_but_the_gap_counts_in_the_digest(seed):
    deal = gappy(seed)
    assert make_predictions(deal.sent(), deal.labels, answered=deal.answered).digest == deal.digest
    assert make_predictions(deal.probabilities, deal.labels).digest != deal.digest


@settings(max_examples=20)
@given(seeds, st.sampled_from(list(METHODS)), st.sampled_from([2, 3]))
def test_the_order_of_parties_and_cases_changes_no_share(seed, name, classes):
    deal, random = gappy(seed, cases=90, classes=classes), np.random.default_rng(seed)
    parties, cases = random.permutation(4), random.permutation(90)
    shuffled = deal.of_parties(parties).on_cases(cases)
    expected = weigh(deal, Method(name)).shares[parties]
    np.testing.assert_allclose(weigh(shuffled, Method(name)).shares, expected, atol=1e-6)


def test_cases_that_nobody_answered_are_left_out_and_a_silent_party_is_refused():
    tables, answered = np.full((2, 3, 2), 0.5), np.array([[1, 0, 1], [1, 0, 0]], bool)
    deal = make_predictions(tables, answered=answered, case_ids="abc")
    assert deal.case_ids == ("a", "c")
    assert deal.warnings == ("Left out 1 case that no party answered: 'b'.",)
    assert deal.coverage.tolist() == [1, 0.5]
    with pytest.raises(InputError, match="'Party 2': it answered no case"):
        make_predictions(tables, answered=answered & [[True], [False]])


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("labels", [300, RARE.cases])
def test_leaving_out_cases_at_random_lowers_a_share(name, labels):
    deal = with_labels(RARE, labels, 0)
    for party, share in enumerate(weigh(deal, Method(name)).shares):
        assert weigh(with_gaps(deal, party, HALF), Method(name)).shares[party] < 0.8 * share


def test_under_skill_choosing_which_cases_to_answer_is_no_skill():
    """A constant that answers the positive cases, and noise on the risky ones, explain nothing."""
    constant = joined_by(RARE, np.tile([0.0, 1.0], (RARE.cases, 1)))
    assert weigh(with_gaps(constant, 4, RARE.labels == 1), SKILL).shares[4] == 0
    noise = joined_by(RARE, np.random.default_rng(0).dirichlet([1, 1], RARE.cases))
    risky = RARE.probabilities[..., 1].mean(axis=0) > 0.1
    assert weigh(with_gaps(with_labels(noise, 300, 0), 4, risky), SKILL).shares[4] < 0.02


def test_a_copy_of_part_of_a_model_plays_with_it():
    twice = with_gaps(joined_by(RARE, RARE.probabilities[0]), 4, HALF)
    ensemble = weigh(twice, SKILL)
    assert ensemble.shares[[0, 4]].sum() == pytest.approx(weigh(RARE, SKILL).shares[0])
    assert "count as one model" in ensemble.warnings[0]


def test_parties_with_no_case_in_common_are_each_paid_for_their_own():
    apart = with_gaps(with_gaps(RARE.of_parties(np.arange(2)), 0, HALF), 1, ~HALF)
    truth = weigh(apart, SKILL)
    few = apart.with_labels(with_labels(RARE, 300, 0).labels, None)
    np.testing.assert_allclose(weigh(few, SKILL).shares, truth.shares, atol=0.15)
    assert "3,000 of the 3,000 cases were answered by one party alone" in truth.warnings[-1]


def test_under_optimal_a_case_answered_alone_earns_nothing_on_the_others():
    tables = np.tile([0.5, 0.5], (2, 4, 1))
    answered = np.array([[1, 1, 1, 1], [0, 0, 1, 1]], bool)
    deal = make_predictions(tables, [0, 0, 0, -1], answered=answered)
    np.testing.assert_allclose(weigh(deal, Method("optimal")).weights[:, 3], 0.5, atol=1e-4)


def test_a_party_is_scored_on_its_answers_and_is_not_best_by_luck():
    scores = RARE.probabilities[0, :, 1]
    easy = np.isin(np.arange(RARE.cases), [scores.argmin(), (scores * RARE.labels).argmax()])
    deal = with_gaps(with_gaps(RARE, 0, easy), 1, HALF)
    first, second, *_ = scores_alone(deal, AUC)
    assert first.score == 1
    assert second.score == AUC.score(RARE.probabilities[1, HALF], RARE.labels[HALF])
    assert best_alone(deal, AUC) != 0


@pytest.mark.parametrize("answered", [HALF, np.arange(RARE.cases) < 3], ids=["half", "three"])
def test_shares_that_only_follow_coverage_are_warned_of(answered):
    (caution,) = cautions(weigh(with_gaps(RARE, 0, answered), Method("learned")))
    assert "follow how many cases each party answered" in caution
