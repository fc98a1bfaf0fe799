import numpy as np
import pytest
from scipy.special import expit

from bbshare_core.retraining.intervals import (
    accuracy_interval,
    difference_interval,
    gain_interval,
    score_interval,
)
from bbshare_core.simulation.scores import MAX_GROUPS, OTHER_MEASURES, score_model
from bbshare_core.valuation.measures import AUC, LOG_LOSS


@pytest.mark.parametrize(("seeds", "seed_spread"), [(1, 0), (3, 0), (3, 0.04), (10, 0.04)])
def test_intervals_cover_the_truth(seeds, seed_spread):
    """Rows have a difficulty that all models share, and each seed has a skill of its own."""
    random, covered = np.random.default_rng(seeds), []
    for _ in range(2000):
        difficulty = random.random(400)
        control, after = (
            difficulty < mean + seed_spread * random.standard_normal((seeds, 1))
            for mean in (0.7, 0.75)
        )
        gain, accuracy = difference_interval(after, control), accuracy_interval(after)
        covered.append([gain.low <= 0.05 <= gain.high, accuracy.low <= 0.75 <= accuracy.high])
    assert (np.mean(covered, axis=0) > 0.93).all()
    assert (np.mean(covered, axis=0) < 0.99).all()


def test_pairing_narrows_the_interval():
    control = np.arange(1000)[None] < 500
    gain, accuracy = (
        difference_interval(np.arange(1000)[None] < 520, control),
        accuracy_interval(control),
    )
    assert gain.value == pytest.approx(0.02)
    assert gain.low > 0
    assert accuracy.high - accuracy.low == pytest.approx(2 * 1.96 * np.sqrt(0.25 / 1000), rel=0.01)


def test_a_perfect_score_on_few_rows_proves_little():
    right = np.ones((3, 20), bool)
    assert accuracy_interval(right).low < 0.85
    assert accuracy_interval(right).high == 1
    assert difference_interval(right, right).high > 0.1


def rare_models(rows, random):
    """Return labels with 5% positives, an overconfident weak model, and a better one."""
    labels = (random.random(rows) < 0.05).astype(np.int64)
    signal = random.standard_normal(rows) + 2 * labels
    odds = 3 * (signal + random.standard_normal(rows)) - 9, 2 * signal - 5
    return labels, *(np.stack([expit(-x), expit(x)], axis=1) for x in odds)


@pytest.mark.parametrize("rows", [100, 3 * MAX_GROUPS])
def test_gains_are_covered_where_one_class_is_rare(rows):
    random, covered, widths = np.random.default_rng(rows), [], []
    labels, weak, better = rare_models(200_000, random)
    truths = [m.sign * (m.score(better, labels) - m.score(weak, labels)) for m in OTHER_MEASURES]
    while len(covered) < 200:
        labels, weak, better = rare_models(rows, random)
        if labels.any():
            sides = [score_model(better, labels)], [score_model(weak, labels)]
            gains = [gain_interval(measure, *sides, labels) for measure in OTHER_MEASURES]
            covered.append([g.low <= t <= g.high for g, t in zip(gains, truths, strict=True)])
            widths.append([(gain.value, gain.high - gain.low) for gain in gains])
    assert np.mean(covered, axis=0).min() >= 0.92
    if rows > MAX_GROUPS:  # with enough rare rows, an interval is not much wider than it must be
        values, spans = np.transpose(widths)
        assert (spans.mean(axis=1) < 1.25 * 2 * 1.96 * values.std(axis=1)).all()


def test_three_rare_rows_that_two_models_rank_alike_prove_little():
    labels = (np.arange(300) < 3).astype(np.int64)
    perfect = [score_model(np.eye(2)[labels] * 0.8 + 0.1, labels)]
    assert score_interval(AUC, perfect).low < 0.7
    gain = gain_interval(AUC, perfect, perfect, labels)
    assert gain.low < -0.1 < gain.value == 0 < 0.1 < gain.high


def test_a_lower_log_loss_is_a_gain():
    labels = np.arange(1000) % 2
    sure, unsure = ([score_model(abs(np.eye(2)[labels] - p), labels)] for p in (0.1, 0.4))
    assert gain_interval(LOG_LOSS, sure, unsure, labels).value == pytest.approx(np.log(0.9 / 0.6))
