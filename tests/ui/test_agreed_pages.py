import numpy as np
import pytest

from bbshare_core.deal.changes import ReplaceSource
from tests.support.agreed_deal import agreed_deal
from tests.ui.tabs import draft_of
from tests.ui.widgets import press, text


@pytest.mark.parametrize(
    ("page", "kind", "words"),
    [
        ("contributions", "markdown", "Agreed shares of 25.0% to 40.0% decide"),
        ("contributions", "info", "what the measured shares would give"),
        ("audit", "info", "The audit tests the measured ones"),
        ("payments", "caption", "Agreed shares apply."),
        ("handover", "markdown", "and its agreed shares"),
    ],
)
def test_a_page_says_which_shares_apply(open_page, page, kind, words):
    assert words in text(getattr(open_page(page, agreed_deal()), kind))


def test_a_paused_agreement_is_announced_and_can_be_removed(open_page):
    deal = agreed_deal()
    deal = ReplaceSource(deal.source.of_parties(np.array([0, 2]))).apply(deal)
    assert "agreed shares are paused" in text(open_page("handover", deal).warning)
    app = open_page("contributions", deal)
    assert "Under 'majority'" in text(app.markdown) and "are paused" in text(app.warning)
    press(app, "Return to the measured shares")
    assert not draft_of(app).deal.chosen.shares
