import numpy as np
import pytest

from bbshare_core import Method, make_predictions, settle
from bbshare_core.assurance.intervals import close_call
from bbshare_core.assurance.other_values import banzhaf_values, least_core
from bbshare_core.assurance.standing import standing
from bbshare_core.assurance.standing_text import group_sentence, leaving_reason
from bbshare_core.valuation.ensemble import combine
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.votes import sigmoid
from tests.support.labels import with_labels


def two_causes():
    """A and its near twin know one cause of the outcome, B the other, and Flat nothing."""
    random = np.random.default_rng(0)
    first, second, blur = random.normal(size=(3, 4_000))
    labels = random.random(4_000) < sigmoid(1.2 * first + second)
    chances = sigmoid(np.array([first, first + 0.5 * blur, second, 0 * first]))
    tables = np.stack([1 - chances, chances], axis=2)
    return make_predictions(tables, labels.astype(int), parties=["A", "Twin", "B", "Flat"])


DEAL = two_causes()


def test_overlap_and_complement_are_told_apart():
    found = standing(DEAL)
    assert found.novelty[0, 1] < 0.05 and found.novelty[0, 2] == pytest.approx(1, abs=0.1)
    assert np.isnan(found.novelty[3]).all() and np.isnan(found.novelty.diagonal()).all()
    assert [found.best_partner(party) for party in range(3)] == [2, 2, 0]
    assert found.smallest_group == (0, 2) and "'A' and 'B'" in group_sentence(found)
    assert (found.losses > found.loss_margins + 1e-9).tolist() == [True, False, True, False]
    assert "they would lose nothing" in leaving_reason(found, settle(DEAL), 3)


def test_the_figures_are_those_of_the_smaller_deals_and_explain_the_shares():
    found = standing(DEAL)
    without_b = standing(make_predictions(DEAL.probabilities[[0, 1]], DEAL.labels))
    assert found.together - found.losses[2] == pytest.approx(without_b.together)
    assert found.pairs[0, 1] == pytest.approx(without_b.together)
    assert found.values["shapley"] / found.together == pytest.approx(
        combine(DEAL, Method("skill")).shares
    )
    assert found.values["least_core"].sum() == pytest.approx(found.together)


def test_nothing_is_lost_without_one_of_two_copies():
    found = standing(make_predictions(DEAL.probabilities[[0, 2, 2]], DEAL.labels))
    assert found.losses[1:] == pytest.approx([0, 0]) and found.losses[0] > 0.1
    assert found.alone[1:] == pytest.approx([found.pairs[1, 2]] * 2)


def test_a_large_deal_leaves_out_the_rules_that_need_every_group():
    found = standing(generate_predictions(14, 300, 3, skill=0.3))
    assert set(found.values) == {"shapley", "leave_one_out"}
    assert "in the order of their shares" in group_sentence(found)


def test_there_is_no_standing_with_too_few_labels():
    assert standing(with_labels(DEAL, 10, 0)) is None


@pytest.mark.parametrize(
    ("worths", "banzhaf", "core"),
    [
        ([0, 0, 0, 1, 0, 1, 0, 1], [0.75, 0.25, 0.25], [1, 0, 0]),  # one left glove, two right
        ([0, 0, 0, 1, 0, 1, 1, 1], [0.5] * 3, [1 / 3] * 3),  # a majority; its core is empty
        ([0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7], [0.1, 0.2, 0.4], [0.1, 0.2, 0.4]),
        ([0, 0.3], [0.3], [0.3]),
    ],
)
def test_other_values_of_textbook_games(worths, banzhaf, core):
    assert banzhaf_values(np.array(worths, float)) == pytest.approx(banzhaf)
    assert least_core(np.array(worths, float)) == pytest.approx(core, abs=1e-6)


def test_shares_within_noise_of_the_largest_are_named():
    assert close_call(combine(DEAL, Method("average"))) is None
    few = close_call(combine(with_labels(DEAL, 60, 0), Method("skill")))
    assert "'Party 1' and 'Party 2'" in few and "'Party 4'" not in few
    clear = generate_predictions(3, 3_000, 2, skill=[0.1, 0.2, 0.6], specialisation=0)
    assert close_call(combine(clear, Method("skill"))) is None
