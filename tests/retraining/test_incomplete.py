"""Gains where a party answered only some cases, and where labels were chosen."""

from dataclasses import replace

import numpy as np
import pytest

from bbshare_core import InputError, Method
from bbshare_core.jobs.records import is_whole
from bbshare_core.jobs.runner import Runner
from bbshare_core.progress import ignore_progress
from bbshare_core.retraining.add_on import add_on_tasks, shared_cases, train_add_ons
from bbshare_core.retraining.case_features import match_features
from bbshare_core.retraining.curve_report import CurveReport
from bbshare_core.retraining.curves import ensemble_key
from bbshare_core.retraining.few_labels import judge_of
from bbshare_core.retraining.folds import labels_are_skewed, make_folds
from bbshare_core.retraining.own_predictions import compare_own
from bbshare_core.tables.features import open_user_table
from bbshare_core.valuation.ensemble import weigh
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.measures import ACCURACY, AUC, LOG_LOSS
from tests.support.add_on_deal import NAMES, add_on_deal
from tests.support.incomplete import with_chosen_labels, with_gaps

DEAL = add_on_deal()
SOME = np.arange(400) % 20 < 11
PARTIAL = replace(DEAL, source=with_gaps(DEAL.source, 0, SOME))
RARE = generate_predictions(2, 3000, 2, [0.4, 0.7], seed=5, base_rate=0.08)


def answer_and_report(deal, party=None):
    answer = train_add_ons(deal, [1, 100], Runner(), party)
    assert is_whole(answer)
    return answer, CurveReport(answer.curves, deal)


def test_a_partial_party_is_measured_on_the_cases_that_it_answered():
    answer, report = answer_and_report(PARTIAL)
    weak = report.parties[0]
    own = ACCURACY.score(DEAL.source.probabilities[0, SOME], DEAL.source.labels[SOME])
    assert weak.before.value == pytest.approx(own) and weak.points[-1].gain.low > 0.15
    assert report.columns["Cases answered"] == ["55.0%", "100.0%"]
    assert [record["coverage"] for record in report.records()] == [0.55, 1]
    assert "not comparable" in report.cautions[0] and "answered (55.0%)" in report.summary
    assert "answered 220, with 220 labels" in answer.notes[0]
    assert CurveReport(answer.curves, DEAL).partial == {}


def test_an_add_on_never_sees_a_stand_in():
    cases = shared_cases(PARTIAL.source, DEAL.features.values)
    assert np.isnan(cases.log_probabilities[0, ~SOME]).all()
    folds = make_folds(PARTIAL.source, Method("majority"), 0, ignore_progress)
    for fold, task in zip(folds, add_on_tasks(cases, folds, 0, 100), strict=True):
        usable = SOME[fold.reward[:100]]
        assert SOME[task.predicted].all()
        assert np.array_equal(task.reward, fold.reward[:100][usable])
        assert np.array_equal(task.soft_labels, fold.soft_labels[:100][usable])


@pytest.mark.parametrize("labelled_answers", [0, 3])
def test_a_party_with_too_few_labelled_answers_gets_no_figure(labelled_answers):
    labels = np.where(SOME & (SOME.cumsum() > labelled_answers), -1, DEAL.source.labels)
    deal = replace(DEAL, source=PARTIAL.source.with_labels(labels, None))
    _, report = answer_and_report(deal)
    assert report.columns["Party"] == [NAMES[1]]
    assert f"Nothing was measured for '{NAMES[0]}'" in report.cautions[0]
    with pytest.raises(InputError, match="too few cases have both"):
        answer_and_report(deal, NAMES[0])


def test_a_party_whose_labels_are_of_one_class_has_only_accuracy():
    _, report = answer_and_report(
        replace(DEAL, source=with_gaps(DEAL.source, 0, DEAL.source.labels == 0))
    )
    in_auc = CurveReport(report.curves, replace(report.deal, chosen_measure="auc"))
    assert len(report.parties) == 2 and not report.unscored
    assert in_auc.columns["Party"] == [NAMES[1]] and in_auc.unscored == [NAMES[0]]


def test_curves_go_stale_when_only_gaps_or_chances_change():
    filled = replace(PARTIAL.source, gaps=None)
    chosen = [filled.with_labels(filled.labels, np.full(400, chance)) for chance in (0.5, 0.6)]
    keys = {ensemble_key(each, Method("average")) for each in (PARTIAL.source, filled, *chosen)}
    assert len(keys) == 4


def test_a_partial_partys_answers_are_refused_as_features():
    own = np.where(SOME, DEAL.source.probabilities[0, :, -1], 0)
    text = "id,x\n" + "".join(f"c{case},{x}\n" for case, x in enumerate(own))
    with pytest.raises(InputError, match="holds the predictions of '=Weak'"):
        match_features(open_user_table("x.csv", text.encode()), PARTIAL.source)


def test_a_fold_is_made_without_its_labels_chances():
    few = with_chosen_labels(DEAL.source, 150, 0)
    fold = make_folds(few, Method("optimal"), 0, ignore_progress)[0]
    inside = np.isin(np.arange(400), fold.scored)
    hidden = few.with_labels(np.where(inside, -1, few.labels), np.where(inside, 1, few.chances))
    assert np.array_equal(
        fold.expected, weigh(hidden, Method("optimal")).probabilities[fold.scored]
    )


def test_labels_are_skewed_only_if_no_chances_explain_it():
    few = with_chosen_labels(RARE, 600, 0)
    assert labels_are_skewed(few.with_labels(few.labels, None))
    assert not any(labels_are_skewed(with_chosen_labels(RARE, n, n)) for n in range(30, 2500, 130))
    assert not labels_are_skewed(few.with_labels(RARE.labels, few.chances))
    and_positives = np.where(RARE.labels == 1, 1, few.labels)
    assert labels_are_skewed(few.with_labels(and_positives, few.chances))


@pytest.mark.parametrize("sample", [3000, 900], ids=["all cases", "a sample"])
@pytest.mark.parametrize("measure", [ACCURACY, AUC, LOG_LOSS], ids=lambda m: m.name)
def test_chosen_labels_give_unbiased_scores_and_honest_intervals(measure, sample):
    before, after = RARE.probabilities
    truth, scores, gains = measure.score(before, RARE.labels), [], []
    real = measure.sign * (measure.score(after, RARE.labels) - truth)
    for seed in range(100, 130):
        few = with_chosen_labels(RARE, 300, seed)
        order = np.random.default_rng([seed, 1]).permutation(3000)
        scored = order[np.argsort(~few.labelled[order], kind="stable")][:sample]
        judge = judge_of(few, scored, after[scored], np.full(sample, True))
        tables = [judge.label_scores(measure, rows[scored]) for rows in (after, before)]
        scores.append(judge.score(measure, tables[1]))
        gains.append(judge.compare(measure, *tables)[1])
    assert np.mean([score.value for score in scores]) == pytest.approx(truth, abs=0.015)
    assert np.mean([score.low <= truth <= score.high for score in scores]) >= 0.9
    assert np.mean([gain.low <= real <= gain.high for gain in gains]) >= 0.9


@pytest.mark.parametrize("measure", [ACCURACY, AUC], ids=lambda m: m.name)
def test_a_partys_own_comparison_weights_chosen_labels(measure):
    real = compare_own(RARE, measure)
    found = [compare_own(with_chosen_labels(RARE, 300, seed), measure) for seed in range(100, 130)]
    assert np.mean([f.before.value for f in found]) == pytest.approx(real.before.value, abs=0.02)
    gain = real.result.gain.value
    assert np.mean([f.result.gain.low <= gain <= f.result.gain.high for f in found]) >= 0.9
    floors = [f.yardstick.base_rate_scores["accuracy"] for f in found]
    assert np.mean(floors) == pytest.approx(1 - RARE.labels.mean(), abs=0.01)


def test_a_partys_own_comparison_is_on_the_cases_that_both_files_answer():
    found = compare_own(PARTIAL.source, ACCURACY)
    assert found == compare_own(DEAL.source.on_cases(np.flatnonzero(SOME)), ACCURACY)
