import os

import pytest
from playwright.sync_api import expect

from tests.support.live_app import chromium, chromium_path, new_page, serving

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def browser():
    if not chromium_path():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with chromium() as launched:
        yield launched


@pytest.fixture
def server(browser, home):
    """A server on an empty workspace, which must log no traceback."""
    with serving(home) as running:
        yield running
    assert "Traceback" not in home.with_suffix(".log").read_text()


@pytest.fixture
def page(browser):
    opened = new_page(browser)
    yield opened
    opened.context.close()
