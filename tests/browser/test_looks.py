"""Nothing is cut off or covered, on a laptop or on a phone."""

import pytest
from playwright.sync_api import expect

from bbshare_core import Terms, new_deal
from bbshare_core.storage.samples import sample_deal
from bbshare_core.storage.workspace import Workspace
from tests.browser.steps import press, visit

pytestmark = pytest.mark.browser

_TEXTS = "stCardLabel", "stCardCaption", "stMetricLabel", "stMetricValue"
_CUT_OFF = """parts => parts.flatMap(part => [part, ...part.querySelectorAll("div, p")])
    .filter(part => getComputedStyle(part).overflow !== "visible")
    .filter(part => part.scrollWidth > part.clientWidth + 1
        || part.scrollHeight > part.clientHeight + 3)
    .map(part => part.textContent)"""
_UNDER_TOOLBARS = """charts => charts.flatMap(chart => {
    const bar = chart.querySelector(".modebar").getBoundingClientRect();
    return [...chart.querySelectorAll(".main-svg text, .legend")].filter(label => {
        const box = label.getBoundingClientRect();
        return box.right > bar.left && box.top < bar.bottom && box.bottom > bar.top;
    }).map(label => label.textContent);
})"""


def cut_off(page, *selectors):
    texts = [f"[data-testid={name}]" for name in _TEXTS]
    return page.locator(", ".join([*texts, *selectors])).evaluate_all(_CUT_OFF)


@pytest.mark.parametrize("width", [1280, 390])
def test_texts_are_whole_and_toolbars_cover_no_label(page, server, width):
    page.set_viewport_size({"width": width, "height": 800})
    terms = Terms(price=10_000, currency="EUR", payments={"Tinytown Auto": 4_000})
    deal_id = Workspace(server.home).create(new_deal("d", sample_deal().source, terms), "me").id
    for name in ("", "contributions", "audit"):
        visit(page, f"{server.url}/{name}?deal={deal_id}")
        assert cut_off(page) == []
    press(page, "Run the audit")
    expect(page.locator("td.tile").last).to_be_visible()
    assert cut_off(page, ".bb-table") == []

    visit(page, f"{server.url}/payments?deal={deal_id}")
    assert cut_off(page, ".board .parties") == []
    expect(page.get_by_role("button", name="Redo")).to_be_in_viewport(ratio=1)
    expect(page.locator(".modebar")).to_have_count(2)
    assert page.locator(".js-plotly-plot").evaluate_all(_UNDER_TOOLBARS) == []
    page.get_by_role("tab", name="Uncertainty").click()
    expect(page.locator(".xtick", has_text="€").first).to_contain_text("−€")
