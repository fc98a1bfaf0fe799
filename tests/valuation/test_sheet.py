"""Choosing cases to label, and the figures that rest on such labels."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from bbshare_core import InputError, Method, make_predictions
from bbshare_core.valuation.ensemble import weigh
from bbshare_core.valuation.label_weights import label_weights, labelled_cases
from bbshare_core.valuation.measures import AUC, MEASURES, base_rates, default_measure
from bbshare_core.valuation.scoring import scores_alone
from bbshare_core.valuation.sheet import choose_cases
from tests.strategies import coarse_predictions, seeds
from tests.support.incomplete import with_gaps
from tests.support.labels import with_sheets
from tests.support.rare_deals import linear_models, rare_deal

FULL = rare_deal(linear_models(), 0.1, 2.5, 200, seed=2, cases=2_000)
BARE = FULL.with_labels(None, None)


@pytest.fixture(scope="module")
def draws():
    return [with_sheets(FULL, [75] * 4, seed) for seed in range(25)]


@given(seeds, st.sampled_from([2, 3]), st.floats(0, 1))
def test_a_sheet_has_distinct_unlabelled_cases_with_possible_chances(seed, classes, part):
    deal = with_gaps(coarse_predictions(seed, cases=50, classes=classes), 0, np.arange(50) < 20)
    count = max(1, round(part * (50 - deal.label_count)))
    sheet = choose_cases(deal, count, seed)
    assert len(set(sheet.cases)) == count
    assert not deal.labelled[sheet.cases].any()
    assert ((sheet.chances > 0) & (sheet.chances <= 1)).all()


def test_a_case_is_picked_as_often_as_its_chance_says():
    deal, picks, chances = BARE.on_cases(np.arange(60)), np.zeros(60), np.zeros(60)
    for seed in range(2_000):
        sheet = choose_cases(deal, 30, seed)
        picks[sheet.cases] += 1
        chances[sheet.cases] = sheet.chances
    assert chances.min() > 0
    assert chances.max() == 1
    np.testing.assert_allclose(picks / 2_000, chances, atol=0.04)


def test_the_seed_decides_the_sheet_and_the_order_of_the_files_does_not():
    def ids(deal, seed):
        return [deal.case_ids[case] for case in choose_cases(deal, 40, seed).cases]

    shuffled = BARE.on_cases(np.arange(BARE.cases)[::-1]).of_parties(np.array([2, 0, 3, 1]))
    assert ids(BARE, 0) == ids(shuffled, 0) != ids(BARE, 1)


def test_constant_parties_give_a_random_sheet():
    sheet = choose_cases(make_predictions(np.full((2, 40, 2), 0.5)), 10)
    assert sheet.chances.tolist() == [0.25] * 10


def test_more_cases_than_there_are_is_refused():
    with pytest.raises(InputError, match="from 1 to 2,000"):
        choose_cases(BARE, 2_001)
    with pytest.raises(InputError, match="every case already has one"):
        choose_cases(FULL, 1)


def test_sheets_find_the_rare_class_and_yet_its_rate_and_the_scores_are_unbiased(draws):
    assert np.mean([(draw.labels == 1).sum() / 300 for draw in draws]) > 0.15
    assert np.mean([base_rates(draw)[1] for draw in draws]) == pytest.approx(0.1, abs=0.01)
    assert {default_measure(draw) for draw in draws} == {AUC}
    for measure in MEASURES.values():
        found = np.mean([[s.score for s in scores_alone(d, measure)] for d in draws], axis=0)
        truth = [each.score for each in scores_alone(FULL, measure)]
        np.testing.assert_allclose(found, truth, atol=0.025, err_msg=measure.name)


def test_optimal_is_unbiased_with_the_chances_and_biased_without(draws):
    def bias(deals):
        shares = [weigh(deal, Method("optimal")).shares for deal in deals]
        return np.abs(np.mean(shares, axis=0) - weigh(FULL, Method("optimal")).shares).max()

    assert bias(draws) < 0.015 < bias(draw.with_labels(draw.labels, None) for draw in draws)


@pytest.mark.parametrize("counts", [(300, 10), (10, 300)])
def test_a_short_sheet_does_not_outweigh_a_long_one(counts):
    even = labelled_cases(with_sheets(FULL, (155, 155), 0)).effective_count
    assert labelled_cases(with_sheets(FULL, counts, 0)).effective_count > 0.7 * even


def test_weights_stand_for_all_cases_and_vanish_with_the_last_label():
    weights = label_weights(with_sheets(FULL, (900, 900), 0))
    assert weights.sum() == pytest.approx(FULL.cases)
    assert weights[weights > 0].min() >= 1
    assert scores_alone(with_sheets(FULL, (1_000, 1_000), 0), AUC) == scores_alone(FULL, AUC)


def test_weighted_measures_equal_those_of_scikit_learn(draws):
    known = labelled_cases(draws[0])
    rows, labels = FULL.probabilities[0, known.cases], known.labels
    theirs = {
        "accuracy": (metrics.accuracy_score, rows.argmax(axis=1)),
        "balanced-accuracy": (metrics.balanced_accuracy_score, rows.argmax(axis=1)),
        "auc": (metrics.roc_auc_score, rows[:, 1]),
        "average-precision": (metrics.average_precision_score, rows[:, 1]),
        "log-loss": (metrics.log_loss, rows),
    }
    for name, (score, sent) in theirs.items():
        expected = score(labels, sent, sample_weight=known.weights)
        assert MEASURES[name].score(rows, labels, known.weights) == pytest.approx(expected)


@pytest.mark.parametrize("chance", [0, -0.1, 1.5, np.inf])
def test_an_impossible_chance_is_refused(chance):
    with pytest.raises(InputError, match="above 0 and at most 1"):
        make_predictions(np.full((2, 2, 2), 0.5), [0, 1], chances=[0.5, chance])


def test_under_optimal_a_share_is_the_weighted_mean_over_the_labelled_cases(draws):
    ensemble, known = weigh(draws[0], Method("optimal")), labelled_cases(draws[0])
    np.testing.assert_allclose(ensemble.shares, known.mean(ensemble.weights[:, known.cases]))
