import pytest
from streamlit.testing.v1 import AppTest

from bbshare_core import paths
from bbshare_core.storage.workspace import Workspace


@pytest.fixture
def open_page(home):
    """Draw a page without a browser, on `deal` or on the first sample."""

    def open_(name, deal=None, files=()):
        app = AppTest.from_file(paths.SHELL, default_timeout=120)
        if deal is not None:
            app.query_params["deal"] = Workspace(home).create(deal, "owner", files).id
        app.run()
        if name != "parties":
            app.switch_page(str(paths.APP_ROOT / "pages" / f"{name}.py")).run()
        assert not app.exception
        return app

    return open_
