"""Where the product's own files and the user's workspace are."""

import os
from functools import lru_cache
from pathlib import Path

from platformdirs import user_data_path

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries the checkout's top-level files inside the package.
APP_ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
SAMPLE_DATA = APP_ROOT / "sample_data"
SHELL = _PACKAGE / "ui" / "shell.py"


def home() -> Path:
    """The workspace folder: `BBSHARE_HOME`, or the platform's place for an app's data."""
    if chosen := os.environ.get("BBSHARE_HOME"):
        return _resolved(Path(chosen).expanduser().absolute())
    return user_data_path("bbshare", False)


@lru_cache  # every request to the server asks for the workspace
def _resolved(path: Path) -> Path:
    return path.resolve()
