"""Messages that callbacks raise."""

from tests.ui.widgets import text


def test_no_success_is_announced_beside_a_refusal(open_page):
    app = open_page("parties")
    app.session_state["notices"] = [("success", "Done."), ("error", "No."), ("error", "No.")]
    assert text(app.run().error) == "No." and not app.toast
    app.session_state["notices"] = [("success", "Done."), ("warning", "Mind.")]
    assert text(app.run().toast) == "Done." and not app.error
