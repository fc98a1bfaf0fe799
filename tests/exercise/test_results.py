"""The debrief of a class in which one table did well, one accepted at once, and one is stuck."""

import csv
import io

import numpy as np
import pytest

from bbshare_core.charts.debrief import agreements_map
from bbshare_core.errors import InputError
from bbshare_core.exercise.ready_deal import OPENING_PRICE, ROLES
from bbshare_core.exercise.results import debrief_of, read_tables, results_csv
from bbshare_core.exercise.teacher import Teacher
from bbshare_core.storage.workspace import Workspace
from tests.support.exercise import GOOD_PAYMENTS, agree


@pytest.fixture
def workspace(home):
    return Workspace(home)


@pytest.fixture
def exercise(workspace):
    started = Teacher(workspace, "teacher").start(13)[0]
    agree(workspace, started.tables[0], GOOD_PAYMENTS, price=12_000, free=0.25)
    agree(workspace, started.tables[1], {})
    return started


def test_accepting_the_opening_terms_does_not_pass_unnoticed(workspace, exercise):
    debrief = debrief_of(workspace, exercise)
    good, hasty, stuck = debrief.tables
    assert debrief.without_gain(good) == [] and debrief.without_gain(hasty) == ["Bigcity Motor"]
    assert debrief.surpluses(hasty) == pytest.approx(debrief.opening_surpluses)
    assert not stuck.is_agreed and not debrief.surpluses(stuck).any()


def test_the_file_has_a_line_per_seat_whose_surplus_follows_from_its_other_columns(
    workspace, exercise
):
    content = results_csv(debrief_of(workspace, exercise)).decode()
    lines = list(csv.DictReader(io.StringIO(content)))
    assert [line["agreed"] for line in lines] == ["yes"] * 8 + ["no"] * 4
    assert sum(int(line["students"]) for line in lines) == 13
    assert {x["party"]: float(x["payment"]) for x in lines[:4] if x["payment"] != "0.0"} == (
        GOOD_PAYMENTS
    )
    for line in lines[:8]:
        rows, gains = (0, 500, 1_000, 1_500, 2_000, 3_000), (0, *ROLES[line["party"]].gains)
        worth = float(line["point_value"]) * np.interp(int(line["reward_rows"]), rows, gains)
        expected = worth + float(line["net_payoff"]) - float(line["cost"])
        assert float(line["surplus"]) == pytest.approx(expected, abs=8)  # the worth of one row


def test_the_chart_puts_each_table_at_its_terms(workspace, exercise):
    region, *marks, numbers = agreements_map(debrief_of(workspace, exercise)).data
    assert {mark.name: (mark.x, mark.y) for mark in marks[1:] if mark.name != "Suggested"} == {
        "Opening": ((OPENING_PRICE,), (1,)),
        "Agreed, and all gain": ((12_000,), (0.25,)),
        "Agreed, but not all gain": ((OPENING_PRICE,), (1,)),
        "Not agreed": ((OPENING_PRICE,), (1,)),
    }
    assert numbers.text == ("1", "2, 3")
    assert region.z[25, np.searchsorted(region.x, 12_000)] and not region.z[-1].any()


def test_a_wild_price_does_not_stretch_the_chart(workspace, exercise):
    agree(workspace, exercise.tables[2], {}, price=10**12)
    figure = agreements_map(debrief_of(workspace, exercise))
    assert figure.data[-1].text == ("1", "2", "3 →") and np.ptp(figure.layout.xaxis.range) < 2


def test_a_table_that_is_gone_leaves_the_others(workspace, exercise):
    workspace.delete(exercise.tables[0])
    tables, problems = read_tables(workspace, exercise)
    assert [table.number for table in tables] == [2, 3] and list(problems) == [1]
    assert len(debrief_of(workspace, exercise).tables) == 2
    for deal_id in exercise.tables:
        workspace.delete(deal_id)
    with pytest.raises(InputError, match="none of its tables"):
        debrief_of(workspace, exercise)
