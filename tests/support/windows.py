"""A stand-in for the way Windows treats open files."""

import errno
import os
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread

import psutil

from bbshare_core.storage import in_use


class OpenFileRules:
    """Refuses to move or delete a file that this process has open, or a folder that holds one."""

    def __init__(self, monkeypatch):
        self.refused = Event()
        monkeypatch.setattr(in_use, "OPEN_FILES_ARE_LOCKED", True)
        for name in ("replace", "rename", "unlink"):
            guarded = self._guarded(getattr(os, name))
            monkeypatch.setattr(os, name, guarded)

    @contextmanager
    def reader(self, path):
        """Keep `path` open until someone has been refused, and check that someone was."""
        self.refused.clear()
        file = path.open("rb")
        closing = Thread(target=lambda: (self.refused.wait(), file.close()))
        closing.start()
        try:
            yield
            assert self.refused.is_set(), f"nothing tried to change {path.name}"
        finally:
            self.refused.set()
            closing.join()

    def _guarded(self, change):
        def guarded(*paths, **options):
            opened = [Path(file.path) for file in psutil.Process().open_files()]
            if any(x.is_relative_to(Path(path).resolve()) for x in opened for path in paths):
                self.refused.set()
                raise PermissionError(errno.EACCES, "Access is denied")
            return change(*paths, **options)

        return guarded
