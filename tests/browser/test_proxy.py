"""A shared server behind a real nginx, which is set up with the text of the manual's recipe."""

import os
import re
import zipfile
from dataclasses import replace

import pytest
import segno
from playwright.sync_api import expect

from bbshare_core import Terms, new_deal, typed_shares
from bbshare_core.deal.term_changes import SetAmounts
from bbshare_core.paths import APP_ROOT
from bbshare_core.storage.workspace import Workspace
from tests.browser.seat_steps import answered, fetch, open_seat, send, tap
from tests.browser.steps import (
    board_settled,
    download,
    drag,
    go_to,
    grab_and_move,
    press,
    upload_deal,
    visit,
)
from tests.support.exercise import links_on, start_in_browser
from tests.support.live_app import serving
from tests.support.proxy import nginx, nginx_path
from tests.support.seats import NAMES, empty_seats, prediction_file, talking

pytestmark = pytest.mark.browser

SUB_PATH = "/tools/bbshare"


@pytest.fixture
def base():
    return SUB_PATH


@pytest.fixture
def login():
    """A name and a password that the proxy demands, and that the server's address then holds."""
    return ""


@pytest.fixture
def server(browser, home, tmp_path, base, login):
    """The server at the proxy's address. The proxy refuses whatever lies outside `base`."""
    if not nginx_path():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not installed")
    manual = (APP_ROOT / "docs" / "teaching.md").read_text("utf-8")
    (recipe,) = re.findall(r"^```nginx\n(.*?)^```", manual, re.M | re.S)
    with serving(home, "--shared") as direct:
        recipe = recipe.replace("/bbshare/", f"{base}/")
        recipe = recipe.replace("http://127.0.0.1:8501", direct.url)
        if login:
            (tmp_path / "users").write_text(login.replace(":", ":{PLAIN}"))
            recipe = f'auth_basic bbshare; auth_basic_user_file "{tmp_path / "users"}"; {recipe}'
        with nginx(tmp_path / "nginx", recipe) as address:
            yield replace(
                direct, url=address.replace("//", f"//{login}@" if login else "//") + base
            )
            for context in browser.contexts:
                context.close()
    assert "Traceback" not in home.with_suffix(".log").read_text()
    assert "[error]" not in (tmp_path / "nginx" / "nginx.log").read_text()


@pytest.mark.parametrize(("base", "login"), [(SUB_PATH, ""), ("", ""), (SUB_PATH, "class:secret")])
def test_the_board_previews_saves_and_follows_other_changes(page, server):
    workspace = Workspace(server.home)
    shares = typed_shares({"a": 0.1, "b": 0.2, "c": 0.7}, cases=700)
    draft = workspace.create(new_deal("Three", shares, Terms(price=700, currency="USD")), "me")
    visit(page, f"{server.url}/?deal={draft.id}")
    workspace.apply(draft.id, SetAmounts(draft.deal.chosen.id, "payments", {"b": 50}))
    expect(page.locator(".history")).to_contain_text("$50.00")

    go_to(page, "Payments")
    board_settled(page)
    # The browser also moves the numbers by itself, so only an answer shows that previews work.
    with page.expect_response(lambda r: '"preview"' in (r.request.post_data or "")) as preview:
        grab_and_move(page, "a", 1.2)
    assert preview.value.ok and "rewardFlow" in preview.value.text()
    expect(page.locator(".sentence")).to_contain_text("2 parties pay $590.00")
    assert workspace.load(draft.id).deal.terms.payments == {"b": 50}
    page.mouse.up()
    board_settled(page)
    assert workspace.load(draft.id).deal.terms.payments == pytest.approx({"a": 540, "b": 50})
    page.keyboard.press("Control+z")
    expect(page.get_by_role("spinbutton", name="of a, as a number")).to_have_value(re.compile("^0"))
    assert workspace.load(draft.id).deal.terms.payments == {"b": 50}


def test_uploads_downloads_redirects_and_cookies_stay_under_the_sub_path(page, server, tmp_path):
    visit(page, server.url)
    files = [prediction_file(party, f"model {party}.csv") for party in range(2)]
    upload_deal(page, [{"name": n, "mimeType": "", "buffer": b} for n, b in files], parties=2)
    query = page.url.partition("?")[2]
    visit(page, f"{server.url}/handover/?{query}")
    assert page.url == f"{server.url}/handover?{query}"
    assert "model 1" in download(page, "Term sheet", tmp_path).read_text("utf-8")
    paths = {cookie["name"]: cookie["path"] for cookie in page.context.cookies()}
    assert "bbshare_visitor" in paths and set(paths.values()) == {f"{SUB_PATH}/"}


def test_a_link_from_the_seats_page_takes_a_file(browser, page, server):
    table = empty_seats(server.home)
    visit(page, f"{server.url}/seats?deal={table.host.deal_id}")
    page.get_by_text("Renew or revoke a link").click()
    press(page, "Renew its link")
    press(page, "Renew it", exact=True)
    link = page.get_by_test_id("stCode").locator("code").inner_text().strip()
    assert link.startswith(f"{server.url}/seat/")
    seat = open_seat(browser, link)
    send(seat, prediction_file(0))
    expect(seat.get_by_text("What was understood of model.csv")).to_be_visible()
    expect(page.get_by_text("1 of 3 parties have sent a file")).to_be_visible()


@pytest.mark.parametrize("login", ["", "class:secret"])
def test_a_seat_previews_polls_and_downloads(browser, server, tmp_path):
    table = talking(server.home)
    seat = open_seat(browser, f"{server.url}/seat/{table.seats[0].token}")
    before = seat.locator("#figures").inner_text()
    drag(seat, seat.get_by_role("slider"), 0.5)
    expect(seat.locator("#figures")).not_to_have_text(before, use_inner_text=True)
    seat.mouse.up()
    answered(seat)
    assert table.deal.terms.payments[NAMES[0]] > 0
    assert NAMES[0] in fetch(seat, "Download your offer sheet", tmp_path).read_text("utf-8")
    table.accept(1, 2)
    expect(seat.get_by_text("✓ accepted")).to_have_count(2)
    tap(seat, "Accept these terms")
    assert zipfile.is_zipfile(fetch(seat, "Download your package", tmp_path))


# Streamlit finds the application's address by cutting a page's name off the browser's.
@pytest.mark.parametrize("base", [SUB_PATH, "/exercise"])
def test_the_cards_of_an_exercise_lead_through_the_proxy(browser, page, server):
    cards = start_in_browser(page, server.url, 4)
    links = links_on(cards)
    assert len(links) == 4
    for link in links:
        assert link.startswith(f"{server.url}/seat/")
        code = segno.make_qr(link, error="m").svg_inline(omitsize=True, light="#fff")
        assert code in cards.read_text("utf-8")
        open_seat(browser, link)
    expect(page.get_by_text("Seats taken: 4 of 4.")).to_be_visible()
