"""`stored_v1` holds what release 0.1.0 wrote and printed. Never regenerate it."""

import shutil
from pathlib import Path

import pytest

from bbshare_core.paths import SAMPLE_DATA


@pytest.fixture
def released_files(tmp_path, monkeypatch):
    """Work in a folder with copies of the sample data and of the release's input files."""
    shutil.copytree(SAMPLE_DATA, tmp_path / "sample_data")
    shutil.copytree(Path(__file__).parent / "stored_v1" / "inputs", tmp_path / "inputs")
    monkeypatch.chdir(tmp_path)
    return tmp_path / "inputs"
