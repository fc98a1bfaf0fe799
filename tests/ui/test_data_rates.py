from dataclasses import replace

import numpy as np
import pytest

from bbshare_core.rates.changes import setup_of
from bbshare_core.rates.generator import resized
from bbshare_core.rates.presets import FARMS, LABORATORIES, example_table
from bbshare_core.rates.setup import ColumnChoice, RatesInputs, RatesSetup, StoredTable
from bbshare_core.reports.spreadsheet import csv_bytes
from bbshare_core.storage.file_store import sha256
from bbshare_core.storage.samples import sample_deal
from bbshare_core.storage.workspace import Workspace
from tests.importing.samples import csv
from tests.ui.tables import tables
from tests.ui.widgets import labelled, press, upload

TABS = ("Plan", "Data and prior", "Value", "Convergence", "Round by round")
FOLDS = (
    "Prior: what is known before any rows",
    "Noise, and the worth of a row",
    "Every group of parties",
    "The first rows, as read",
)
TABLE = csv_bytes(example_table())
UPLOADED = RatesInputs(
    origin="tables",
    tables=(StoredTable(name="farms.csv", digest=sha256(TABLE)),),
    columns=ColumnChoice(target="Yield"),
)


@pytest.fixture
def page(open_page, home):
    """Open the page on a stored setup, and return it with a function that loads the setup."""

    def open_(setup=None, text=None):
        attachments = {"bbshare data rates": text or (setup or RatesSetup()).model_dump_json()}
        app = open_page(
            "data_rates", replace(sample_deal("fig4"), attachments=attachments), [TABLE]
        )
        deal_id = app.session_state["visit"].draft.id
        return app, lambda: setup_of(Workspace(home).load(deal_id).deal)

    return open_


def show(app, tab):
    for title in FOLDS:
        app.session_state[f"fold {title}"] = True
    app.session_state["rates tab"] = tab
    assert not app.run().exception
    return app


def words(elements):
    return " ".join(element.value for element in elements).replace("\\", "")


def generated(generator):
    return RatesInputs(origin="generator", generator=generator)


def test_it_opens_on_a_preset_with_something_to_do(page):
    app, _ = page()
    assert words(app.markdown).startswith("For equal shares, ask North lab for 201 more rows")
    assert tables(app)[0]["Extra rows"] == ["201", "201", "0"]


@pytest.mark.parametrize(
    "inputs",
    [
        RatesInputs(preset="diabetes"),
        UPLOADED,
        generated(resized(LABORATORIES, 2, 1)),
        generated(resized(FARMS, 2, 20)),
        generated(
            FARMS.edited(
                parties=[FARMS.parties[0].edited(design=(1, 1, 0), name="<b>$x$"), FARMS.parties[1]]
            )
        ),
    ],
    ids=["real", "uploaded", "one parameter", "twenty parameters", "singular"],
)
def test_every_tab_draws(page, inputs):
    app, _ = page(RatesSetup(inputs=inputs))
    for tab in TABS:
        assert not show(app, tab).error, tab
        assert app.get("plotly_chart") or any("Fisher" in radio.label for radio in app.radio)


def test_targets_out_of_reach_leave_the_controls_and_the_other_tabs(page):
    app, stored = page(
        RatesSetup(targets=(("North lab", 98), ("South lab", 1), ("Harbour lab", 1)))
    )
    assert "out of reach" in words(app.error)
    assert show(app, "Value").get("plotly_chart")
    labelled(show(app, "Plan").segmented_control, "Aim for").set_value(False).run()
    assert not app.error
    assert stored().targets == ()


def test_a_party_with_too_few_rows_can_declare_its_noise(page):
    few = FARMS.edited(parties=[FARMS.parties[0].edited(rows=2), *FARMS.parties[1:]])
    app, _ = page(RatesSetup(inputs=generated(few)))
    assert "'Hill farm': it has too few rows (2)" in words(app.error)
    labelled(show(app, "Data and prior").toggle, "Noise is known").set_value(True).run()
    assert not app.error


def test_shares_go_to_a_new_deal_with_the_inputs(page, home):
    app, stored = page(RatesSetup(inputs=UPLOADED))
    before, shares = app.session_state["visit"].draft, tables(app)[0]["Share today"]
    next(button for button in app.button if "today's shares" in button.label).click().run()
    after, workspace = app.session_state["visit"].draft, Workspace(home)
    assert app.title[0].value == "Payments"
    assert [f"{share:.1%}" for share in after.deal.source.shares] == shares
    assert workspace.load(before.id).status == before.status
    assert after.id != before.id
    assert setup_of(after.deal) == stored()
    assert workspace.files(after.id).get(sha256(TABLE), "table") == TABLE


def test_damaged_inputs_can_be_discarded(page):
    app, _ = page(text="{")
    assert "damaged" in words(app.run().error)
    next(button for button in app.button if "Discard" in button.label).click().run()
    assert not app.error


def farm(seed, target="Yield"):
    water, sun, noise = np.random.default_rng(seed).normal(size=(3, 60))
    return csv({"Water": water, "Sun": sun, target: water + sun + noise})


FARM_TABLES = {"Ash.csv": farm(0), "Birch.csv": farm(1), "Cedar.csv": farm(2)}
BOX = "One table per party"


@pytest.mark.parametrize(
    ("name", "answer", "names"),
    [
        ("Birch.csv", "Replace", list(FARM_TABLES)),
        ("Birch (1).csv", "Replace", list(FARM_TABLES)),
        ("Birch.csv", "Keep both", [*FARM_TABLES, "Birch (2).csv"]),
    ],
)
def test_a_second_table_of_a_party_is_asked_about(page, name, answer, names):
    app, stored = page(RatesSetup(inputs=RatesInputs(origin="tables")))
    press(upload(upload(app, BOX, FARM_TABLES), BOX, {name: farm(3)}), answer)
    digests = {table.name: table.digest for table in stored().inputs.tables}
    assert list(digests) == names and sha256(farm(3).encode()) in digests.values()


@pytest.mark.parametrize("together", [True, False])
def test_a_table_that_names_the_target_differently_is_refused_until_it_is_mended(page, together):
    app, stored = page(RatesSetup(inputs=RatesInputs(origin="tables")))
    odd = {"Alder.csv": farm(3, "Harvest")}
    for files in [odd | FARM_TABLES] if together else [FARM_TABLES, odd]:
        upload(app, BOX, files)
    assert "Alder.csv: it has no column 'Yield', which is the target" in words(app.error)
    press(upload(app, BOX, {"Alder.csv": farm(3)}), "Replace")
    assert not app.error and stored().inputs.columns.target == "Yield"
    assert "a model that predicts 'Yield'" in words(app.markdown)


def test_a_broken_name_in_a_table_gets_a_message(page):
    app, _ = page(RatesSetup(inputs=RatesInputs(origin="tables")))
    upload(app, BOX, {"a.json": '{"a\\ud800": [[1, 2], [3, 4]], "b": [[1, 2], [3, 5]]}'})
    assert "a.json: " in words(app.error) and "holds a broken character" in words(app.error)
