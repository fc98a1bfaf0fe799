"""Deleting a folder of the workspace, so that a failure never leaves half of it in use."""

import secrets
import shutil
from pathlib import Path

from bbshare_core.errors import RunError
from bbshare_core.storage.in_use import may_be_in_use, when_free

TRASH = "trash"


def delete_folder(folder: Path, root: Path, what: str) -> None:
    """Move `folder` into the trash of the workspace `root`, and delete it there.

    A failure raises a `RunError` about `what`, as in "The deal".
    """
    moved = root / TRASH / secrets.token_hex(8)
    try:
        moved.parent.mkdir(exist_ok=True)
        when_free(Path.rename, folder, moved)
    except FileNotFoundError:
        return
    except OSError as error:
        raise not_deleted(what, error) from error
    shutil.rmtree(moved, ignore_errors=True)
    if moved.exists():
        raise RunError(
            f"{what} is no longer listed, but some of its files could not be deleted. Delete the "
            f"folder '{TRASH}' in the workspace by hand."
        )


def not_deleted(what: str, error: OSError) -> RunError:
    """Return the error for a deletion that changed nothing."""
    check = "Close any program that has its files open, check" if may_be_in_use(error) else "Check"
    return RunError(
        f"{what} could not be deleted ({error.strerror or error}), and is as it was. {check} the "
        "workspace's permissions, and try again."
    )
