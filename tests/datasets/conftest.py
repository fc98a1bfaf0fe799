import pytest


@pytest.fixture
def data(tmp_path, monkeypatch):
    """An empty data folder, from which no download may start."""
    monkeypatch.setenv("BBSHARE_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("BBSHARE_OFFLINE", "1")
    return tmp_path / "data"
