"""Starting, keeping and deleting exercises, and their cards."""

import re
import shutil
from collections import Counter
from html import unescape
from pathlib import Path

import pytest
import segno

from bbshare_core.errors import InputError, RunError
from bbshare_core.exercise.cards import cards_html
from bbshare_core.exercise.ready_deal import ROLES, ready_deal
from bbshare_core.exercise.record import MAX_STUDENTS, Exercise
from bbshare_core.exercise.teacher import Teacher
from bbshare_core.negotiation.actions import Holder
from bbshare_core.negotiation.host import Host
from bbshare_core.negotiation.links import digest_of
from bbshare_core.negotiation.page import seat_page
from bbshare_core.storage import allowance
from bbshare_core.storage.versioned import parse_document
from bbshare_core.storage.workspace import Workspace
from bbshare_core.storage.worth import worth_of

STORED = Path(__file__).with_name("stored_v1") / "exercise.json"


@pytest.fixture
def teacher(home, monkeypatch):
    monkeypatch.setenv("BBSHARE_SHARED", "1")
    return Teacher(Workspace(home), "teacher")


def files(home):
    return [path for path in home.rglob("*") if path.is_file()]


def links_of(teacher, exercise):
    return {
        (number, seat.party): seat.link
        for number, deal_id in enumerate(exercise.tables, 1)
        for seat in Host(teacher.workspace, deal_id).overview().negotiation.seats
    }


def test_each_table_is_ready_to_negotiate_without_a_host(teacher, home):
    exercise, tokens = teacher.start(9)
    assert len(exercise.tables) == 2 and len(set(tokens.values())) == 8
    assert links_of(teacher, exercise) == {seat: digest_of(x) for seat, x in tokens.items()}
    for deal_id in exercise.tables:
        overview = Host(teacher.workspace, deal_id).overview()
        negotiation = overview.negotiation
        assert overview.table and negotiation.proposals_apply and not negotiation.takes_files
        assert {seat.party: (seat.entries, seat.brief) for seat in negotiation.seats} == {
            party: (role.entries, role.brief) for party, role in ROLES.items()
        }
    stored = b"".join(path.read_bytes() + path.name.encode() for path in files(home))
    assert not any(token.encode() in stored for token in tokens.values())


def test_briefs_stay_out_of_the_deal_and_its_history(teacher):
    (deal_id,) = teacher.start(4)[0].tables
    deal = teacher.workspace.load(deal_id).deal
    worth = worth_of(deal)
    assert worth.typed_gains and not (worth.point_values or worth.costs or deal.chosen.budgets)
    (revision,) = teacher.workspace.revisions(deal_id, 10)
    assert not any(role.story in revision.deal + revision.attachments for role in ROLES.values())


def test_a_seat_reads_only_its_own_brief_and_gets_a_package_that_verifies(teacher, cli, tmp_path):
    tokens = teacher.start(4)[1]
    seats = {party: Holder(teacher.workspace, token) for (_, party), token in tokens.items()}
    for party, seat in seats.items():
        page = unescape(seat_page(seat.party().view()).decode())
        assert [name for name, role in ROLES.items() if role.story in page] == [party]
        seat.accept(seat.party().negotiation.edition)
    name, content = seats["Tinytown Auto"].party().package()
    (package := tmp_path / Path(name).name).write_bytes(content)
    assert cli("verify", package).code == 0


def test_every_student_of_any_class_gets_a_seat_and_no_seat_gets_three():
    example = parse_document(Exercise, STORED.read_bytes(), "example")
    for students in range(4, MAX_STUDENTS + 1):
        shared = example.edited(students=students).shared_seats
        assert 4 * (students // 4) + len(set(shared)) == students
        assert all(number <= students // 4 for number, _ in shared)
    assert example.edited(students=23).shared_seats == [(n, "Bigcity Motor") for n in (1, 2, 3)]


@pytest.mark.parametrize("students", [0, 3, MAX_STUDENTS + 1])
def test_a_class_size_outside_the_limits_is_refused(teacher, home, students):
    with pytest.raises(InputError, match=r"class size.*from 4 to 120"):
        teacher.start(students)
    assert files(home) == []


def test_the_largest_class_fits_the_allowance(teacher):
    exercise, tokens = teacher.start(MAX_STUDENTS)
    assert len(tokens) == MAX_STUDENTS and exercise.is_complete
    allowance.check_allowance(teacher.workspace, teacher.owner, 100 * 10**6)


def test_tables_that_do_not_all_fit_leave_nothing_behind(teacher, home, monkeypatch):
    monkeypatch.setattr(allowance, "VISITOR_DEALS", 3)
    teacher.workspace.create(ready_deal("The teacher's own"), teacher.owner)
    before = files(home)
    with pytest.raises(InputError, match=r"do not fit.*Delete an earlier exercise"):
        teacher.start(12)
    assert files(home) == before


def test_a_failure_among_the_links_leaves_nothing_behind(teacher, home, monkeypatch):
    make_link, calls = Host.make_link, Counter()

    def failing(host, party):
        calls.update(["links"])
        if calls["links"] == 6:
            raise RunError("The disk is full.")
        return make_link(host, party)

    monkeypatch.setattr(Host, "make_link", failing)
    with pytest.raises(RunError, match="disk is full"):
        teacher.start(8)
    assert files(home) == []


def test_only_its_teacher_lists_an_exercise_and_deleting_it_removes_only_it(teacher, home):
    first = teacher.start(4)[0]
    before = sorted(files(home))
    second = teacher.start(8)[0]
    assert Teacher(Workspace(home), "teacher").exercises() == ([second, first], [])
    assert Teacher(Workspace(home), "student").exercises() == ([], [])
    teacher.delete(second)
    assert sorted(files(home)) == before


def test_a_new_link_replaces_only_its_own_seats(teacher):
    exercise, _ = teacher.start(8)
    seat, before = (2, "Tinytown Auto"), links_of(teacher, exercise)
    (token,) = teacher.renew_links(exercise, seat).values()
    assert links_of(teacher, exercise) == before | {seat: digest_of(token)}
    assert len(teacher.renew_links(exercise)) == 8
    assert not set(links_of(teacher, exercise).values()) & {*before.values(), digest_of(token)}


def test_a_stored_exercise_opens_beside_a_damaged_one(teacher, home):
    folder = shutil.copytree(STORED.parent, home / "exercises" / "teacher")
    (folder / "broken.json").write_text("{")
    (exercise,), (error,) = teacher.exercises()
    assert exercise.students == 9 and len(exercise.tables) == 2 and exercise.is_complete
    assert exercise.briefs["Bigcity Motor"].cost == 4_000
    assert "saved exercise broken: it is damaged" in str(error)


def test_each_card_has_its_own_link_and_code_and_no_brief(teacher):
    exercise, tokens = teacher.start(9)
    links = {seat: f"http://127.0.0.1/<b>/seat/{token}" for seat, token in tokens.items()}
    page = cards_html(exercise, links).decode()
    cards = re.findall(r"<article>(.*?)</article>", page, re.S)
    for card, (seat, link) in zip(cards, sorted(links.items()), strict=True):
        assert f"Table {seat[0]} · {seat[1]}" in card
        assert [token for token in tokens.values() if token in card] == [tokens[seat]]
        assert segno.make_qr(link, error="m").svg_inline(omitsize=True, light="#fff") in card
        assert ("Two students" in card) == (seat == (1, "Bigcity Motor"))
    assert "/<b>/" not in page and not any(role.story in page for role in ROLES.values())
