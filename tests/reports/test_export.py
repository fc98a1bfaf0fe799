"""An export is written all or not at all, and is verified as a whole."""

import io
import json
import shutil
import tracemalloc
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from bbshare_core import InputError, Method, Terms, new_deal, save_deal
from bbshare_core.deal.changes import SetAgreement
from bbshare_core.reports.documents import SHARED, export_files
from bbshare_core.reports.export_verification import verify
from bbshare_core.reports.package import checksums, package_bytes, zip_bytes
from bbshare_core.valuation.generator import generate_predictions
from tests.support.deals import with_terms

FIRST, SECOND = "packages/01-Party-1.zip", "packages/02-Party-2.zip"


@pytest.fixture(scope="module")
def deal():
    terms = Terms(Method("optimal"), 1000, "EUR", {"Party 1": "max", "Party 2": "max"}, free=0.5)
    first = new_deal("d", generate_predictions(3, 40, 3), terms)
    return replace(with_terms(first, replace(terms, price=2000), "Dearer"), active=first.active)


def made(deal):
    return {name: make() for name, make in export_files(deal).items()}


def on_disk(folder):
    paths = filter(Path.is_file, folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def whole(deal, files):
    return verify(deal, io.BytesIO(zip_bytes(files)), "all.zip")[-1]


def test_an_export_verifies_as_a_folder_and_as_a_zip_of_any_making(deal, cli, tmp_path):
    save_deal(deal, file := tmp_path / "d.bbshare")
    assert cli("export", file, "--out", tmp_path / "out", "--scenario", "Dearer").code == 0
    (tmp_path / "out" / ".DS_Store").write_text("x")
    wrapped = shutil.make_archive(tmp_path / "wrapped", "zip", tmp_path, "out")
    for export in (tmp_path / "out", wrapped):
        outcome = cli("verify", file, export)
        assert outcome.code == 0 and "all of it follows the scenario 'Dearer'" in outcome.out
    assert whole(deal, made(deal)).passes
    loose = cli("verify", file, tmp_path / "out" / "packages")
    assert loose.code == 0 and "one by one" in loose.err
    (tmp_path / "out" / SECOND).unlink()
    assert cli("verify", file, tmp_path / "out").code == 1


@pytest.mark.parametrize("name", [*SHARED, FIRST])
def test_a_file_that_is_missing_empty_or_of_another_scenario_is_named(deal, name):
    files, other = made(deal), made(replace(deal, active="Dearer"))
    for content in (None, b"", other[name]):
        changed = {
            key: value for key, value in (files | {name: content}).items() if value is not None
        }
        # Fresh checksums must not hide it.
        changed["SHA256SUMS"] = checksums({x: changed[x] for x in SHARED if x in changed})
        finding = whole(deal, changed)
        assert not finding.passes
        assert name in finding.sentence or "no package for 'Party 1'" in finding.sentence


def test_swapped_packages_and_edited_words_are_found(deal):
    files = made(deal)
    swapped = files | {FIRST: files[SECOND], SECOND: files[FIRST]}
    assert "holds the package of 'Party 2'" in whole(deal, swapped).sentence
    edited = files | {"term-sheet.html": files["term-sheet.html"].replace(b"free of", b"at a")}
    assert "checksum does not match for 'term-sheet.html'" in whole(deal, edited).sentence
    later = SetAgreement({"clauses": ["A new one."]}).apply(deal)
    assert "another host, task, due date or clause" in whole(later, files).sentence


@pytest.mark.parametrize("stage", ["making", "moving"])
def test_an_interrupted_export_leaves_the_earlier_one(deal, cli, tmp_path, monkeypatch, stage):
    save_deal(deal, file := tmp_path / "d.bbshare")
    out = tmp_path / "out"
    cli("export", file, "--out", out)
    (out / "packages" / "notes.txt").write_text("mine")
    before, move = on_disk(out), Path.replace

    def make(deal, party):
        if party == 1:
            raise KeyboardInterrupt
        return package_bytes(deal, party)

    def failing_move(source, target):
        if source.match(f"new/{SECOND}"):
            raise OSError(28, "No space left on device")
        return move(source, target)

    with monkeypatch.context() as patch:
        if stage == "making":
            patch.setattr("bbshare_core.reports.documents.package_bytes", make)
            assert cli("export", file, "--out", tmp_path / "new").code
        else:
            patch.setattr(Path, "replace", failing_move)
        assert cli("export", file, "--out", out, "--scenario", "Dearer").code
    assert on_disk(out) == before
    assert {path.name for path in tmp_path.iterdir()} == {"d.bbshare", "out"}
    assert cli("export", file, "--out", out, "--scenario", "Dearer").code == 0
    assert on_disk(out).keys() == before.keys() and on_disk(out)[FIRST] != before[FIRST]


def repacked(deal, changes, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(package_bytes(deal, 0))) as old,
        zipfile.ZipFile(packed, "w", method) as new,
    ):
        for name, content in ({x: old.read(x) for x in old.namelist()} | changes).items():
            new.writestr(name, content)
    return packed


@pytest.mark.parametrize(
    "wrong",
    [{"price": 0}, {"currency": ""}, {"party": "\ud800"}, {"digits": 99}, {"pays": "1E+999"}],
    ids=ascii,
)
def test_a_damaged_statement_gets_a_message(deal, wrong):
    statement = zipfile.Path(io.BytesIO(package_bytes(deal, 0)), "statement.json").read_bytes()
    package = repacked(deal, {"statement.json": json.dumps(json.loads(statement) | wrong)})
    with pytest.raises(InputError, match=r"p\.zip: it is damaged"):
        verify(deal, package, "p.zip")


@pytest.mark.parametrize("name", ["reward.csv", "statement.json", "SHA256SUMS", "extra.bin"])
def test_a_huge_member_is_not_unpacked(deal, name):
    package = repacked(deal, {name: bytes(30_000_000)})
    tracemalloc.start()
    try:
        sentence = verify(deal, package, "p.zip")[-1].sentence
    except InputError as error:
        sentence = str(error)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert name in sentence and peak < 10_000_000


def test_a_package_whose_size_cannot_be_bounded_is_refused(deal):
    with pytest.raises(InputError, match="another method"):
        verify(deal, repacked(deal, {}, zipfile.ZIP_BZIP2), "p.zip")
