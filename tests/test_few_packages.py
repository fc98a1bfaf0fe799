"""bbshare in real environments that lack packages: without PyTorch, and with little else."""

import json
import os
import subprocess

import pytest

from bbshare_core.paths import APP_ROOT, SAMPLE_DATA
from tests.support.environments import python_with, python_without

pytestmark = pytest.mark.slow

EVERY_PAGE = """
import json
from streamlit.testing.v1 import AppTest
from bbshare_core import paths

app, seen = AppTest.from_file(paths.SHELL, default_timeout=300).run(), {}
for page in sorted((paths.APP_ROOT / "pages").glob("*.py")):
    app.switch_page(str(page)).run()
    seen[page.stem] = {
        "faults": [fault.value for fault in (*app.exception, *app.error)],
        "warnings": " ".join(warning.value for warning in app.warning),
        "disabled": [button.label for button in app.button if button.disabled],
    }
print(json.dumps(seen))
"""


def run(*command):
    environment = os.environ | {"PYTHONPATH": str(APP_ROOT)}
    return subprocess.run(command, cwd=APP_ROOT, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def no_torch(tmp_path_factory):
    python = python_without(tmp_path_factory.mktemp("no torch"), "torch")
    assert "No module named 'torch'" in run(python, "-c", "import torch").stderr
    return python


def test_without_pytorch_a_deal_is_settled_exported_and_verified(no_torch, tmp_path):
    deal, out = tmp_path / "deal.bbshare", tmp_path / "out"
    for command in (
        ["--help"],
        ["settle", SAMPLE_DATA / "digits", "--method", "learned", "--save", deal],
        ["export", deal, "--out", out],
        ["verify", out],
    ):
        done = run(no_torch, "-m", "bbshare_core", *command)
        assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("command", ["retrain", "simulate", "reproduce"])
def test_without_pytorch_a_command_says_why_it_cannot_train(no_torch, tmp_path, home, command):
    given = [SAMPLE_DATA / "digits"] if command == "retrain" else ["--out", tmp_path / "out"]
    refused = run(no_torch, "-m", "bbshare_core", command, *given)
    assert refused.returncode == 1
    assert refused.stderr.startswith("error: Training needs PyTorch, which is not installed")
    assert not home.exists()


def test_without_pytorch_every_page_opens_and_retraining_says_why_not(no_torch):
    drawn = run(no_torch, "-c", EVERY_PAGE)
    assert drawn.returncode == 0, drawn.stderr
    pages = json.loads(drawn.stdout)
    assert not any(page["faults"] for page in pages.values()), pages
    assert "Training needs PyTorch" in pages["retraining"]["warnings"]
    assert "Retrain every party" in pages["retraining"]["disabled"]


def test_make_test_gpu_needs_only_five_packages(tmp_path):
    python = python_with(tmp_path / "venv", "torch", "numpy", "scipy", "scikit-learn", "pytest")
    assert run(python, "-c", "import pydantic").returncode
    made = run("make", "test-gpu", f"PYTHON={python}", "ARGS=", "SWEEP=--epochs 1 --rows 400")
    assert made.returncode == 0, made.stdout + made.stderr
    assert " passed" in made.stdout
    assert "x the plain loop" in made.stdout
