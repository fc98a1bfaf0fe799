"""The shared cases' features: the inputs on which the parties' models made their predictions."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bbshare_core.errors import InputError, counted, listing


@dataclass(frozen=True, eq=False)
class Features:
    """One row of numbers per case. They keep their ids, so they outlast changes of predictions."""

    name: str  # of the file that they came from
    values: NDArray[np.float32]  # (cases, features): categories are 0/1 columns; a blank is NaN
    case_ids: tuple[str, ...]

    @cached_property
    def digest(self) -> str:
        """The SHA-256 digest of all three fields."""
        sha = hashlib.sha256(json.dumps([self.name, self.case_ids]).encode())
        sha.update(np.ascontiguousarray(self.values, "<f4").data)
        return sha.hexdigest()

    def of(self, case_ids: tuple[str, ...]) -> NDArray[np.float32]:
        """Return the rows of these cases, or raise an `InputError` if one has none."""
        if case_ids == self.case_ids:
            return self.values
        rows = {case: row for row, case in enumerate(self.case_ids)}
        if missing := [case for case in case_ids if case not in rows]:
            raise InputError(
                self.name,
                f"it has no features for {counted(len(missing), 'case')} of the present "
                f"predictions: {listing(missing)}.",
                "Add a table that has every shared case, or remove the features.",
            )
        return self.values[[rows[case] for case in case_ids]]
