"""A host and three parties on a shared server."""

import io
import zipfile

import pytest
from playwright.sync_api import expect

from bbshare_core.deal.changes import DuplicateScenario, RenameScenario
from bbshare_core.deal.term_changes import SetAmounts, SetPrice
from bbshare_core.storage.negotiation import Entries
from bbshare_core.storage.workspace import Workspace
from bbshare_core.storage.worth import SetStake, TypeGains
from tests.browser.seat_steps import (
    PHONE,
    answered,
    fetch,
    fits_the_screen,
    open_seat,
    pay,
    send,
    tap,
)
from tests.browser.steps import answer, download, drag, go_to, press, settled, upload, visit
from tests.support.live_app import new_page, serving
from tests.support.seats import MADE, NAMES, empty_seats, label_file, prediction_file

pytestmark = pytest.mark.browser


@pytest.fixture
def server(browser, home):
    with serving(home, "--shared") as running:
        yield running
    for context in browser.contexts:
        context.close()
    assert "Traceback" not in home.with_suffix(".log").read_text()


def test_from_empty_seats_to_verified_packages(browser, server, cli, tmp_path):
    host = new_page(browser)
    visit(host, server.url)
    host.get_by_role("tab", name="Invite parties").click()
    host.get_by_label("The parties, one per line").fill("\n".join(NAMES))
    press(host, "Start with these names")
    expect(host.get_by_text("0 of 3 parties have sent a file")).to_be_visible()
    press(host, "Make a link for each party")
    links = host.get_by_test_id("stCode").locator("code")
    expect(links).to_have_count(3)
    seats = [open_seat(browser, url.strip()) for url in links.all_inner_texts()]

    send(seats[0], ("notes.csv", b""))
    expect(seats[0].get_by_role("alert")).to_contain_text("notes.csv: it has no rows")
    for party, seat in enumerate(seats):
        send(seat, prediction_file(party))
        expect(seat.get_by_text("What was understood of model.csv")).to_be_visible()
    expect(host.get_by_text("3 of 3 parties have sent a file")).to_be_visible()
    upload(host, "Your true labels", dict([label_file()]))
    expect(host.get_by_text("truth.csv")).to_be_visible()
    settled(host)
    press(host, "Close submissions")
    expect(seats[0].get_by_text("The host has put no terms")).to_be_visible()
    deal_id = host.url.split("deal=")[1]
    workspace = Workspace(server.home)
    assert workspace.load(deal_id).deal.predictions.label_count == 200
    workspace.apply(deal_id, TypeGains({name: {200: 5.0} for name in NAMES}))
    press(host, "Put “First offer” on the table")

    first, second, third = seats
    expect(first.get_by_text("Imagine the parties joining")).to_be_visible()
    second.get_by_label("Price").fill("2000")
    second.get_by_label("Free part").fill("50")
    second.get_by_label("A note").fill("<b>Fairer</b> *so*")
    tap(third, "Accept these terms")
    expect(second.get_by_text("✓ accepted")).to_be_visible()
    tap(second, "Propose")
    expect(first.get_by_text("<b>Fairer</b> *so*")).to_be_visible()
    expect(host.get_by_text("<b>Fairer</b> *so*")).to_be_visible()
    press(host, "Take this proposal")
    expect(third.get_by_text("your acceptance is void")).to_be_visible()

    first.get_by_label("Point value").fill("1000")
    first.get_by_label("Budget").fill("300")
    tap(first, "Save")
    before = first.locator("#figures").inner_text()
    drag(first, first.get_by_role("slider"), 0.5)
    expect(first.locator("#figures")).not_to_have_text(before, use_inner_text=True)
    assert workspace.load(deal_id).deal.terms.payments == {}
    first.mouse.up()
    answered(first)
    dragged = workspace.load(deal_id).deal.terms.payments[NAMES[0]]
    assert dragged == pytest.approx(150, abs=10)
    tap(first, "Pay that")
    expect(second.locator("#parties")).to_contain_text("$300.00")
    pay(second, "40,5")
    expect(first.locator("#parties")).to_contain_text("$40.50")
    second.get_by_label("Your payment, as a number").fill("41")
    second.get_by_role("button", name="Accept these terms").click()
    expect(second.get_by_role("alert")).to_contain_text("have not set it")
    tap(second, "Set")
    tap(first, "Undo my move")
    assert workspace.load(deal_id).deal.terms.payments == pytest.approx(
        {NAMES[0]: dragged, NAMES[1]: 41}
    )
    assert all(map(fits_the_screen, seats))

    for seat in seats:
        expect(seat.locator("#parties")).to_contain_text(f"${dragged:.2f}")
        expect(seat.locator("#parties")).to_contain_text("$41.00")
        expect(seat.get_by_text("Download your package")).to_have_count(0)
        tap(seat, "Accept these terms")
    for party, seat in enumerate(seats):
        package = fetch(seat, "Download your package", tmp_path)
        (own := tmp_path / "own.csv").write_bytes(prediction_file(party)[1])
        (other := tmp_path / "other.csv").write_bytes(prediction_file(party + 1)[1])
        assert cli("verify", package, "--sent", own).code == 0
        assert cli("verify", package, "--sent", other).code == 1

    expect(host.get_by_text("and is frozen. Each party can download")).to_be_visible()
    go_to(host, "Hand-over")
    assert download(host, "Term sheet", tmp_path).read_text("utf-8").count("Accepted on") == 3
    go_to(host, "Payments")
    expect(host.get_by_role("slider", name="of North")).to_be_disabled()
    go_to(host, "Seats")
    press(host, "Reopen submissions")
    expect(host.get_by_text("read that case's label off")).to_be_visible()
    answer(host, "Cancel")
    host.get_by_text("Renew or revoke a link").click()
    press(host, "Revoke its link")
    answer(host, "Revoke it")
    expect(first.get_by_text("This link does not work")).to_be_visible()


class Recording:
    """Everything that reaches one browser: headers, bodies, socket messages and downloads."""

    def __init__(self, page):
        self.parts, self.urls = [], []
        page.on("websocket", lambda socket: socket.on("framereceived", self.add))
        page.context.route("**/*", self._pass_on)

    def _pass_on(self, route):
        response = route.fetch()
        self.urls.append(route.request.url)
        self.add(str(response.headers_array))
        self.add(response.body())
        route.fulfill(response=response)

    def add(self, content):
        if isinstance(content, bytes) and zipfile.is_zipfile(io.BytesIO(content)):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                self.parts += [archive.read(name).decode() for name in archive.namelist()]
        else:
            self.parts.append(
                content.decode(errors="replace") if isinstance(content, bytes) else content
            )

    def found(self, secrets):
        text = "\n".join(self.parts)
        return {what for what, forms in secrets.items() if any(form in text for form in forms)}


def test_nothing_that_is_sent_to_a_seat_holds_a_planted_secret(browser, server, tmp_path):
    table = empty_seats(server.home)
    mine, other, third = table.seats
    page = new_page(browser, size=PHONE)
    recording = Recording(page)
    page.goto(f"{server.url}/seat/{mine.token}")
    other.send(prediction_file(1, "their-secret-model.csv"))
    third.send(prediction_file(2))
    send(page, prediction_file(0))
    table.host.close_submissions(("the-secret-truth.csv", label_file()[1]))
    table.change(copy := DuplicateScenario(table.scenario))
    for change in (
        RenameScenario(copy.copy_id, "Secret fallback"),
        SetPrice(copy.copy_id, 918.273),
        SetAmounts(table.scenario, "payments", {NAMES[1]: 3}),
        SetAmounts(table.scenario, "budgets", {NAMES[1]: 741.85}),
        SetStake("point_values", NAMES[2], 852.96),
        TypeGains({NAMES[0]: {200: 5.0}, NAMES[1]: {200: 963.7}}),
    ):
        table.change(change)
    table.host.put_on_table(table.scenario)
    other.enter(Entries(budget=159.75, point_value=357.95, cost=486.21))
    other.share()
    third.enter(Entries(budget=268.43))

    page.get_by_label("Point value").fill("135.79")
    tap(page, "Save")
    drag(page, page.get_by_role("slider"), 0.4)
    page.mouse.up()
    answered(page)
    pay(page, 10**6)
    tap(page, "Propose")
    recording.add(fetch(page, "Download your offer sheet", tmp_path).read_bytes())
    for body in ({"action": "status", "deal": mine.token}, {"action": "preview", "deal": ""}):
        recording.add(page.request.post(f"{server.url}/seat/deal-sync", data=body).body())
        recording.add(page.request.post(f"{server.url}/deal-sync", data=body).body())
    page.reload()
    tap(page, "Accept these terms")
    table.accept(1, 2)
    expect(page.get_by_text("Every party accepted")).to_be_visible()
    rows_came_at = len(recording.parts)
    recording.add(fetch(page, "Download your package", tmp_path).read_bytes())
    page.context.unroute_all(behavior="ignoreErrors")
    visit(page, f"{server.url}/payments?deal={mine.token}")

    deal = table.deal
    secrets = {
        "deal's id": [table.host.deal_id, table.host.deal_id[:8]],
        "other tokens": [other.token, third.token],
        "tokens' digests": [seat.link for seat in table.host.overview().negotiation.seats],
        "other scenario": ["Secret fallback", "918.27", copy.copy_id],
        "budget in the terms": ["741.85"],
        "entries": ["159.75", "357.95", "486.21", "268.43"],
        "host's guess of a value": ["852.96"],
        "other gains": ["963.7"],
        "other files": ["their-secret-model", *deal.sent_files[NAMES[1]]],
        "labels": ["the-secret-truth", *label_file()[1].decode().splitlines()[1:]],
        "predictions": [f"{x:.9f}"[:9] for x in MADE.probabilities[1:3, :20].flat if x > 0.01],
    }
    assert recording.found(secrets) == set()
    assert not any("case17" in part for part in recording.parts[:rows_came_at])
    assert all(url.startswith(server.url) for url in recording.urls)
    # The recording does see what is sent: in pages, in downloads and over Streamlit's socket.
    sent = {
        "entry": ["135.79"],
        "rows": ["id,cat,dog,fox\r\ncase", "id,cat,dog,fox\ncase"],
        "socket": ["no such deal"],
    }
    assert recording.found(sent) == set(sent)


def test_seats_and_acceptances_outlast_the_server(browser, home):
    table = empty_seats(home)
    for party, seat in enumerate(table.seats):
        seat.send(prediction_file(party))
    table.host.close_submissions(label_file())
    table.host.put_on_table(table.scenario)
    with serving(home, "--shared") as server:
        page = open_seat(browser, f"{server.url}/seat/{table.seats[0].token}")
        tap(page, "Accept these terms")
    expect(page.get_by_text("No connection to the server")).to_be_visible()
    with serving(home, "--shared") as server:
        page.goto(f"{server.url}/seat/{table.seats[0].token}")
        expect(page.get_by_text("You have accepted")).to_be_visible()
    page.context.close()
