"""SQLite gets a history's path as a URI, whatever the path holds."""

from pathlib import Path, PosixPath, PureWindowsPath

import pytest

from bbshare_core.storage.history import FILE_NAME, open_history


class NetworkPath(PosixPath):
    """A stand-in for a Windows network path. Here it names a folder, but its URI has a host."""

    def absolute(self):
        return PureWindowsPath(self)


@pytest.mark.parametrize(
    "folder", [NetworkPath(r"\\server\share\deal"), Path("100% é #1?mode=ro")], ids=ascii
)
def test_the_history_is_made_in_its_folder(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with open_history(folder, "deal", "create") as history:
        history.start("me", "Deal", "{}", "{}", "Start")
    with open_history(folder, "deal", "read") as history:
        assert history.latest()[0].name == "Deal"
    assert (tmp_path / str(folder) / FILE_NAME).is_file()
