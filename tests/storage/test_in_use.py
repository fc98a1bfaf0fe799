"""Files that someone has open, under a stand-in for Windows."""

import errno
from pathlib import Path

import pytest

from bbshare_core.errors import RunError
from bbshare_core.storage import in_use
from bbshare_core.storage.atomic import write_atomically, write_together
from bbshare_core.storage.deletion import delete_folder
from bbshare_core.storage.file_store import FileStore
from bbshare_core.storage.visitors import Visitor
from tests.support.windows import OpenFileRules

NEW = {"a": lambda: b"new", "b": lambda: b"new"}


@pytest.fixture
def windows(monkeypatch):
    return OpenFileRules(monkeypatch)


@pytest.fixture
def folder(tmp_path):
    write_together(tmp_path / "out", {"a": lambda: b"old", "b": lambda: b"old"})
    return tmp_path / "out"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_write_waits_for_a_reader(windows, folder):
    with windows.reader(folder / "a"):
        write_atomically(folder / "a", b"1")
    assert contents(folder) == {"a": b"1", "b": b"old"}
    with windows.reader(folder / "b"):
        write_together(folder, NEW)
    assert contents(folder) == {"a": b"new", "b": b"new"}


def test_a_deletion_waits_for_a_reader(windows, folder, tmp_path):
    with windows.reader(folder / "a"):
        FileStore(folder).sweep(lambda digest: digest == "b")
    assert contents(folder) == {"b": b"old"}
    with windows.reader(folder / "b"):
        delete_folder(folder, tmp_path, "The deal")
    assert not folder.exists()


@pytest.mark.parametrize(
    "change",
    [
        lambda folder: write_atomically(folder / "b", b"new"),
        lambda folder: write_together(folder, NEW),
        lambda folder: delete_folder(folder, folder.parent, "The deal"),
    ],
)
def test_a_file_that_stays_open_is_explained_and_nothing_changes(
    windows, folder, monkeypatch, change
):
    monkeypatch.setattr(in_use, "WRITER_WAIT_SECONDS", 0.05)
    with (folder / "b").open("rb"), pytest.raises(RunError, match="Close any program that has"):
        change(folder)
    assert contents(folder) == {"a": b"old", "b": b"old"}


@pytest.mark.parametrize(("is_windows", "deals"), [(True, {"deal": "A"}), (False, {})])
def test_only_on_windows_a_refused_read_is_repeated(tmp_path, monkeypatch, is_windows, deals):
    visitor, read = Visitor(tmp_path, "me"), Path.read_bytes
    visitor.remember(lambda memory: memory.working_on("deal", "A"))

    refusals = [PermissionError(errno.EACCES, "Permission denied")]

    def refuse_once(path):
        if refusals:
            raise refusals.pop()
        return read(path)

    monkeypatch.setattr(in_use, "OPEN_FILES_ARE_LOCKED", is_windows)
    monkeypatch.setattr(Path, "read_bytes", refuse_once)
    assert visitor.recall().deals == deals
