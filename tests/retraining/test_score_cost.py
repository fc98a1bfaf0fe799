import pytest

from bbshare_core.retraining.score_cost import first_crossing


@pytest.mark.parametrize(
    ("target", "rows"), [(0.5, 100), (0.7, 150), (0.8, 200), (0.825, 350), (0.95, None)]
)
def test_the_first_crossing_of_a_curve_that_dips(target, rows):
    assert first_crossing([100, 200, 300, 400], [0.6, 0.8, 0.75, 0.9], target) == rows
