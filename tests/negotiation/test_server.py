"""What a seat cannot do, tried over HTTP on a server on the loopback address."""

import json
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from bbshare_core.negotiation.submissions import MAX_FILE_BYTES
from tests.support.live_app import serving
from tests.support.seats import NAMES, empty_seats, prediction_file, talking


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("seats") / "home", "--shared") as running:
        yield running
    assert "Traceback" not in running.home.with_suffix(".log").read_text()


@pytest.fixture
def table(server):
    return talking(server.home)


def call(server, path, body=None):
    """Return the status, the content and the headers."""
    data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
    request = Request(f"{server.url}/{path}", data, {"accept": "text/html"})
    try:
        response = build_opener(ProxyHandler({})).open(request, timeout=60)
    except HTTPError as error:
        response = error
    with response:
        return response.status, response.read(), response.headers


def test_every_wrong_or_revoked_link_gets_the_same_plain_page(server, table):
    gone = talking(server.home)
    gone.host.workspace.delete(gone.host.deal_id)
    table.host.revoke(NAMES[0])
    table.host.make_link(NAMES[1])
    good = table.seats[2].token
    stored = table.host.overview().negotiation.seats[2].link
    dead = [table.seats[0].token, table.seats[1].token, gone.seats[0].token, good[:-1], stored]
    answers = {
        call(server, f"seat/{token}{rest}", body)[:2]
        for token in (*dead, table.host.deal_id, "", "%ED%A0%80")
        for rest, body in (
            *((rest, None) for rest in ("", "/view", "/offer", "/package")),
            ("/act", {"action": "pay", "amount": 1}),
            ("/file?name=a.csv", b"id"),
        )
    }
    assert len(answers) == 1, [(status, page[:60]) for status, page in answers]
    status, page = answers.pop()
    assert status == 404 and b"This link does not work" in page and b"<script" not in page
    assert table.deal.terms.payments == {} and call(server, f"seat/{good}")[0] == 200


def test_a_seats_page_is_not_cached_passed_on_or_given_a_cookie(server, table):
    headers = call(server, f"seat/{table.seats[0].token}")[2]
    assert (headers["cache-control"], headers["referrer-policy"]) == ("no-store", "no-referrer")
    assert "set-cookie" not in headers


def test_a_token_opens_nothing_of_the_hosts(server, table):
    token = table.seats[0].token
    for deal in (token, token[:32], token[8:]):
        for action in ("status", "undo", "preview", "everybody"):
            status, content, _ = call(server, "deal-sync", {"action": action, "deal": deal})
            assert status == 400 and b"no such deal" in content
    for page in ("payments", "handover", "seats", "deal-sync", "term-sheet.html"):
        assert call(server, f"seat/{token}/{page}")[0] == 404
    assert call(server, "deal-sync", {"action": "status", "deal": table.host.deal_id})[0] == 200


def test_a_seat_acts_for_itself_only(server, table):
    path, edition = f"seat/{table.seats[0].token}/act", table.seen_by(0).edition
    for other in ({"party": NAMES[1]}, {"seat": 1}, {"edits": [[NAMES[1], 1]]}):
        for request in ({"action": "pay", "amount": 1}, {"action": "accept", "edition": edition}):
            assert call(server, path, request | other)[0] == 409
    assert table.deal.terms.payments == {} and table.accepted == []
    assert call(server, f"{path}?party=1", {"action": "pay", "amount": 1})[0] == 200
    assert table.deal.terms.payments == {NAMES[0]: 1}


def test_rows_cannot_be_fetched_early_and_are_then_only_the_seats_own(server, table):
    path = f"seat/{table.seats[0].token}/package"
    table.accept(0, 1)
    status, content, _ = call(server, path)
    assert status == 409 and b"not been agreed" in content
    table.accept(2)
    assert call(server, f"{path}?party=2")[:2] == (200, table.seats[0].party().package()[1])
    assert call(server, path.replace("package", "file?name=a.csv"), b"id")[0] == 409


def test_a_poll_changes_only_with_what_the_seat_is_shown(server):
    table = empty_seats(server.home)
    path = f"seat/{table.seats[0].token}/view"
    seen = json.loads(call(server, path)[1])["seen"]
    table.seats[1].send(prediction_file(1))
    assert call(server, f"{path}?seen={seen}")[0] == 204
    table.seats[0].send(prediction_file(0))
    assert call(server, f"{path}?seen={seen}")[0] == 200
    assert [seat.has_opened for seat in table.host.overview().seats] == [True, False, False]


@pytest.mark.parametrize(
    "body",
    [b"", b"[", b'{"action": "pay", "amount": NaN}', {"action": "propose", "note": "x" * 9000}],
    ids=["empty", "cut off", "not a number", "too long"],
)
def test_a_malformed_request_is_refused(server, table, body):
    status, content, _ = call(server, f"seat/{table.seats[0].token}/act", body)
    assert status == 409 and b"not understood" in content


def test_a_file_past_the_limit_is_refused(server):
    path = f"seat/{empty_seats(server.home).seats[0].token}/file?name=big.csv"
    status, content, _ = call(server, path, b"0" * (MAX_FILE_BYTES + 1))
    assert status == 409 and b"larger than 50 MB" in content


def test_a_failure_on_the_server_tells_a_seat_nothing_of_the_deal(server, table):
    (table.host.workspace.folder(table.host.deal_id) / "history.sqlite").write_bytes(b"x" * 999)
    status, content, _ = call(server, f"seat/{table.seats[0].token}")
    assert status == 503 and table.host.deal_id[:8].encode() not in content


def test_a_server_that_is_not_shared_honours_no_link(home):
    table = talking(home)
    with serving(home) as private:
        assert call(private, f"seat/{table.seats[0].token}")[0] == 404


def test_a_link_works_under_a_base_path(server, table):
    path = f"tools/bbshare/seat/{table.seats[0].token}"
    assert b"Your share" in call(server, path)[1]
    assert call(server, f"{path}/act", {"action": "pay", "amount": "2,5"})[0] == 200
    assert table.deal.terms.payments == {NAMES[0]: 2.5}
