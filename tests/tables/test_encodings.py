"""Text encodings: detected, stated by the user, or refused."""

import pandas as pd
import pytest

from bbshare_core import read_predictions
from bbshare_core.errors import InputError, Remedy
from bbshare_core.importing.corrections import FileCorrections
from bbshare_core.tables import text
from bbshare_core.tables.features import open_user_table
from tests.importing.samples import (
    assert_same,
    clean,
    csv,
    each,
    npy,
    parties,
    read,
    refusal,
    warnings_text,
    write_all,
)

CZECH = parties(("kočka", "pes", "pták"))
CZECH_BOB = csv(CZECH["bob"].frame())
SITES = "site,n\nZürich,1\nGenève,2\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_that_identifies_itself_needs_no_note(encoding):
    assert read(clean(CZECH) | {"bob.csv": CZECH_BOB.encode(encoding)}).warnings == ()


@pytest.mark.parametrize(
    "written", [SITES, '[{"site": "Zürich", "n": 1}, {"site": "Genève", "n": 2}]']
)
def test_a_guessed_encoding_is_named(written):
    table = open_user_table("t", written.encode("cp1252"))
    frame, notes = table.frame, list(table.notes)
    assert frame["site"].tolist() == ["Zürich", "Genève"]
    assert len(notes) == 1 and "read as cp1252" in notes[0]


@pytest.mark.parametrize("site", ["Gië Bédé-Duçvälâ", "Reto 👩‍🔧 ✅", "<50€"])
def test_valid_utf8_is_never_taken_for_a_code_page(site):
    table = open_user_table("t", ("site,n\n" + f"{site},1\nBern,2\n" * 9).encode())
    frame, notes = table.frame, list(table.notes)
    assert (frame["site"][0], notes) == (site, [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("header", ["n,site", "nn,site"])
def test_a_large_file_is_judged_by_its_first_lines(encoding, header, monkeypatch):
    monkeypatch.setattr(text, "SAMPLE_BYTES", 100)
    frame = open_user_table("t", (header + "\n1,Genève é" * 50).encode(encoding)).frame
    assert frame["site"].tolist() == ["Genève é"] * 50


def test_a_code_page_that_shows_only_after_the_first_lines_has_to_be_stated(monkeypatch):
    monkeypatch.setattr(text, "SAMPLE_BYTES", 100)
    content = ("n,site" + "\n1,Bern" * 50 + "\n2,Zürich").encode("cp1252")
    with pytest.raises(InputError, match="not valid utf-8"):
        open_user_table("t", content)
    assert open_user_table("t", content, "cp1252").frame["site"][50] == "Zürich"


def test_a_guess_is_noted_for_a_file_of_class_names_too():
    made = parties(("größe", "café", "niño"))
    files = each(made, lambda x: npy(x.p), "npy")
    predictions = read(files | {"classes.txt": "größe\ncafé\nniño\n".encode("cp1252")})
    assert "'classes': The text was read as" in warnings_text(predictions)


@pytest.mark.parametrize("encoding", ["cp1252", "mac_roman", "utf-16-be", "utf-32", "utf-8"])
def test_a_stated_encoding_is_used_without_a_note(encoding):
    table = open_user_table("t", SITES.encode(encoding), encoding)
    frame, notes = table.frame, list(table.notes)
    pd.testing.assert_frame_equal(frame, open_user_table("t", SITES.encode()).frame)
    assert notes == []


@pytest.mark.parametrize(
    ("content", "encoding", "cause"),
    [
        (SITES.encode(), "klingon", "no text encoding called 'klingon'"),
        (SITES.encode(), "hex", "no text encoding called 'hex'"),
        (SITES.encode("cp1252"), "utf-8", "not valid utf-8 text"),
        (SITES.encode("utf-32"), None, "text encoding that bbshare does not recognise"),
        (bytes(range(256)) * 4, None, "damaged"),
        (bytes(range(32)) * 4, None, "damaged"),
        (bytes(range(256)) * 4, "latin-1", "damaged"),
    ],
)
def test_text_that_cannot_be_decoded_is_refused_with_a_remedy(content, encoding, cause):
    with pytest.raises(InputError, match=cause) as refused:
        open_user_table("t.csv", content, encoding)
    assert refused.value.remedies == (Remedy("encoding", "NAME"),)


def test_a_wrong_guess_that_would_add_classes_is_refused_until_the_encoding_is_stated():
    files = clean(CZECH) | {"bob.csv": CZECH_BOB.encode("cp1250")}
    message = refusal(files)
    assert "Its text was read as cp1252" in message and message.endswith("--encoding bob=NAME.")
    assert_same(read(files, files={"bob": FileCorrections(encoding="cp1250")}), CZECH)


def test_the_remedy_for_a_file_that_cannot_be_decoded_names_that_file():
    files = clean(CZECH) | {"bob.csv": CZECH_BOB.encode("utf-32")}
    assert refusal(files).endswith("--encoding bob=NAME.")


def test_the_option_covers_the_labels_unless_they_have_their_own(cli, tmp_path):
    files = each(CZECH, lambda x: csv(x.frame().drop(columns="label")).encode("cp1250"))
    folder = write_all(tmp_path / "files", files)
    labels = csv(CZECH["bob"].frame()[["id", "label"]])
    for encoding, more in (("cp1250", []), ("cp852", ["--encoding", "checked=cp852"])):
        write_all(tmp_path, {"checked.csv": labels.encode(encoding)})
        given = [folder, "--labels", tmp_path / "checked.csv", "--encoding", "cp1250", *more]
        report = cli("inspect", *given, "--json").json
        assert (report["classes"], report["labelled_cases"]) == (["kočka", "pes", "pták"], 40)
        assert report["warnings"] == []
    assert_same(read_predictions(folder, encoding="cp1250"), CZECH, labelled=False)


def test_an_encoding_for_a_binary_file_is_refused(cli, tmp_path):
    folder = write_all(tmp_path / "files", each(CZECH, lambda x: npy(x.p), "npy"))
    assert cli("inspect", folder, "--encoding", "cp1250").err.startswith("error: --encoding: ")
