"""Writes that either happen whole or leave the old files as they were."""

import os
import secrets
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from bbshare_core.errors import InputError, RunError
from bbshare_core.storage.in_use import may_be_in_use, when_free

_PARTIAL = f".{'[0-9a-f]' * 16}.partial"
_ABANDONED_SECONDS = 3_600


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file beside `path` that takes its place once it is complete and on disk."""
    _refuse_folder(path)
    with _partial_in(path.parent, path.name) as partial:
        with _synced(partial) as file:
            yield file
        when_free(Path.replace, partial, path)


def write_atomically(path: Path, content: bytes) -> None:
    """Write `content` to `path`. If that fails, the earlier file is left as it was."""
    with replacing(path) as file:
        file.write(content)


def write_together(folder: Path, makers: Mapping[str, Callable[[], bytes]]) -> None:
    """Write all of these files, by path within `folder`, or else none. Other files there stay.

    A new folder appears in one step. In an existing one, all the old files leave before the first
    new one arrives, so that not even a kill during those renames can mix the two.
    """
    for name in makers:
        _refuse_folder(folder / name)
    exists = folder.exists()
    with _partial_in(folder if exists else folder.parent, folder.resolve().name) as partial:
        for name, make in makers.items():
            (partial / "new" / name).parent.mkdir(parents=True, exist_ok=True)
            with _synced(partial / "new" / name) as file:
                file.write(make())
        if not exists:
            when_free(Path.rename, partial / "new", folder)
            return
        moves = [(folder / x, partial / "old" / x) for x in makers if (folder / x).exists()]
        moves += [(partial / "new" / name, folder / name) for name in makers]
        with ExitStack() as undo:
            for source, target in moves:
                target.parent.mkdir(parents=True, exist_ok=True)
                when_free(Path.replace, source, target)
                undo.callback(when_free, Path.replace, target, source)
            undo.pop_all()


def _refuse_folder(path: Path) -> None:
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on long names)
        raise InputError(str(path), "it is a folder.", "Give the name of a file, or move it.")


@contextmanager
def _synced(path: Path) -> Iterator[BinaryIO]:
    with path.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def _partial_in(folder: Path, place: str) -> Iterator[Path]:
    """Yield an unused path for unfinished work, and delete whatever is left there afterwards."""
    partial = folder / f".{secrets.token_hex(8)}.partial"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _writing_in(folder):
            yield partial
    except OSError as error:
        check = "Close any program that has it open, and check" if may_be_in_use(error) else "Check"
        raise RunError(
            f"{place}: it could not be written ({error.strerror or error}), and any earlier "
            f"version is untouched. {check} the name, the folder, its permissions and the free "
            "space."
        ) from error
    finally:
        _delete(partial)


@contextmanager
def _writing_in(folder: Path) -> Iterator[None]:
    """Delete what killed writers left in `folder`, and keep others from deleting our own work.

    Writers share a lock on the folder, so whoever gets it alone knows that none is alive. Windows
    and some network file systems have no such lock, and there only age shows that.
    """
    _sweep(folder, time.time() - _ABANDONED_SECONDS)
    with ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                handle = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, handle)
                with suppress(BlockingIOError):
                    fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    _sweep(folder, float("inf"))
                fcntl.flock(handle, fcntl.LOCK_SH)
        yield


def _sweep(folder: Path, before: float) -> None:
    for path in folder.glob(_PARTIAL):
        with suppress(OSError):
            if path.stat().st_mtime < before:
                _delete(path)


def _delete(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()
