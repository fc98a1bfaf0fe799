from dataclasses import replace

import numpy as np
import pytest

from bbshare_core.datasets.built_in import load_built_in, missing_files
from bbshare_core.datasets.catalogue import CATALOGUE
from bbshare_core.datasets.dataset import Dataset
from bbshare_core.retraining import paper, paper_page
from bbshare_core.retraining.paper import Repeat
from bbshare_core.valuation.methods.choice import Method
from bbshare_core.valuation.predictions import make_predictions


def test_correlations_have_known_answers():
    right = np.array([[1, 1, 1, 1], [1, 1, 0, 0], [0, 0, 0, 0]])
    repeat = Repeat(make_predictions(np.eye(2)[right], [1] * 4), errors=np.array([0.0, 0.2, 0.3]))
    assert repeat.shares() == pytest.approx([0.75, 0.25, 0])
    assert repeat.shares(labels=2) == pytest.approx([0.5, 0.5, 0])
    assert repeat.correlation() == pytest.approx(-1)
    assert np.isnan(repeat.correlation(Method("average")))


def test_a_miss_is_marked():
    assert "miss" in paper_page.beside_paper([-0.1, -0.2, -0.15], (-0.72, 0.35))[1]
    assert "miss" not in paper_page.beside_paper([-0.6, -0.8, -0.7], (-0.72, 0.35))[1]


def test_reproduce_replaces_only_the_tables(cli, tmp_path, monkeypatch):
    """The digits, with tiny trainings, stand in for both data sets."""
    digits = load_built_in("digits")
    stand_in = Dataset(digits.inputs, digits.labels, digits.classes, digits.scale, test_rows=300)
    for module in ("retraining.paper", "simulation.collaboration"):
        monkeypatch.setattr(f"bbshare_core.{module}.load_built_in", lambda *_: stand_in)
    for name in paper.RETRAINING_SEEDS:
        network = replace(CATALOGUE["digits"].network, epochs=1, batch=512)
        monkeypatch.setitem(CATALOGUE, name, replace(CATALOGUE[name], network=network, cases=100))
    monkeypatch.setattr("bbshare_core.simulation.setup.MIXED_HIDDEN", [(), (4,)])
    monkeypatch.setattr("bbshare_core.simulation.divergence.MIN_STEPS", 1)
    page = tmp_path / "paper.md"
    page.write_text(f"# Title\n\n{paper_page.START}\nstale\n{paper_page.END}\n\nWhy.\n")
    assert cli("reproduce", "--out", page, "--repeats", 2).code == 0
    text = page.read_text()
    assert text.startswith("# Title\n\n<!--")
    assert text.endswith("-->\n\nWhy.\n")
    assert "stale" not in text
    assert "| `[0-3]` | 0.195 |" in text
    monkeypatch.setattr(
        "bbshare_core.jobs.local.LocalMachine.work", lambda *_: pytest.fail("it trained again")
    )
    assert cli("reproduce", "--out", page, "--repeats", 2).code == 0
    assert page.read_text() == text


def test_real_mnist_with_one_epoch(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("BBSHARE_OFFLINE", "1")
    if missing_files("mnist"):
        pytest.skip("MNIST is not in BBSHARE_DATA_DIR")
    options = ["--dataset", "mnist", "--split", "classes", "--epochs", 1]
    assert cli("simulate", *options, "--out", tmp_path / "sim").code == 0
    found = cli("retrain", tmp_path / "sim", "--method", "optimal", "--seeds", 1, "--json").json
    assert found["test_rows"] == 10_000
    assert [party["result"] for party in found["parties"]] == ["better"] * 5
    assert found["parties"][-1]["accuracy_after"] > 0.8
