"""The digest of each file as it was sent, from reading it to `bbshare verify --sent`."""

import gzip
import hashlib
import json
import shutil
import zipfile
from pathlib import Path

import pytest

from bbshare_core import open_deal, save_deal
from bbshare_core.importing.changes import (
    CorrectFile,
    ListCorrection,
    MergeParties,
    RenameParty,
    ReplaceFile,
)
from bbshare_core.importing.labelling import AddLabels
from bbshare_core.reports.package import checksums, zip_bytes
from bbshare_core.storage.workspace import Workspace
from tests.support.deals import uploaded_deal

STORED = Path(__file__).parents[1] / "storage"
PACKAGE = "out/packages/01-A.zip"
LABELS = b"id,label\n" + b"".join(b"c%d,%s\n" % (i, (b"cat", b"dog")[i % 2]) for i in range(12))


def predictions(step):
    chances = [(case * step % 17 + 1) / 20 for case in range(30)]
    rows = [f"c{case},{p:.2f},{1 - p:.2f}\n" for case, p in enumerate(chances)]
    return "".join(["id,cat,dog\n", *rows]).encode()


FILES = {"A.csv": predictions(3), "B.csv": predictions(5), "C.csv": predictions(7)}
A, B, C = (hashlib.sha256(content).hexdigest() for content in FILES.values())


@pytest.fixture
def export(cli, tmp_path, monkeypatch):
    """Return a function that saves a deal from some inputs, and exports it to `out`."""
    monkeypatch.chdir(tmp_path)
    for name, content in FILES.items():
        Path(name).write_bytes(content)

    def run(*inputs):
        saved = cli("settle", *inputs, "--price", 1000, "--save", "d.bbshare")
        assert saved.code == 0, saved.err
        assert cli("export", "d.bbshare", "--out", "out").code == 0
        return open_deal("d.bbshare")

    return run


def test_inspect_prints_the_digest_of_a_file_and_those_that_a_deal_holds(cli, export):
    export(*FILES)
    assert f"sha256    {A}" in cli("inspect", "A.csv").out
    assert cli("inspect", "A.csv", "--json").json["files"][0]["sha256"] == A
    assert f"sha256    B: {B}" in cli("inspect", "d.bbshare").out
    assert cli("inspect", "d.bbshare", "--json").json["sent_files"]["C"] == [C]


def test_a_statement_holds_only_its_own_digest(export):
    export(*FILES)
    for name in ("statement.json", "statement.html"):
        text = zipfile.Path(PACKAGE, name).read_text("utf-8")
        assert A in text and B not in text and C not in text


def test_a_package_verifies_alone_zipped_or_not(cli, export):
    export(*FILES)
    shutil.unpack_archive(PACKAGE, "unzipped")
    for path in (PACKAGE, "unzipped", "out", "out/packages"):
        outcome = cli("verify", path)
        assert outcome.code == 0 and "arithmetic holds: party 'A'" in outcome.out
        assert "cannot be checked: the share" in outcome.out and "add --sent" in outcome.out
    Path("unzipped/reward.csv").write_text("id,cat,dog\n")
    assert cli("verify", "unzipped", "--sent", "A.csv").code == 1


@pytest.mark.parametrize("deal", [[], ["d.bbshare"]])
def test_only_the_very_file_that_was_sent_passes(cli, export, deal):
    export(*FILES)
    Path("renamed.txt").write_bytes(FILES["A.csv"])
    Path("mail.zip").write_bytes(zip_bytes({"README": b"Hello", "x/ours.csv": FILES["A.csv"]}))
    Path("saved.csv").write_bytes(FILES["A.csv"].replace(b"\n", b"\r\n"))
    Path("other.zip").write_bytes(zip_bytes({"A.csv": FILES["B.csv"]}))
    for name, code, text in [
        ("A.csv", 0, f"It is the file on record for 'A' (SHA-256 {A})"),
        ("renamed.txt", 0, "It is the file on record"),
        ("mail.zip", 0, "Its file mail.zip/x/ours.csv is the file on record"),
        ("saved.csv", 1, "saved it again, as a spreadsheet program does"),
        ("B.csv", 1, "It is NOT the file on record for 'A'"),
        ("other.zip", 1, "It does NOT hold the file on record"),
        ("missing.csv", 2, "no such file"),
    ]:
        outcome = cli("verify", *deal, PACKAGE, "--sent", name)
        assert outcome.code == code and text in outcome.out + outcome.err


def test_a_deal_file_names_the_party_that_a_file_is_from(cli, export):
    export(*FILES)
    shutil.copy("d.bbshare", "deal.zip")
    for paths in (["d.bbshare"], ["deal.zip"], ["d.bbshare", "out"]):
        outcome = cli("verify", *paths, "--sent", "B.csv")
        assert outcome.code == 0 and "on record for 'B'" in outcome.out
    assert "give it first" in cli("verify", PACKAGE, "d.bbshare").err


def test_the_deal_file_shows_a_forged_digest(cli, export):
    export(*FILES)
    with zipfile.ZipFile(PACKAGE) as archive:
        names = set(archive.namelist()) - {"SHA256SUMS"}
        files = {name: archive.read(name).replace(A.encode(), B.encode()) for name in names}
    Path(PACKAGE).write_bytes(zip_bytes(files | {"SHA256SUMS": checksums(files)}))
    assert cli("verify", PACKAGE, "--sent", "B.csv").code == 0
    outcome = cli("verify", "d.bbshare", PACKAGE)
    assert outcome.code == 1 and f"sent file is {B}, but the deal gives {A}" in outcome.out


def test_digests_are_of_a_zips_members_and_follow_the_parties_names(export):
    packed = gzip.compress(FILES["C.csv"])
    Path("all.zip").write_bytes(zip_bytes(FILES))
    Path("D.csv.gz").write_bytes(packed)
    deal = export("all.zip", "Dee=D.csv.gz", "--rename", "A=Ay", "--drop", "C")
    assert deal.sent_files == {"Ay": (A,), "B": (B,), "Dee": (hashlib.sha256(packed).hexdigest(),)}


def test_each_party_of_a_shared_file_holds_its_digest(cli, export):
    rows = [f"{name[0]},{row}" for name in FILES for row in FILES[name].decode().split()[1:]]
    Path("all.csv").write_text("\n".join(["party,id,cat,dog", *rows]))
    export("all.csv")
    assert cli("verify", "out/packages/02-B.zip", "--sent", "all.csv").code == 0


def test_labels_leave_a_saved_deals_digests_alone(export):
    before = export(*FILES)
    Path("labels.csv").write_bytes(LABELS)
    after = export("d.bbshare", "--labels", "labels.csv")
    assert after.source.label_count == 12 and after.sent_files == before.sent_files


def test_either_file_of_a_merged_party_passes(cli, export, home):
    deal = MergeParties(Workspace(home).files("0" * 32), ("A", "B")).apply(export(*FILES))
    assert deal.sent_files == {"A + B": tuple(sorted([A, B])), "C": (C,)}
    save_deal(deal, "merged.bbshare")
    assert cli("export", "merged.bbshare", "--out", "merged").code == 0
    outcome = cli("verify", "merged/packages/01-A-B.zip", "--sent", "A.csv", "--sent", "B.csv")
    assert outcome.code == 0 and outcome.out.count("one of the files on record") == 2


def test_digests_follow_every_change_to_the_uploads(home):
    workspace = Workspace(home)
    deal_id = uploaded_deal(workspace, FILES).id
    store, newer = workspace.files(deal_id), predictions(11)
    new = hashlib.sha256(newer).hexdigest()
    replaced = {"Ay": (A,), "B": (new,), "C": (C,)}
    for change, expected in [
        (RenameParty(store, True, "A", "Ay"), {"Ay": (A,), "B": (B,), "C": (C,)}),
        (ReplaceFile(store, True, "B", ("B.csv", b"id,cat,dog\nc0,7,x\n")), None),
        (ReplaceFile(store, True, "B", ("B.zip", zip_bytes({"B.csv": newer}))), replaced),
        (CorrectFile(store, True, "C", {"header": True}), replaced),
        (AddLabels(store, ("labels.csv", LABELS)), replaced),
        (MergeParties(store, ("B", "C")), {"Ay": (A,), "B + C": tuple(sorted([new, C]))}),
        (ListCorrection(store, True, "drop", "C", True), {"Ay": (A,), "B": (new,)}),
    ]:
        kept = workspace.load(deal_id).deal.sent_files  # as the predictions are, after a refusal
        workspace.apply(deal_id, change)
        assert workspace.load(deal_id).deal.sent_files == (expected or kept)


@pytest.mark.parametrize("deal", [[], [STORED / "stored_v4/deal.bbshare"]])
def test_a_package_without_a_digest_cannot_confirm_a_file(cli, export, deal):
    package = STORED / "stored_v4/package.zip"
    assert cli("verify", *deal, package).code == 0
    outcome = cli("verify", *deal, package, "--sent", "A.csv")
    assert outcome.code == 1 and "It CANNOT be checked" in outcome.out


def test_a_stored_version_4_package_confirms_its_file(cli):
    package = STORED / "stored_v7/package.zip"
    assert json.loads(zipfile.Path(package, "statement.json").read_bytes())["version"] == 4
    outcome = cli("verify", package, "--sent", package.with_name("sent.csv"))
    assert outcome.code == 0 and "is the file on record" in outcome.out
