import pytest

from bbshare_core.ui.navigation import PAGES


@pytest.mark.parametrize("name", PAGES)
def test_every_page_opens_on_the_first_sample(open_page, name):
    app = open_page(name)
    assert app.title[0].value == PAGES[name][0]
    assert not app.error
