"""A method is added by one module and one line in the registry, here in a copy of the product."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from bbshare_core import InputError, open_deal
from bbshare_core.paths import APP_ROOT

MODULE = """
import numpy as np

from bbshare_core.valuation.methods.base import WeightMethod, Setting


class Toy(WeightMethod):
    name = "toy"
    advice = "Use it in tests."
    rule = "The first party gets a set part."
    settings = (Setting("first_part", 0.5, "The first party's weight."),)

    def weights(self, predictions, settings):
        others = len(predictions.parties) - 1
        shares = [settings["first_part"], *[(1 - settings["first_part"]) / others] * others]
        return np.repeat(np.array(shares)[:, None], predictions.cases, axis=1)
"""

DASHBOARD = """
from streamlit.testing.v1 import AppTest

from bbshare_core import paths
from bbshare_core.reports.term_sheet import term_sheet
from bbshare_core.ui.navigation import PAGES
from bbshare_core.ui.text import literal


def go_to(name):
    app.switch_page(str(paths.APP_ROOT / "pages" / f"{name}.py")).run()
    assert not app.exception and not app.error, name


app = AppTest.from_file(paths.SHELL, default_timeout=120).run()
go_to("contributions")
app.session_state["contributions view"] = "How it works"
next(group for group in app.button_group if group.label == "Method").set_value("toy").run()
assert any("Use it in tests" in caption.value for caption in app.caption)
assert any("gets a set part" in text.value for text in app.markdown)
next(box for box in app.number_input if box.label == "First part").set_value(0.7).run()
assert literal("70.0%") in app.markdown[0].value, app.markdown[0].value
for name in PAGES:
    go_to(name)
assert b"toy (first_part 0.7)" in term_sheet(app.session_state["visit"].draft.deal)
print("every page opened")
"""


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    """Return a function that runs Python on a copy of the product that has the toy method."""
    root = tmp_path_factory.mktemp("extended")
    for name in ("bbshare_core", "pages", "sample_data"):
        shutil.copytree(APP_ROOT / name, root / name)
    methods = root / "bbshare_core" / "valuation" / "methods"
    (methods / "toy.py").write_text(MODULE)
    registry, last = (methods / "registry.py").read_text(), '    "learned.weights": "Learned",\n'
    (methods / "registry.py").write_text(registry.replace(last, last + '    "toy": "Toy",\n'))

    def run(*arguments):
        command = [sys.executable, *map(str, arguments)]
        environment = os.environ | {"PYTHONPATH": str(root)}
        done = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.mark.slow
def test_it_is_on_the_command_line_and_in_a_saved_deal(extended, tmp_path):
    settle, saved = ("-m", "bbshare_core", "settle"), tmp_path / "toy.bbshare"
    assert "--first-part" in extended(*settle, "--help")
    options = "--method", "toy", "--first-part", "0.8", "--save", saved
    extended(*settle, "sample_data/example_files", *options)
    reopened = json.loads(extended(*settle, saved, "--json"))
    assert reopened["method"] == "toy"
    assert [party["share"] for party in reopened["parties"]] == pytest.approx([0.8, 0.1, 0.1])
    audited = json.loads(extended("-m", "bbshare_core", "audit", saved, "--json"))
    assert "toy" in audited["parties"][0]["gains"]
    with pytest.raises(InputError, match=r"first_part|toy"):  # here, where the method is unknown
        open_deal(saved)


@pytest.mark.slow
def test_it_is_on_the_pages(extended):
    assert "every page opened" in extended("-c", DASHBOARD)
