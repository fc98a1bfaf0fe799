"""Add-ons: what they gain, that no label leaks into their scores, and how they are scored."""

from dataclasses import replace

import numpy as np
import pytest

from bbshare_core import InputError, Method, Terms, make_predictions, new_deal, read_predictions
from bbshare_core.deal.changes import ReplaceSource, SetFeatures
from bbshare_core.deal.term_changes import SetMethod, SetTerms
from bbshare_core.jobs.runner import Runner
from bbshare_core.progress import ignore_progress
from bbshare_core.retraining.add_on import add_on_tasks, shared_cases, train_add_ons
from bbshare_core.retraining.case_features import match_features
from bbshare_core.retraining.curve_report import CurveReport
from bbshare_core.retraining.curves import AGREEMENT
from bbshare_core.retraining.few_labels import Judge
from bbshare_core.retraining.folds import labels_are_skewed, make_folds
from bbshare_core.tables.features import open_user_table
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.measures import ACCURACY, AUC, MEASURES, default_measure
from tests.support.add_on_deal import NAMES, add_on_deal
from tests.support.labels import with_labels

DEAL = add_on_deal()


def report_of(deal, party=None):
    answer = train_add_ons(deal, [100] * len(deal.source.parties), Runner(), party)
    return CurveReport(answer.curves, deal)


def held_out(predictions, values, folds, party=0, rows=10**6):
    """Each fold's add-on's probabilities on that fold."""
    cases = shared_cases(predictions, values)
    tasks = add_on_tasks(cases, folds, party, rows)
    outcomes = Runner().train("Training", cases, tasks)
    return [outcomes[task].probabilities.astype(float) for task in tasks]


def gain_of(predictions, values, folds, measure=ACCURACY, party=0, rows=10**6):
    scored = np.concatenate([fold.scored for fold in folds])
    after = np.vstack(held_out(predictions, values, folds, party, rows))
    before, labels = predictions.probabilities[party, scored], predictions.labels[scored]
    return measure.score(after, labels) - measure.score(before, labels)


@pytest.fixture(scope="module")
def report():
    return report_of(DEAL)


def test_a_weak_party_gains_and_before_is_its_real_score(report):
    weak, _ = report.parties
    own = ACCURACY.score(DEAL.source.probabilities[0], DEAL.source.labels)
    assert weak.before.value == pytest.approx(own)
    assert [point.rows for point in weak.points] == [20, 40, 80, 100, 200, 400]
    last = weak.points[-1]
    assert last.gain.low > 0.25 and last.gain.value == pytest.approx(last.after.value - own)
    assert set(report.curves.by_measure) == set(MEASURES)
    assert weak.at(0).gain.high == 0
    assert weak.at(300).gain.value == pytest.approx(
        np.mean([p.gain.value for p in weak.points[-2:]])
    )


def test_shuffled_rows_give_no_gain():
    predictions, values = DEAL.source, DEAL.features.values
    folds = make_folds(predictions, Method("learned"), 0, ignore_progress)
    rng = np.random.default_rng(0)
    shuffled = [replace(fold, soft_labels=rng.permutation(fold.soft_labels)) for fold in folds]
    assert gain_of(predictions, values, shuffled) < 0.02
    assert gain_of(predictions, values, folds) > 0.3


@pytest.mark.parametrize("method", ["optimal", "learned", "skill"])
def test_a_scored_cases_label_never_reaches_its_add_on(method):
    predictions = add_on_deal(labels=150).source
    folds = make_folds(predictions, Method(method), 0, ignore_progress)
    labels, inside = predictions.labels.copy(), folds[0].scored
    labels[inside] = np.where(labels[inside] < 0, -1, (labels[inside] + 1) % 3)
    altered = replace(predictions, labels=labels)
    other_folds = make_folds(altered, Method(method), 0, ignore_progress)
    first = held_out(predictions, DEAL.features.values, folds[:2])
    second = held_out(altered, DEAL.features.values, other_folds[:2])
    assert np.array_equal(first[0], second[0])
    assert np.array_equal(folds[0].expected, other_folds[0].expected)
    assert np.abs(first[1] - second[1]).max() > 0.01  # those labels do reach the other folds
    assert not any(np.isin(fold.scored, fold.reward).any() for fold in folds)
    assert sorted(np.concatenate([fold.scored for fold in folds])) == list(range(400))


def test_without_features_it_is_a_floor_and_two_classes_keep_their_auc(report):
    floor = report_of(replace(DEAL, features=None), NAMES[0])
    assert floor.curves.model == "floor" and "only a floor" in floor.cautions[0]
    assert floor.parties[0].points[-1].gain.high < report.parties[0].points[-1].gain.low
    rare = new_deal("Rare", generate_predictions(2, 300, 2, base_rate=0.1), Terms(Method("skill")))
    ranked = report_of(rare, "Party 1")
    assert ranked.measure is AUC and "cannot change AUC" in ranked.cautions[0]
    assert {point.gain.value for point in ranked.parties[0].points} == {0}
    assert "no gain in AUC can be measured" in ranked.summary


def test_labels_that_favour_the_rare_class_are_the_only_ones_scored():
    made = generate_predictions(2, 2000, 2, 0.7, seed=5, base_rate=0.06)
    assert not any(labels_are_skewed(with_labels(made, n, n)) for n in [*range(10, 400, 3), 2000])
    chosen = np.concatenate([np.flatnonzero(made.labels == k)[:100] for k in (0, 1)])
    labels = np.where(np.isin(np.arange(2000), chosen), made.labels, -1)
    deal = new_deal("Skewed", make_predictions(made.probabilities, labels), Terms(Method("skill")))
    found = report_of(replace(deal, chosen_measure="auc"), "Party 1")
    assert found.curves.scored == len(chosen) and "not picked at random" in found.cautions[1]
    own = AUC.score(made.probabilities[0, chosen], labels[chosen])
    assert found.parties[0].before.value == pytest.approx(own)


def test_without_labels_it_reports_only_agreement():
    found = report_of(add_on_deal(labels=0), NAMES[0])
    assert found.measure is AGREEMENT and list(found.curves.by_measure) == ["agreement"]
    assert "not accuracy" in found.cautions[0] and found.columns["Result"] == ["agrees more"]
    assert "gain" not in " ".join([found.summary, found.how_to_read, *found.columns]).lower()
    assert found.present[0].after.value > 0.75 > found.parties[0].before.value


def test_too_few_labels_for_the_folds_are_reported():
    deal = add_on_deal(labels=20, method="skill", cases=60)
    assert "rows from 'knowledge'" in train_add_ons(deal, [0, 0], Runner(), NAMES[0]).notes[0]


def test_curves_outlast_terms_and_names_but_not_the_ensemble(report):
    curves, scenario = report.curves, DEAL.chosen.id
    repriced = SetTerms(scenario, {"price": 5, "free": 0.5, "seed": 3}).apply(DEAL)
    renamed = ReplaceSource(replace(DEAL.source, parties=("A", NAMES[1])), {NAMES[0]: "A"})
    assert curves.why_outdated(repriced) is curves.why_outdated(renamed.apply(DEAL)) is None
    assert [point.rows for point in CurveReport(curves, repriced).present] == [200, 200]
    assert CurveReport(curves, renamed.apply(DEAL)).parties[0].party == "A"
    assert "method" in curves.why_outdated(SetMethod(scenario, {"name": "mwu"}).apply(DEAL))
    assert "labels" in curves.why_outdated(add_on_deal(labels=100))
    assert "features" in curves.why_outdated(SetFeatures(None).apply(DEAL))


def test_features_that_no_longer_cover_the_cases_are_refused():
    other = make_predictions(DEAL.source.probabilities)
    with pytest.raises(InputError, match="no features for 400 cases"):
        train_add_ons(ReplaceSource(other).apply(DEAL), [0, 0], Runner())


@pytest.mark.parametrize("measure", MEASURES.values(), ids=MEASURES)
@pytest.mark.parametrize("classes", [2, 4])
def test_with_every_label_the_judge_gives_the_plain_score(measure, classes):
    made = generate_predictions(2, 300, classes, base_rate=0.2)
    judge, (first, second) = Judge(made.labels, made.probabilities.mean(axis=0)), made.probabilities
    score, gain = judge.compare(measure, *(judge.label_scores(measure, x) for x in (second, first)))
    assert score.value == pytest.approx(measure.score(second, made.labels))
    assert measure.sign * gain.value == pytest.approx(
        score.value - measure.score(first, made.labels)
    )


@pytest.mark.parametrize("measure", [ACCURACY, AUC], ids=["accuracy", "auc"])
def test_few_labels_correct_for_an_ensemble_that_flatters_its_pupil(measure):
    """The "after" model is the ensemble itself, which is overconfident and worse than "before"."""
    made = generate_predictions(2, 3000, 2, [0.3, 0.6], 0, confidence=0.9, seed=5, base_rate=0.2)
    after, before = made.probabilities
    truth = measure.score(after, made.labels) - measure.score(before, made.labels)
    gains = []
    for seed in range(60):
        judge = Judge(with_labels(made, 300, seed).labels, after)
        gains.append(
            judge.compare(measure, *(judge.label_scores(measure, x) for x in (after, before)))[1]
        )
    assert np.mean([gain.low <= truth <= gain.high for gain in gains]) >= 0.9
    assert truth < 0 and np.mean([gain.value for gain in gains]) < truth / 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("mnist_classes", {0: 65.3, 3: 47.6}),
        ("mnist_unequal", {0: 18, 3: 4.6}),
        ("shirts", {0: 7.9}),
    ],
)
def test_gains_on_the_practice_deals_are_near_the_reference(practice_deals, name, wanted):
    predictions = read_predictions(practice_deals / name / "predictions.npz")
    table = open_user_table("features", (practice_deals / name / "features.csv.gz").read_bytes())
    values, measure = match_features(table, predictions)[0].values, default_measure(predictions)
    folds = make_folds(predictions, Method("learned"), 0, ignore_progress)
    for party, points in wanted.items():
        assert 100 * gain_of(predictions, values, folds, measure, party, 3_000) >= points - 3
