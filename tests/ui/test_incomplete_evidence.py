"""The bound, the score curves and the strengths, with partial answers and chosen labels."""

import numpy as np
import pytest

from bbshare_core import Method, Terms, new_deal
from bbshare_core.charts.curves import calibration_chart, precision_recall_chart, roc_chart
from bbshare_core.charts.shares import score_bars
from bbshare_core.deal.guarantee import ensemble_bound, ensemble_error
from bbshare_core.valuation.ensemble import combine
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.label_weights import labelled_cases
from bbshare_core.valuation.measures import AUC
from bbshare_core.valuation.scores import party_scores
from bbshare_core.valuation.scoring import scores_alone
from tests.support.incomplete import with_chosen_labels, with_gaps
from tests.ui.widgets import text

FULL = generate_predictions(4, 2000, 2, 0.6, seed=5, base_rate=0.1)
CHOSEN = with_chosen_labels(FULL, 300, 0)
# The first party answered half of the cases, and the last one none that has a label.
BOTH = with_gaps(with_gaps(CHOSEN, 0, np.arange(2000) % 2 == 0), 3, ~CHOSEN.labelled)
MAJORITY = Method("majority")


def test_the_ensembles_error_is_unbiased_under_chosen_labels():
    drawn = [combine(with_chosen_labels(FULL, 300, seed), MAJORITY) for seed in range(10, 30)]
    real = ensemble_error(combine(FULL, MAJORITY))
    assert np.mean([ensemble_error(each) for each in drawn]) == pytest.approx(real, abs=0.01)


def test_proposition_1_uses_answered_cases_and_the_effective_number_of_labels():
    found = ensemble_bound(combine(BOTH, MAJORITY), 0.05)
    assert found.weighted_error + found.covariance == pytest.approx(found.measured)
    errors = np.nan_to_num(party_scores(BOTH).error, nan=1)
    count = labelled_cases(BOTH).effective_count
    assert count < BOTH.label_count
    assert found.sampling == pytest.approx(np.sqrt(2 * np.log(40) / count) * errors.sum())


def test_the_area_under_a_partys_curve_is_its_weighted_auc_on_its_own_cases():
    _, *curves, _ = roc_chart(combine(BOTH, MAJORITY), 1).data
    assert [curve.name for curve in curves] == ["Party 1 (its cases)", "Party 2", "Party 3"]
    for curve, score in zip(curves, scores_alone(BOTH, AUC), strict=False):
        assert np.trapezoid(curve.y, curve.x) == pytest.approx(score.score, abs=1e-4)


def test_precision_and_calibration_are_weighted():
    ensemble = combine(BOTH, MAJORITY)
    guessing, *_, together = precision_recall_chart(ensemble, 1).data
    assert together.y[0] == pytest.approx(guessing.y[0], abs=1e-4)
    known = labelled_cases(BOTH)
    chances = ensemble.probabilities[known.cases, 1]
    lowest_bin = chances <= np.percentile(chances, 10)
    predicted = np.average(chances[lowest_bin], weights=known.weights[lowest_bin])
    assert calibration_chart(ensemble, 1).data[-1].x[0] == pytest.approx(predicted, abs=1e-4)


def test_the_pages_say_what_the_figures_refer_to(open_page):
    deal = new_deal("Both", BOTH, Terms(MAJORITY))
    app = open_page("parties", deal)
    assert "on the cases that it answered" in text(app.caption)
    assert "Cases answered" in "".join(str(each.proto) for each in app.get("html"))
    assert "weights the chosen labels" in text(open_page("guarantee", deal).caption)


def test_a_party_without_a_score_leaves_the_others_bars_in_view():
    figure = score_bars(BOTH.parties, scores_alone(BOTH, AUC))
    assert figure.layout.xaxis.range[1] > 1
    assert figure.data[1].text[-1] == "unknown"


def test_shares_under_average_are_called_certain_only_without_gaps(open_page):
    for source, is_certain in ((CHOSEN, True), (BOTH, False)):
        app = open_page("contributions", new_deal("Even", source, Terms(Method("average"))))
        assert ("are always equal" in text(app.markdown)) == is_certain
