import numpy as np
import pytest
from sklearn import metrics

from bbshare_core.valuation.measures import MEASURES, default_measure
from bbshare_core.valuation.predictions import make_predictions
from bbshare_core.valuation.votes import normalised, softmax


def example(classes, rounded=False):
    """Probabilities and labels in which the last class is the rarest. Rounding makes ties."""
    rng = np.random.default_rng(classes)
    labels = rng.choice(classes, 300, p=normalised(np.arange(classes, 0, -1.0) ** 2, 0))
    rows = softmax(rng.normal(size=(300, classes)) + 1.5 * np.eye(classes)[labels])
    return (normalised(rows.round(1) + 0.001 * np.arange(classes), 1) if rounded else rows), labels


def reference(name, rows, labels, weights=None):
    truth = np.eye(rows.shape[1])[labels]
    ranked = (labels, rows[:, 1]) if rows.shape[1] == 2 else (truth, rows)
    function, arguments = {
        "accuracy": (metrics.accuracy_score, (labels, rows.argmax(axis=1))),
        "balanced-accuracy": (metrics.balanced_accuracy_score, (labels, rows.argmax(axis=1))),
        "auc": (metrics.roc_auc_score, ranked),
        "average-precision": (metrics.average_precision_score, ranked),
        "log-loss": (metrics.log_loss, (labels, rows)),
    }[name]
    return function(*arguments, sample_weight=weights)


@pytest.mark.parametrize("name", MEASURES)
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("rounded", [False, True])
def test_a_measure_equals_scikit_learns(name, classes, rounded):
    rows, labels = example(classes, rounded)
    score = MEASURES[name].score(rows, labels)
    assert score == pytest.approx(reference(name, rows, labels), abs=1e-12)
    assert MEASURES[name].score(rows[:, ::-1], classes - 1 - labels) == pytest.approx(score)


@pytest.mark.parametrize("name", MEASURES)
def test_a_cases_score_is_its_influence_on_the_measure(name):
    rows, labels = example(2, rounded=True)
    scores, step = MEASURES[name].case_scores(rows, labels), 1e-6
    for case in range(12):
        moved = reference(name, rows, labels, 1 + step * (np.arange(300) == case))
        slope = (moved - scores.mean()) / step
        assert 300 * slope == pytest.approx(scores[case] - scores.mean(), abs=1e-4)


def test_ranking_is_unknown_with_labels_of_one_class():
    rows, labels = example(2)
    score = MEASURES["auc"].score(rows, 0 * labels)
    assert np.isnan(score) and MEASURES["auc"].text(score) == "unknown"


@pytest.mark.parametrize(
    ("row", "labels", "expected"),
    [
        ([0.5, 0.5], [0, 0, 0, 0, 1], "auc"),
        ([0.9, 0.1], [0, 0, 0, 1, -1], "accuracy"),
        ([0.1, 0.9], None, "auc"),
        ([0.9, 0.05, 0.05], [0, 0, 0, 0, 1], "accuracy"),
    ],
)
def test_the_default_is_auc_if_one_of_two_classes_is_rare(row, labels, expected):
    assert default_measure(make_predictions(np.tile(row, (2, 5, 1)), labels)).name == expected
