"""`bbshare inspect`, and the corrections that every reading command takes."""

import itertools
import json
import time

import numpy as np
import pytest

from bbshare_core.paths import SAMPLE_DATA
from tests.importing.samples import BINARY, THREE, clean, csv, each, write_all
from tests.strategies import HOSTILE_NAMES

BOB = THREE["bob"]


@pytest.fixture
def folder(tmp_path):
    return write_all(tmp_path / "files", clean())


def parties(report):
    return {p["name"]: p["accuracy"] for file in report["files"] for p in file["parties"]}


def test_one_party_checks_its_own_file(cli, folder):
    outcome = cli("inspect", folder / "bob.csv")
    accuracy = (BOB.p.argmax(axis=1) == BOB.y).mean()
    assert outcome.code == 0 and "One party on 40 cases (all labelled)" in outcome.out
    assert f"bob: probabilities; 40 of 40 cases matched; accuracy {accuracy:.2%}" in outcome.out
    assert "only one party" in cli("settle", folder / "bob.csv").err


def test_a_refusal_still_shows_the_other_files(cli, folder):
    write_all(folder, {"bob.csv": "id,bird,cat,dog\n"})
    outcome = cli("inspect", folder)
    assert outcome.code == 2 and "cyd: probabilities" in outcome.out and "bob.csv" in outcome.err


def test_every_refusal_of_inspect_names_its_flags(cli, folder):
    frame = BOB.frame()
    frame.loc[2, "cat"] += 0.5
    write_all(folder, {"bob.csv": csv(frame)})
    plain, report = cli("inspect", folder), json.loads(cli("inspect", folder, "--json").out)
    for text in (plain.out, plain.err, report["error"], report["files"][1]["error"]):
        assert "Use --renormalize." in text


def test_corrections_repair_a_file_that_cannot_be_inferred(cli, folder):
    wanted = parties(cli("inspect", folder, "--json").json)
    odd = {"id": range(40), "ref": BOB.ids, "label": "batch 1", "answer": BOB.truth}
    odd |= dict(zip(["Vogel", "Katze", "Hund"], np.log(BOB.p.T) + 9, strict=True))
    write_all(folder, {"bob.csv": csv(odd)})
    assert cli("inspect", folder).code == 2
    fixes = ["--column", "bob:ref=id", "--column", "bob:answer=label", "--scale", "bob=logits"]
    by_column = [
        f"--column=bob:{c}" for c in ("Vogel=class:bird", "Katze=class:cat", "Hund=class:dog")
    ]
    for classes in (["--classes", "bob=bird,cat,dog"], by_column):
        assert parties(cli("inspect", folder, *fixes, *classes, "--json").json) == wanted


def test_a_single_column_for_the_first_class(cli, tmp_path):
    write_all(tmp_path, each(BINARY, lambda x: csv({"label": x.truth, "p": x.p[:, 0]})))
    assert "if 'p' were the probability of 'no'" in cli("inspect", tmp_path).err
    for fix in (["--column", "p=class:no"], ["--classes", "yes,no"]):
        assert min(parties(cli("inspect", tmp_path, *fix, "--json").json).values()) > 0.8


def test_whether_the_first_row_is_a_header(cli, tmp_path):
    write_all(tmp_path, {"a.csv": "0,1\n0.3,0.7\n"})
    for answer, cases in (("yes", 1), ("no", 2)):
        assert cli("inspect", tmp_path, "--header", answer, "--json").json["cases"] == cases


def test_naming_renaming_and_dropping(cli, folder):
    given = [f"{name}={folder / 'ann.csv'}" for name in HOSTILE_NAMES]
    assert list(parties(cli("inspect", *given, "--json").json)) == HOSTILE_NAMES
    report = cli("inspect", folder, "--drop", "ann", "--rename", "bob==1+1", "--json").json
    assert list(parties(report)) == ["=1+1", "cyd"]


def test_labels_from_a_file_inside_the_folder(cli, folder):
    write_all(folder, {"checked.csv": csv(BOB.frame()[["id", "label"]][:7])})
    report = cli("inspect", folder, "--labels", folder / "checked.csv", "--json").json
    assert (list(parties(report)), report["labelled_cases"]) == (list(THREE), 7)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--drop", "zed"], "no party called 'zed'"),
        (["--rename", "zed=a"], "no party called 'zed'"),
        (["--rename", "ann=bob"], "repeated: 'bob'"),
        (["--scale", "zed=logits"], "no party called 'zed'"),
        (["--scale", "odds"], "none called 'odds'"),
        (["--encoding", "zed=cp1250"], "no party called 'zed'"),
        (["--encoding", "klingon"], "no text encoding called 'klingon'"),
        (["--column", "ghost=id"], "no column 'ghost'"),
        (["--column", "id=boss"], "no role called 'boss'"),
        (["--column", "id"], "not a pair"),
        (["--classes", "a,b"], "2 classes were named for its 3"),
        (["--header", "maybe"], "yes or no"),
        (["--label-map", "fish=cat"], "no file has the label 'fish'"),
        (["--label-map", "cat=fish"], "no class 'fish'"),
        (["--labels", "nowhere.csv"], "no such file"),
        (["nowhere.csv"], "no such file"),
        ([SAMPLE_DATA / "digits"], "Give its path alone"),
    ],
)
def test_what_cannot_apply_is_refused(cli, folder, arguments, cause):
    outcome = cli("settle", folder, *arguments)
    assert outcome.code == 2 and cause in outcome.err


def test_a_stored_deal_is_shown_and_takes_no_corrections(cli):
    assert "5 parties on 500 cases" in cli("inspect", SAMPLE_DATA / "digits").out
    assert (
        "cannot apply to a simulation" in cli("settle", SAMPLE_DATA / "digits", "--renormalize").err
    )


def test_a_long_read_shows_progress(cli, folder, monkeypatch):
    assert cli("inspect", folder).err == ""
    monkeypatch.setattr(time, "monotonic", itertools.count(step=60).__next__)
    assert "Reading bob (2 of 3)" in cli("inspect", folder, "--json").err


@pytest.mark.parametrize(
    "option", [["--scale", "logits"], ["--classes", "a,b"], ["--header", "no"]]
)
def test_an_option_with_nothing_to_apply_to_is_refused(cli, tmp_path, option):
    write_all(tmp_path, {"a.json": '[{"id": 1, "pred": "a"}, {"id": 2, "pred": "b"}]'})
    assert cli("inspect", tmp_path).code == 0
    assert cli("inspect", tmp_path, *option).err.startswith(f"error: {option[0]}: ")


def test_programs_get_even_the_harmless_notes(cli, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text("case_id,no,yes\nx,0.2,0.8\ny,0.6,0.4\n")
    assert "'case_id' was read as" in " ".join(cli("settle", tmp_path, "--json").json["warnings"])
