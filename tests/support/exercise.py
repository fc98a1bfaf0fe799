"""Starting an exercise in a browser, and bringing a table to an agreement without its seats."""

import re
from collections.abc import Mapping
from pathlib import Path

from playwright.sync_api import Page

from bbshare_core.deal.term_changes import SetAmounts, SetTerms
from bbshare_core.negotiation.host import Host
from bbshare_core.storage.workspace import Workspace
from tests.support.live_app import wait_until_idle

# At a price of 12,000 and a free part of 25%, these leave everyone better off.
GOOD_PAYMENTS = {"Anytown Mutual": 3_500.0, "Midville Direct": 3_000.0, "Tinytown Auto": 2_000.0}


def agree(
    workspace: Workspace, deal_id: str, payments: Mapping[str, float], **terms: float
) -> None:
    scenario = workspace.load(deal_id).deal.chosen.id
    workspace.apply(deal_id, SetTerms(scenario, terms))
    workspace.apply(deal_id, SetAmounts(scenario, "payments", payments))
    Host(workspace, deal_id).mark_agreed(scenario)


def start_in_browser(page: Page, url: str, students: int) -> Path:
    """Make the tables on the Exercise page, and return the downloaded file of cards."""
    page.goto(f"{url}/exercise")
    wait_until_idle(page)
    page.get_by_role("spinbutton", name="Students").fill(str(students))
    page.get_by_role("button", name="Make the tables").click()
    button = page.get_by_role("button", name=re.compile(r"Download \d+ cards"))
    button.wait_for()
    wait_until_idle(page)
    with page.expect_download() as pending:
        button.click()
    return pending.value.path()


def links_on(cards: Path) -> list[str]:
    return re.findall(r'href="([^"]+/seat/\w+)"', cards.read_text("utf-8"))
