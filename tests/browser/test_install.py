"""The product works when pip has put it somewhere else."""

import site
import subprocess
import sys
import venv

import pytest
from playwright.sync_api import expect

from bbshare_core.paths import APP_ROOT
from bbshare_core.ui.navigation import PAGES
from tests.browser.steps import board_settled, go_to, visit
from tests.support.live_app import serving

pytestmark = [pytest.mark.browser, pytest.mark.install]


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_every_page_is_served_and_a_retraining_finishes(route, page, tmp_path):
    environment = tmp_path / "environment"
    venv.create(environment, with_pip=True)
    python = environment / "bin" / "python"
    if route == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path, APP_ROOT)
        # Only the declared dependencies are installed, so a missing one shows here.
        run(python, "-m", "pip", "install", "--quiet", next(tmp_path.glob("*.whl")))
    else:
        run(python, "-m", "pip", "install", "--quiet", "--no-deps", f"git+{APP_ROOT.as_uri()}")
        packages = next(environment.glob("lib/*/site-packages"))
        (packages / "borrowed.pth").write_text(site.getsitepackages()[0])
    found = run(python, "-c", "import bbshare_core; print(bbshare_core.__file__)", cwd=tmp_path)
    assert found.startswith(str(environment))

    command = [str(environment / "bin" / "bbshare")]
    with serving(tmp_path / "home", command=command, cwd=tmp_path) as server:
        visit(page, f"{server.url}/payments")
        board_settled(page)
        assert page.locator("h1").evaluate("h => getComputedStyle(h).fontSize") == "25.5px"
        for title, _ in PAGES.values():
            go_to(page, title)
            assert page.get_by_test_id("stAlertContentError").count() == 0
        visit(page, f"{server.url}/retraining?preset=digits")
        page.get_by_role("button", name="Retrain every party").click()
        expect(page.get_by_text("Every party improves")).to_be_visible(timeout=240_000)
    assert "Traceback" not in (tmp_path / "home.log").read_text()
