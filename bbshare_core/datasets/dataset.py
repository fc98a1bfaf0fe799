"""Labelled inputs in memory."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bbshare_core.arrays import Ints

Singles = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labelled rows. A network sees `inputs * scale + shift`, so images can be stored as bytes."""

    inputs: NDArray[np.uint8] | Singles  # (rows, features), or (rows, height, width, channels)
    labels: Ints  # (rows,)
    classes: tuple[str, ...]
    scale: float = 1.0
    shift: float = 0.0
    test_rows: int = 0  # the size of the official test set, which is the last rows; 0 if none

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the inputs and labels."""
        sha = hashlib.sha256(np.ascontiguousarray(self.inputs).data)
        sha.update(np.ascontiguousarray(self.labels, "<i8").data)
        return sha.hexdigest()
