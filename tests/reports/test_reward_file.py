import numpy as np
import pytest

from bbshare_core import Method, make_predictions
from bbshare_core.reports.reward_file import Reward
from bbshare_core.reports.spreadsheet import csv_bytes
from bbshare_core.valuation.ensemble import combine
from bbshare_core.valuation.generator import generate_predictions

IDS = ['a,"b"', "two\nlines", "=1+1", "007", "NA", "é", *(f"case {n}" for n in range(2_494))]
ENSEMBLE = combine(
    make_predictions(
        generate_predictions(2, 2_500, 2).probabilities, classes=["=yes", "id"], case_ids=IDS
    ),
    Method("average"),
)
WHOLE = Reward(ENSEMBLE, 3, 2_500)


@pytest.mark.parametrize("size", [2_500, 0, 1, 1_000, 1_001])
def test_a_file_made_of_shared_parts_is_the_one_written_row_by_row(size):
    reward = Reward(ENSEMBLE, 3, size)
    assert reward.to_bytes() == csv_bytes(reward.rows())
    assert len(list(reward.rows())) == size + 1


def test_another_seed_does_not_get_the_shared_parts():
    assert Reward(ENSEMBLE, 4, 2_500).to_bytes() != WHOLE.to_bytes()


def changed(row, column, change):
    rows = [list(each) for each in WHOLE.rows()]
    rows[row][column] = change(rows[row][column])
    return csv_bytes(rows)


def test_the_quick_check_allows_for_another_machines_last_digits():
    assert WHOLE.is_plainly_in(changed(2_000, 1, lambda number: number + 1e-9), 1e-7)


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(changed(2_500, 2, lambda number: number + 1e-6), id="a number"),
        pytest.param(changed(7, 1, lambda _: np.nan), id="not a number"),
        pytest.param(changed(7, 1, lambda _: ""), id="a blank"),
        pytest.param(changed(7, 0, lambda case: f"{case} "), id="an id"),
        pytest.param(changed(0, 1, lambda _: "no"), id="a class"),
        pytest.param(Reward(ENSEMBLE, 3, 2_499).to_bytes(), id="a row less"),
        pytest.param(WHOLE.to_bytes() + b"extra,0.5,0.5\r\n", id="a row more"),
        pytest.param(WHOLE.to_bytes() + b"\r\n", id="an empty line"),
        pytest.param(b"x\r\n" + WHOLE.to_bytes()[3:], id="a line before the header"),
        pytest.param(WHOLE.to_bytes().replace(b"\r\n", "\r\n\ufeff".encode(), 1), id="a mark"),
        pytest.param(b"", id="nothing"),
    ],
)
def test_the_quick_check_accepts_no_other_change(content):
    assert not WHOLE.is_plainly_in(content, 1e-7)
