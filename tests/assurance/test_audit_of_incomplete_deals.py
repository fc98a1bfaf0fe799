"""Flags, the audit and the money at stake, with partial answers and with chosen labels."""

import numpy as np
import pytest

from bbshare_core import Method, Terms, settle
from bbshare_core.assurance.accuracy_game import coalition_accuracies, second_opinion
from bbshare_core.assurance.audit import audit
from bbshare_core.assurance.copies import merged
from bbshare_core.assurance.flags import flags
from bbshare_core.assurance.label_need import label_need, need_sentences
from bbshare_core.assurance.standing import standing
from bbshare_core.valuation.ensemble import combine
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.label_weights import labelled_cases
from bbshare_core.valuation.votes import hits
from tests.support.incomplete import with_gaps
from tests.support.labels import with_labels, with_sheets
from tests.support.rare_deals import copies_of, joined_by, mixed_models, rare_deal, without_model

FULL = rare_deal(mixed_models(), 0.15, 2.0, 400, seed=4, cases=1_500)
CHOSEN = with_sheets(FULL, [75] * 4, 0)
PLACE = np.arange(FULL.cases) / FULL.cases
SKILL = Method("skill")


def found(predictions):
    return [(flag.kind, flag.parties) for flag in flags(predictions)]


def test_honest_parties_are_not_flagged_for_gaps_or_for_chosen_labels():
    assert found(CHOSEN) == []
    assert found(with_gaps(with_gaps(CHOSEN, 0, PLACE < 0.1), 1, PLACE < 0.1)) == []
    pair = FULL.of_parties(np.arange(2))
    assert found(with_gaps(pair, 0, PLACE < 0.2)) == []
    assert found(with_gaps(with_gaps(FULL, 0, PLACE < 0.002), 1, PLACE > 0.5)) == []


def test_a_copy_and_noise_are_found_on_the_cases_that_they_answered():
    copy = joined_by(FULL, copies_of(FULL.probabilities[1])["sharpened and jittered"])
    overlapping = with_gaps(with_gaps(copy, 5, PLACE < 0.6), 1, PLACE > 0.2)
    assert found(overlapping) == [("copy", ("Party 2", "New"))]
    for kind, name in (("chance", "noise"), ("constant", "base rates")):
        table = without_model(np.array([0.85, 0.15]), FULL.cases)[name]
        assert (kind, ("New",)) in found(with_gaps(joined_by(FULL, table), 5, PLACE < 0.3))


def test_leaked_labels_are_found_among_chosen_ones():
    chosen = with_sheets(generate_predictions(4, 1_500, 4, 0.5, seed=0), [100, 100], 0)
    tables, known = chosen.probabilities.copy(), chosen.labelled
    tables[0, known] = 0.001 + 0.996 * np.eye(4)[chosen.labels[known]]
    assert "leak" not in dict(found(chosen))
    assert ("leak", ("Party 1",)) in found(
        chosen.with_tables(chosen.parties, tables, chosen.answered)
    )


def test_merged_parties_answer_what_either_did():
    both, _ = merged(with_gaps(with_gaps(CHOSEN, 0, PLACE < 0.4), 1, PLACE < 0.6), FULL.parties[:2])
    assert both.coverage[0] == 0.6
    assert both.chosen_count == 300
    np.testing.assert_allclose(both.probabilities[0, 700], FULL.probabilities[1, 700])


def test_the_audit_tries_every_method_and_a_leaver_takes_its_own_cases():
    deal = with_gaps(with_gaps(CHOSEN.of_parties(np.arange(3)), 1, PLACE < 0.5), 2, PLACE < 0.8)
    result = audit(settle(deal, Terms(SKILL)))
    assert len(result.gains) == 7
    assert all(np.isfinite(gains.money).all() for gains in result.gains.values())
    assert [each.settlement.contributions.cases for each in result.absences] == [1200, 1500, 1500]
    np.testing.assert_allclose(result.gains["skill"].shares[:, [0, 2]], 0, atol=1e-6)
    assert np.isfinite(standing(deal).losses).all()


def test_the_accuracy_game_uses_the_answers_and_the_weights():
    deal = with_gaps(CHOSEN, 0, PLACE < 0.5)
    known = labelled_cases(deal)
    worths = coalition_accuracies(deal.sent(0)[:, known.cases], known.labels, weights=known.weights)
    right = hits(FULL.probabilities[0, known.cases], known.labels)
    assert worths[1] == pytest.approx(known.mean(np.where(PLACE[known.cases] < 0.5, right, 0.5)))
    accuracy = combine(deal, Method("average")).accuracy
    assert second_opinion(deal).values.sum() == pytest.approx(accuracy - 0.5)


def test_the_stated_number_of_labels_about_halves_the_uncertain_money():
    terms, ratios = Terms(SKILL, 1_000), []
    for seed in range(4):
        before = label_need(settle(with_sheets(FULL, [75, 75], seed), terms))
        more = with_sheets(FULL, [75, 75, *[before.labels_to_halve // 3] * 3], seed)
        ratios.append(label_need(settle(more, terms)).money / before.money)
    assert 0.35 < np.mean(ratios) < 0.65


@pytest.mark.parametrize(
    ("labels", "method", "words"),
    [
        (0, "knowledge", "any split is plausible"),
        (200, "knowledge", "labels move no share"),
        (200, "learned", "more labels from sheets would halve that"),
        (1_500, "skill", "Every case has a label"),
    ],
)
def test_the_need_for_labels_is_worded_for_the_method(labels, method, words):
    settlement = settle(with_labels(FULL, labels, 0), Terms(Method(method)))
    assert words in need_sentences(settlement, label_need(settlement))
