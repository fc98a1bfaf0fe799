"""Waiting for a file that is in use.

Windows refuses to replace, rename or delete a file that anyone has open, and to rename a folder
that holds one. It also refuses to open a file at the moment when it is replaced. Pages read a file
for a moment only, so trying again succeeds. On other systems a refusal is final.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

OPEN_FILES_ARE_LOCKED = sys.platform == "win32"
WRITER_WAIT_SECONDS = 5.0
READER_WAIT_SECONDS = 0.5  # short, because a page waits as long for a file that it may never read

_Result = TypeVar("_Result")


def may_be_in_use(error: BaseException) -> bool:
    """Return whether an open file can explain `error`. It looks like a lack of permission."""
    return OPEN_FILES_ARE_LOCKED and isinstance(error, PermissionError)


def when_free(change: Callable[..., object], *paths: Path) -> None:
    """Call `change(*paths)`, such as `Path.replace`, and repeat it while a file is in use."""
    _repeated(lambda: change(*paths), WRITER_WAIT_SECONDS)


def delete_when_free(path: Path) -> None:
    """Delete a file, if it exists, as soon as nobody has it open."""
    when_free(lambda: path.unlink(missing_ok=True))


def read_when_free(path: Path) -> bytes:
    """Return the content of a file that another thread or process may be replacing."""
    return _repeated(path.read_bytes, READER_WAIT_SECONDS)


def _repeated(action: Callable[[], _Result], seconds: float) -> _Result:
    from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_random

    return Retrying(
        retry=retry_if_exception(may_be_in_use),
        wait=wait_random(0.002, 0.03),  # at random, so as not to keep step with a polling reader
        stop=stop_after_delay(seconds),
        reraise=True,
    )(action)
