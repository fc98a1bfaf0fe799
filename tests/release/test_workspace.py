"""A workspace that the release wrote opens whole on the pages, at the release's URLs."""

import shutil
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from bbshare_core import paths
from bbshare_core.ui import navigation

WORKSPACE = Path(__file__).parent / "stored_v1" / "workspace"
UPLOADED = "18ce593ffbd96dbfc280c9c8940ee826"
SIMULATED = "8c7edecf893da02961ca180d9c9f8c76"
TYPED = "7a2b92d5c9e9cc7f4902ff135499daaa"
PAGES = "parties contributions payments guarantee retraining audit scenarios handover data_rates"


@pytest.fixture
def visit(home):
    shutil.copytree(WORKSPACE, home)

    def open_page(deal_id, page):
        app = AppTest.from_file(paths.SHELL, default_timeout=120)
        app.query_params["deal"] = deal_id
        app.run().switch_page(str(paths.APP_ROOT / "pages" / f"{page}.py")).run()
        assert not app.exception and not app.error
        return app

    return open_page


def metrics(app):
    return [metric.value.replace("\\", "") for metric in app.metric]


def text(app):
    return " ".join(element.value for element in app.markdown).replace("\\", "")


def test_the_pages_keep_their_urls():
    assert {*PAGES.split(), "lesson"} <= set(navigation.PAGES)


@pytest.mark.parametrize("page", PAGES.split())
def test_every_page_opens_on_a_released_deal(visit, page):
    boxes = {box.label: box for box in visit(UPLOADED, page).sidebar.selectbox}
    assert sorted(boxes["Deal"].options) == ["Simulated", "Typed", "Uploaded"]
    assert boxes["Scenario"].options == ["First offer", "Reinvesting"]


def test_the_stored_scenario_gives_the_released_transfer(visit):
    sentence = text(visit(UPLOADED, "handover"))
    assert "Reinvesting" in sentence and "€96.39" in sentence


def test_files_that_waited_to_become_a_deal_still_wait(visit):
    assert visit(UPLOADED, "parties").dataframe[0].value["Party"].tolist() == ["Elm", "Oak"]


def test_a_deals_own_files_keep_their_corrections(visit):
    app = visit(UPLOADED, "parties")
    next(button for button in app.button if button.label == "Discard these files").click().run()
    assert app.dataframe[0].value["Party"].tolist()[:3] == ["Zürich", "South", "West"]
    assert "Bring back Spare" in [button.label for button in app.button]


def test_data_rates_give_the_released_plans(visit):
    assert metrics(visit(UPLOADED, "data_rates")) == ["28.5% to 36.8%", "74", "30.0% to 35.0%"]
    assert metrics(visit(TYPED, "data_rates")) == ["29.7% to 40.7%", "2,701", "33.3%"]


def test_a_finished_run_is_shown_and_is_not_outdated(visit):
    app = visit(SIMULATED, "retraining")
    assert metrics(app) == ["0 of 3", "90.6%", "93.3%", "0.0 points"]
    assert "earlier terms" not in text(app)
