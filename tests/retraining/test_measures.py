"""Retraining in each measure, on a deal with one rare class."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from sklearn import metrics

from bbshare_core.deal.rewards import reward_order
from bbshare_core.deal.settlement import settle
from bbshare_core.jobs.runner import Runner
from bbshare_core.retraining import wording
from bbshare_core.retraining.question import Question
from bbshare_core.retraining.report import report_in
from bbshare_core.retraining.score_cost import rows_needed
from bbshare_core.retraining.simulated_deal import retrain
from bbshare_core.retraining.yardstick import yardstick_of
from bbshare_core.valuation.measures import ACCURACY, AUC, LOG_LOSS, MEASURES
from tests.support.deals import with_terms
from tests.support.rare_table import RARE_CLASS, rare_deal
from tests.support.recording import Recording


@pytest.fixture(scope="module")
def deal():
    return rare_deal()


def test_one_run_holds_every_measure_as_scikit_learn_gives_it(deal):
    runner = Recording()
    answer = retrain(deal, Question(party="B", seeds=1), runner)
    task = replace(runner.tasks[-1], predicted=runner.tasks[-1].test)
    rows = Runner().train("", runner.dataset, [task])[task].probabilities.astype(np.float64)
    labels, rare = runner.dataset.labels[task.test], runner.dataset.classes.index(RARE_CLASS)
    expected = {
        "accuracy": metrics.accuracy_score(labels, rows.argmax(axis=1)),
        "balanced-accuracy": metrics.balanced_accuracy_score(labels, rows.argmax(axis=1)),
        "auc": metrics.roc_auc_score(labels == rare, rows[:, rare]),
        "average-precision": metrics.average_precision_score(labels == rare, rows[:, rare]),
        "log-loss": metrics.log_loss(labels, rows / rows.sum(axis=1, keepdims=True)),
    }
    for name, measure in MEASURES.items():
        (found,) = report_in(answer, measure).measurements
        assert found.after.value == pytest.approx(expected[name], abs=1e-6)
        difference = found.after.value - found.control.value
        assert found.gain.value == pytest.approx(-difference if name == "log-loss" else difference)
    assert answer.yardstick.rarest_rows == (labels == rare).sum()


def test_under_skill_a_party_trains_on_the_calibrated_rows(deal):
    deal = with_terms(deal, replace(deal.terms, payments={"A": 0.3}))
    settlement, runner = settle(deal.source, deal.terms), Recording()
    answer = retrain(deal, Question(party="A", seeds=1), runner)
    ensemble = settlement.contributions.ensemble
    cases = reward_order(deal.source.case_ids, 0)[: settlement.reward_rows[0]]
    assert ensemble.weights is None
    assert len(cases) > 0
    np.testing.assert_allclose(runner.tasks[-1].soft_labels, ensemble.probabilities[cases], 1e-6)
    assert report_in(answer, AUC).measurements[0].verdict == "better"
    assert "Under 'skill' the simulated host knows" in answer.notes[0]


@pytest.mark.parametrize("sweep", ["method", "alpha"])
def test_the_best_log_loss_of_a_sweep_is_the_lowest(deal, sweep):
    question = Question(sweep, "B", seeds=1)
    report = report_in(retrain(deal, question, Runner()), LOG_LOSS)
    lowest = min(report.measurements, key=lambda m: m.after.value)
    best = f"best under '{lowest.setting}'" if sweep == "method" else f"is {lowest.alpha:.2f}, with"
    assert best in wording.summary(report, question, deal.terms.money)
    assert "a fall of 0.01 in log loss" in wording.score_note(report)


def test_a_lower_log_loss_needs_more_rows(deal):
    report = report_in(retrain(deal, Question("payment", "A", seeds=1), Runner()), LOG_LOSS)
    losses = [m.after.value for m in report.measurements]
    needed = partial(rows_needed, {m.reward_rows: m.after for m in report.measurements}, LOG_LOSS)
    assert needed(losses[0]).likely == report.measurements[0].reward_rows
    assert needed(min(losses) - 0.01).likely is None
    first, second, *_ = report.measurements
    assert first.reward_rows < needed(np.mean(losses[:2])).likely < second.reward_rows
    cautious = needed(second.after.high)
    assert cautious.likely < cautious.safe == second.reward_rows


def test_a_gain_that_comes_from_a_worse_control_is_pointed_out(deal):
    answer = retrain(deal, Question(party="B", seeds=1), Runner())
    (measured,) = answer.measurements
    gain = measured.gain.edited(value=0.1, low=0.05, high=0.15)

    def shown(change):
        result = measured.edited(gain=gain, change=gain.edited(value=change, low=0.0))
        report = report_in(answer.edited(measurements=[result]), ACCURACY)
        columns = wording.answer_columns(report, Question(), deal.terms.money)
        return wording.cautions(report, Question()), columns.get("Change, points")

    assert shown(0.09) == ([], None)
    (caution,), (change,) = shown(0.02)
    assert caution.startswith("For 'B', longer training alone")
    assert change.startswith("+2.0 (")


def test_the_yardstick_is_the_score_of_the_base_rates():
    yardstick = yardstick_of(np.repeat([0, 2], [90, 10]), ["a", "b", "c"])
    entropy = -0.9 * np.log(0.9) - 0.1 * np.log(0.1)
    assert list(yardstick.base_rate_scores.values()) == pytest.approx([0.9, 0.5, 0.5, 0.5, entropy])
    assert yardstick.sentence(ACCURACY) == (
        "Always predicting the base rates scores 90.0%, and the rarest class, 'c', has 10 test "
        "rows. Scores leave out 1 class with no test row."
    )
