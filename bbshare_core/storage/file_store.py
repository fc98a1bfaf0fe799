"""A folder of files that are named by the SHA-256 of their content, and never change.

It holds everything large that belongs to a deal: predictions, features, a simulation's files,
uploaded prediction files and the tables for data rates. A user's file name is never used as a path.
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from pydantic import Field

from bbshare_core.errors import damaged
from bbshare_core.storage.atomic import replacing, write_atomically
from bbshare_core.storage.in_use import delete_when_free
from bbshare_core.storage.npz import read_features, read_npz, write_features, write_npz
from bbshare_core.valuation.features import Features
from bbshare_core.valuation.predictions import Predictions

Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]


def sha256(content: bytes) -> str:
    """Return the digest of `content` in hexadecimal."""
    return hashlib.sha256(content).hexdigest()


@dataclass(frozen=True)
class FileStore:
    """One deal's files. Add files only while a change is applied, or they may be swept away."""

    folder: Path
    # Raises if so many more bytes do not fit. Call it once before adding a batch of files.
    check_room: Callable[[int], None] = field(default=lambda size: None, compare=False)

    def put(self, content: bytes) -> str:
        """Store `content` and return its digest."""
        path = self.folder / sha256(content)
        if not path.exists():
            write_atomically(path, content)
        return path.name

    def get(self, digest: str, place: str) -> bytes:
        """Return a file's content. `place` names it in the error if it is missing."""
        try:
            return (self.folder / digest).read_bytes()
        except OSError as error:
            raise damaged(place, "a stored file is missing") from error

    def put_predictions(self, predictions: Predictions) -> None:
        """Store predictions under their own digest, if there is room for them."""
        if not (path := self.folder / f"{predictions.digest}.npz").exists():
            self.check_room(predictions.probabilities.nbytes)
            with replacing(path) as file:
                write_npz(file, predictions)

    def get_predictions(self, digest: str, place: str) -> Predictions:
        """Return the predictions that have this digest."""
        return read_npz(self.folder / f"{digest}.npz", place)

    def put_features(self, features: Features) -> None:
        """Store features under their own digest, if there is room for them."""
        if not (path := self.folder / f"{features.digest}.npz").exists():
            self.check_room(features.values.nbytes)
            with replacing(path) as file:
                write_features(file, features)

    def get_features(self, digest: str, place: str) -> Features:
        """Return the features that have this digest."""
        return read_features(self.folder / f"{digest}.npz", place)

    def sweep(self, is_used: Callable[[str], bool]) -> None:
        """Delete every file whose digest is no longer in use."""
        for path in self.folder.glob("*"):
            if not is_used(path.stem):
                with suppress(OSError):
                    delete_when_free(path)
