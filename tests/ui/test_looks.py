"""Names in charts, the logo, and where fields and their errors appear."""

from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbshare_core import Method, Terms, new_deal, settle, typed_shares
from bbshare_core.charts.flows import reward_flow_chart
from bbshare_core.charts.names import short_names
from bbshare_core.paths import APP_ROOT
from bbshare_core.storage.samples import sample_deal
from bbshare_core.ui.board.picture import picture
from bbshare_core.ui.board.sliders import Sliders
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.predictions import make_predictions
from tests.ui.tables import tables
from tests.ui.widgets import labelled

LONG = [f"The Insurance Company of {place} Region Limited" for place in ("Northern", "Southern")]


def test_names_that_differ_in_the_middle_can_be_told_apart():
    source = typed_shares(dict(zip([*LONG, "Short"], [1, 2, 3], strict=True)))
    chart = reward_flow_chart(settle(source, Terms(payments=dict.fromkeys(LONG, "max"))))
    shown = ["The…Northern", "The…Southern", "Short"]
    assert [bars.name for bars in chart.data] == shown
    assert list(chart.layout.yaxis.ticktext) == shown[:2]
    board = picture(Sliders(new_deal("d", source)), None, netted=False)
    assert [party["label"] for party in board["parties"]] == shown


@given(st.lists(st.text("ab -", max_size=30), min_size=2, max_size=12, unique=True))
def test_short_names_fit_and_stay_distinct(middles):
    names = tuple(f"The same beginning{middle} and the same end" for middle in middles)
    short = short_names(names, 16).values()
    assert len(set(short)) == len(names) and max(map(len, short)) <= 16


def test_the_logo_needs_no_font():
    logo = ElementTree.parse(APP_ROOT / "bbshare_core" / "ui" / "logo.svg").getroot()
    assert {part.tag.rpartition("}")[2] for part in logo} == {"rect", "path"}


@pytest.mark.parametrize("page", ["contributions", "payments", "handover"])
def test_emptying_a_field_can_send_no_other_value_than_it_has(open_page, page):
    deal = new_deal("d", sample_deal("digits").source, Terms(Method("knowledge")))
    app = open_page(page, deal)
    if page == "handover":
        app.session_state["handover view"] = "Which cases"
    fields = app.run().number_input
    assert fields and all(field.proto.required for field in fields)
    assert all(x.proto.default == x.value for x in fields if x.proto.HasField("default"))


def test_a_blank_note_is_refused_inside_its_popover(open_page):
    made = generate_predictions(3, 200, 3, confidence=0.3)
    twice = make_predictions(made.probabilities[[0, 1, 1]], made.labels, parties="ABC")
    app = open_page("audit", new_deal("Twice", twice, Terms(Method("average"))))
    labelled(app.button, "Dismiss the flag").click().run()
    assert "blank" in app.get("popover")[0].error[0].value and len(app.error) == 1


def test_all_methods_is_a_table_whose_columns_sum_to_the_whole(open_page):
    app = open_page("contributions", new_deal("d", generate_predictions(3, 200, 3)))
    app.session_state["contributions view"] = "All methods"
    (table,) = tables(app.run())
    assert table["average"] == ["33.3%"] * 3
    assert sum(float(cell[:-1]) for cell in table["optimal"]) == pytest.approx(100, abs=0.2)
