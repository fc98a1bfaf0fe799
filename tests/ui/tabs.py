"""Browser tabs without a browser: each `AppTest` is one, on the test's workspace."""

from streamlit.testing.v1 import AppTest

from bbshare_core import paths


def new_tab(page="parties", **query):
    app = AppTest.from_file(paths.SHELL, default_timeout=120)
    app.query_params.update(query)
    app.run()
    return app if page == "parties" else go_to(app, page)


def go_to(app, page):
    app.switch_page(str(paths.APP_ROOT / "pages" / f"{page}.py")).run()
    assert not app.exception
    return app


def draft_of(app):
    return app.session_state["visit"].draft
