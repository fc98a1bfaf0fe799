import pytest
from playwright.sync_api import expect

from bbshare_core.storage.workspace import Workspace
from bbshare_core.ui.lesson.deals import NO_MODEL
from bbshare_core.ui.lesson.steps import STEPS
from bbshare_core.ui.navigation import PAGES
from tests.browser.steps import board_numbers, board_settled, go_to, press, settled, visit
from tests.ui.test_lesson_answers import RIGHT

pytestmark = pytest.mark.browser


def at_question(page, number):
    expect(page.get_by_text(f"Your prediction: {STEPS[number - 1].question}")).to_be_visible()
    settled(page)
    assert page.locator(".js-plotly-plot, .board").count() == 0


def test_the_whole_lesson(page, server):
    visit(page, f"{server.url}/lesson")
    press(page, "Start the lesson")
    for number, (step, right) in enumerate(zip(STEPS, RIGHT, strict=True), 1):
        at_question(page, number)
        if number == 2:
            press(page, "A third")
            expect(page.get_by_text("In fact: Half.")).to_be_visible()
            press(page, "Back")
            expect(page.get_by_text(f"You predicted: {RIGHT[0]}.")).to_be_visible()
            press(page, "Next")
            press(page, "Reset", exact=True)
            at_question(page, number)
            page.reload()
            at_question(page, number)
        press(page, right)
        expect(page.locator("h1")).to_have_text(PAGES[step.page][0])
        expect(page.get_by_text(f"You predicted: {right}. Right.")).to_be_visible()
        if step.has_cheat_switch:
            board_settled(page)
            honest = page.locator(".share").nth(2).inner_text()
            page.get_by_text("Cheat: round the probabilities").click()
            expect(page.locator(".share").nth(2)).not_to_have_text(honest)
            assert page.locator("[data-status=fails]").count() == 0
        if step.page == "retraining":
            expect(page.get_by_text("Every party improve")).to_be_visible()
        if number < len(STEPS):
            press(page, "Next")
    press(page, "Finish")
    expect(page.get_by_text("That is the whole lesson")).to_be_visible()
    assert "lesson" not in page.url
    workspace = Workspace(server.home)
    assert [workspace.load(i).deal.name for i in workspace.ids()] == ["Insurers sample"]


def test_back_and_forward_go_one_step_each_and_a_reload_keeps_the_answer(page, server):
    def shows(number, title):
        expect(page.get_by_text(f"You predicted: {RIGHT[number - 1]}.")).to_be_visible()
        expect(page.locator("h1")).to_have_text(title)
        settled(page)
        assert page.url.endswith(f"?lesson={number}")
        assert page.get_by_test_id("stAlertContentError").count() == 0

    visit(page, f"{server.url}/?lesson=2")
    press(page, RIGHT[1])
    press(page, "Back")
    at_question(page, 1)
    press(page, RIGHT[0])
    page.go_back()
    shows(2, "Contributions")
    page.go_back()  # to the link itself
    page.wait_for_url("**/contributions?lesson=2")
    shows(2, "Contributions")
    page.go_forward()
    page.go_forward()
    shows(1, "Parties")
    page.reload()
    shows(1, "Parties")


def test_the_party_with_no_model_is_paid_until_the_method_is_skill(page, server):
    visit(page, f"{server.url}/?lesson=9")
    press(page, RIGHT[8])
    go_to(page, "Payments")
    board_settled(page)
    _, rows, payoff, _ = board_numbers(page)[NO_MODEL]
    assert rows > 0 and payoff > 0
    go_to(page, "Contributions")
    page.get_by_role("radio", name="skill").click()
    settled(page)
    go_to(page, "Payments")
    board_settled(page)
    assert board_numbers(page)[NO_MODEL] == [0, 0, 0, 0]


@pytest.mark.parametrize(
    ("preset", "shown"),
    [
        ("fig4", "Every party's utility as [0] pays more"),
        ("fig5", "Baseline: who pays whom"),
        ("fig13", "Where the money goes"),
        ("fig13cd", "their utilities differ by 0.0000"),
    ],
)
def test_each_figure_of_the_paper_has_a_link(page, server, preset, shown):
    visit(page, f"{server.url}/?preset={preset}")
    expect(page.get_by_role("tabpanel").get_by_text(shown)).to_be_visible()
    assert "/payments?deal=" in page.url
