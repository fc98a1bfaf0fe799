"""Paths and names that the system cannot use get a message."""

import shlex
import shutil

import pytest

from bbshare_core import new_deal, save_deal, typed_shares
from bbshare_core.paths import SAMPLE_DATA

LONG = "x" * 300


@pytest.fixture(autouse=True)
def _in_a_folder_with_files(tmp_path, monkeypatch):
    shutil.copytree(SAMPLE_DATA / "example_files", tmp_path / "files")
    save_deal(new_deal("d", typed_shares({"a": 1, "b": 2})), tmp_path / "d.bbshare")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("settle files --save-ensemble .", "it is a folder"),
        ("settle files --save-ensemble files", "it is a folder"),
        (f"settle files --save-ensemble {LONG}.csv", "too long"),
        (f"settle files --save {LONG}.bbshare", "too long"),
        ("settle files --save d.bbshare/e.bbshare", "could not be written"),
        (f"settle {LONG}.csv", "too long"),
        (f"settle files --labels {LONG}", "too long"),
        (f"inspect {LONG}", "too long"),
        (f"export d.bbshare --out {LONG}", "too long"),
        (f"export {LONG}.bbshare --out out", "no such file"),
        ("export files --out out", "it is a folder"),
        ("export files/North.csv --out out", "not a deal file"),
        (f"verify d.bbshare {LONG}", "too long"),
        (f"simulate --dataset digits --out {LONG}", "too long"),
        ("settle --share M\udcfcller=1 --share B=2 --save e.bbshare", "M?ller"),
        ("settle files --rename North=\udcfc --save e.bbshare", "broken character"),
        ("settle files --host \udcfc --save e.bbshare", "broken character"),
    ],
    ids=lambda value: ascii(value.replace(LONG, "LONG")),
)
def test_the_command_says_what_is_wrong(cli, tmp_path, command, words):
    outcome = cli(*shlex.split(command))
    assert outcome.code and words in outcome.err
    assert {path.name for path in tmp_path.iterdir()} <= {"files", "d.bbshare", "home"}
