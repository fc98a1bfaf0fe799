"""The guide in a party's package runs as it is written, and its recipes improve a model."""

import io
import re
import sys
import textwrap
import zipfile

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.datasets import make_classification
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from bbshare_core import Method, Terms, make_predictions, new_deal
from bbshare_core.reports.guide.train_pytorch import train_add_on
from bbshare_core.reports.guide.train_sklearn import train_with_reward
from bbshare_core.reports.package import checksums, package_bytes, zip_bytes
from bbshare_core.reports.verification import verify_package

X, CODES = make_classification(
    2600, 10, n_informative=6, n_classes=3, n_clusters_per_class=1, random_state=0
)
Y = np.array(["cat", "dog", "fox"])[CODES]
OWN, OTHER, SHARED, TEST = slice(0, 12), slice(12, 1000), slice(1000, 1600), slice(1600, None)
MODELS = [LogisticRegression().fit(X[rows], Y[rows]) for rows in (OWN, OTHER)]
TABLES = [model.predict_proba(X[SHARED]) for model in MODELS]
DEAL = new_deal(
    "Pets",
    make_predictions(TABLES, CODES[SHARED], classes=MODELS[0].classes_),
    Terms(Method("skill")),
)


@pytest.mark.parametrize("recipe", ["train_sklearn", "train_pytorch"])
def test_a_party_follows_the_guide_and_measures_its_gain(recipe, tmp_path, monkeypatch, cli):
    zipfile.ZipFile(io.BytesIO(package_bytes(DEAL, 0))).extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, recipe, raising=False)
    pd.DataFrame(X[SHARED]).add_prefix("x").to_csv("cases.csv", index_label="id")
    guide = (tmp_path / "how-to-train.txt").read_text()
    blocks = [
        textwrap.dedent(block) for block in re.findall(r"^    .*\n(?:\n?    .*\n)*", guide, re.M)
    ]
    names = {
        "model": MODELS[0],
        "own_features": X[OWN],
        "own_labels": Y[OWN],
        "test_features": X[TEST],
    }
    torch.manual_seed(0)
    exec(blocks[0] + next(block for block in blocks if recipe in block), names)
    for name, table in (("before", MODELS[0].predict_proba(X[TEST])), ("after", names["after"])):
        pd.DataFrame(table, columns=MODELS[0].classes_).to_csv(f"{name}.csv", index_label="id")
    pd.Series(Y[TEST], name="label").to_csv("labels.csv", index_label="id")
    (found,) = cli(*blocks[-1].split()[1:], "--json").json["parties"]
    assert found["score_before"] == pytest.approx(MODELS[0].score(X[TEST], Y[TEST]))
    assert found["gain_low"] > 0.05 and found["result"] == "better"


def test_the_recipes_take_blanks_and_pipelines_and_refuse_misspelt_labels():
    blank = np.where(np.random.default_rng(0).random(X.shape) < 0.02, np.nan, X)
    reward = pd.DataFrame(TABLES[1], columns=MODELS[0].classes_)
    pipeline, before = make_pipeline(SimpleImputer(), LogisticRegression()), MODELS[0]
    retrained = train_with_reward(pipeline, blank[OWN], Y[OWN], blank[SHARED], reward)
    assert retrained.score(blank[TEST], Y[TEST]) > before.score(X[TEST], Y[TEST]) + 0.05
    with pytest.raises(ValueError, match="Spell the labels"):
        train_with_reward(pipeline, blank[OWN], CODES[OWN], blank[SHARED], reward)
    torch.manual_seed(0)
    add_on = train_add_on(blank[SHARED], TABLES[0], reward)
    after = add_on(blank[TEST], before.predict_proba(X[TEST]))
    assert np.mean(after.argmax(axis=1) == CODES[TEST]) > before.score(X[TEST], Y[TEST]) + 0.05


def test_an_altered_recipe_does_not_verify():
    with zipfile.ZipFile(io.BytesIO(package_bytes(DEAL, 0))) as archive:
        files = {name: archive.read(name) for name in archive.namelist() if name != "SHA256SUMS"}
    files["train_pytorch.py"] += b"print('something else')\n"
    forged = io.BytesIO(zip_bytes(files | {"SHA256SUMS": checksums(files)}))
    assert "train_pytorch.py" in verify_package(DEAL, forged, "package").sentence
