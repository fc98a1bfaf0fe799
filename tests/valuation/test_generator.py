"""Each party's own skill, a base rate and the number of labels."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from bbshare_core.errors import InputError
from bbshare_core.valuation.generator import generate_predictions


def aucs(made):
    return np.array([roc_auc_score(made.labels, table[:, 1]) for table in made.probabilities])


def test_the_released_arguments_give_the_released_predictions():
    made = generate_predictions(3, 4, 3)
    first_case = [
        [0.643142, 0.18678, 0.170079],
        [0.022402, 0.073338, 0.90426],
        [0.000507, 0.000336, 0.999157],
    ]
    assert made.labels.tolist() == [2, 1, 1, 0]
    np.testing.assert_allclose(made.probabilities[:, 0], first_case, atol=1e-6)


@pytest.mark.parametrize("base_rate", [None, 0.1])
def test_each_party_has_its_own_skill(base_rate):
    scores = aucs(generate_predictions(4, 5_000, 2, [0.6, 0, 0.2, 0.4], 0, base_rate=base_rate))
    assert scores.argsort().tolist() == [1, 2, 3, 0]
    assert scores[1] == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("classes", [2, 5])
def test_parties_are_calibrated_to_the_base_rate(classes):
    made = generate_predictions(3, 40_000, classes, base_rate=0.05)
    is_rare = made.labels == classes - 1
    assert is_rare.mean() == pytest.approx(0.05, abs=0.005)
    for risk in made.probabilities[:, :, -1]:
        for quarter in np.split(risk.argsort(), 4):
            assert risk[quarter].mean() == pytest.approx(is_rare[quarter].mean(), abs=0.01)


def test_with_a_rare_class_parties_vote_for_the_common_one_and_err_together():
    made = generate_predictions(3, 10_000, 2, base_rate=0.05)
    assert (made.probabilities.argmax(axis=2).mean(axis=1) < 0.03).all()
    assert 0.65 < aucs(made).min() < aucs(made).max() < 0.92
    errors = np.corrcoef(np.log(made.probabilities[:, made.labels == 0, 1]))[np.triu_indices(3, 1)]
    assert 0.2 < errors.min() < errors.max() < 0.7


def test_with_a_base_rate_confidence_changes_no_vote():
    shy, bold = (generate_predictions(base_rate=0.02, confidence=c).probabilities for c in (0, 1))
    np.testing.assert_array_equal(shy.argmax(axis=2), bold.argmax(axis=2))
    assert (bold.max(axis=2) > shy.max(axis=2)).all()


@pytest.mark.parametrize("count", [0, 70, 200])
def test_the_number_of_labels_changes_nothing_else(count):
    full, few = generate_predictions(cases=200), generate_predictions(cases=200, labels=count)
    assert few.label_count == count
    np.testing.assert_array_equal(few.labels[few.labelled], full.labels[few.labelled])
    np.testing.assert_array_equal(few.probabilities, full.probabilities)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"skill": 1.5}, "skill: it is 1.5"),
        ({"skill": [0.5, 0.5]}, "it has 2 numbers for 5 parties"),
        ({"parties": 2, "skill": [0.5, np.nan]}, "skill of Party 2: it is nan"),
        ({"base_rate": 0}, "base rate: it is 0. Give a number from 0.001 to 0.999"),
        ({"base_rate": 5}, "base rate: it is 5"),
        ({"labels": 2_001}, "labelled cases: it is 2,001. Give a number from 0 to 2,000"),
        ({"labels": -1}, "labelled cases: it is -1"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        generate_predictions(**settings)
