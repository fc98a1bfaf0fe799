"""Labelled inputs in memory, and how their rows are dealt out."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bbshare_core.arrays import Ints

Inputs = NDArray[np.uint8] | NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Dataset:
    """A network sees `inputs * scale + shift`, so images can stay one byte a value."""

    inputs: Inputs  # (rows, features), or (rows, height, width, channels)
    labels: Ints  # (rows,)
    classes: tuple[str, ...]
    scale: float = 1.0
    shift: float = 0.0
    test_rows: int = 0  # its makers' test set is this many rows at the end; 0 where it has none

    @cached_property
    def digest(self) -> str:
        sha = hashlib.sha256(np.ascontiguousarray(self.inputs).data)
        sha.update(np.ascontiguousarray(self.labels, "<i8").data)
        return sha.hexdigest()


@dataclass(frozen=True, eq=False)
class Partition:
    """Positions in a data set. No row is in two of these."""

    own: tuple[Ints, ...]  # by party
    shared: Ints
    test: Ints
