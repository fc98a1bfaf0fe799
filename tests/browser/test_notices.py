"""Where a callback's message appears, and for how long."""

import pytest
from playwright.sync_api import expect

from bbshare_core.deal.changes import RenameDeal
from bbshare_core.storage.workspace import Workspace
from tests.browser.steps import go_to, settled, visit
from tests.importing.samples import as_bytes, clean
from tests.support.deals import uploaded_deal

pytestmark = pytest.mark.browser


def test_a_refusal_far_down_a_page_is_in_view_until_the_user_moves_on(page, server):
    workspace = Workspace(server.home)
    draft = uploaded_deal(workspace, {name: as_bytes(text) for name, text in clean().items()})
    visit(page, f"{server.url}/?deal={draft.id}")
    refusal = page.get_by_text("'bob' is taken")

    def refused():
        page.get_by_role("textbox", name="Party name").fill("bob")
        page.keyboard.press("Enter")
        expect(refusal).to_be_in_viewport(ratio=1)
        settled(page)

    refused()
    expect(page.locator("h1")).not_to_be_in_viewport()
    workspace.apply(draft.id, RenameDeal("Other"))
    expect(page.get_by_text("In another tab: Rename the deal")).to_be_visible()
    settled(page)
    expect(refusal).to_be_in_viewport(ratio=1)
    page.locator(".st-key-pinned-notices").get_by_role("button").click()
    expect(refusal).to_have_count(0)
    refused()
    go_to(page, "Scenarios")
    expect(refusal).to_have_count(0)
