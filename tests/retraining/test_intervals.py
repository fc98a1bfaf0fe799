import numpy as np
import pytest

from bbshare_core.retraining.intervals import accuracy_interval, difference_interval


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
