"""A party's reward.csv: writing it, and comparing one with the deal.

Every reward starts with the rows of all smaller ones, so packages share most of the work.
"""

from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Ints, blocks, read_only
from bbshare_core.deal.rewards import reward_order
from bbshare_core.deal.settlement import Settlement
from bbshare_core.reports.spreadsheet import Row, csv_text, encode_csv, escape_formula
from bbshare_core.reports.tables import case_rows, ensemble_header, ensemble_rows
from bbshare_core.valuation.cache import cached_by_digest
from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.valuation.predictions import Predictions

_BLOCK_ROWS = 1_000
_CACHE_BYTES = 50_000_000


@dataclass(frozen=True, eq=False)
class Reward:
    """The first `size` of an ensemble's rows, in the order that `seed` gives."""

    ensemble: Ensemble
    seed: int
    size: int

    @property
    def cases(self) -> Ints:
        """The positions of the reward's cases in the deal."""
        return _order(self.ensemble.predictions, self.seed)[: self.size]

    def rows(self) -> Iterator[Row]:
        """Return the file's rows, starting with the header."""
        return ensemble_rows(self.ensemble, self.cases)

    def to_bytes(self) -> bytes:
        """Return the file."""
        parts = (
            _lines(self.ensemble, self.seed, block.start, min(block.stop, self.size))
            for block in blocks(self.size, _BLOCK_ROWS)
        )
        return encode_csv("".join([csv_text([ensemble_header(self.ensemble)]), *parts]))

    def is_plainly_in(self, content: bytes, tolerance: float) -> bool:
        """Return whether `content` is this file, but for differences in numbers up to `tolerance`.

        This is quick. If it says no, only a comparison with `rows` shows whether it matters.
        """
        import pyarrow as pa
        from pyarrow import csv

        header = ensemble_header(self.ensemble)
        types = {str(column): pa.float64() for column in range(len(header))} | {"0": pa.string()}
        head, _, body = content.removeprefix(BOM_UTF8).partition(csv_text([header]).encode())
        if head or body.startswith(BOM_UTF8):  # Arrow would skip that mark
            return False
        try:
            found = csv.read_csv(
                pa.BufferReader(body),
                csv.ReadOptions(column_names=list(types), use_threads=False),
                csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
                csv.ConvertOptions(column_types=types, null_values=[]),
            )
        except pa.ArrowInvalid:
            return False
        ids, cases = self.ensemble.predictions.case_ids, self.cases
        if found[0].to_pylist() != [escape_formula(ids[case]) for case in cases.tolist()]:
            return False
        # `to_numpy` would import pandas, which takes longer than all of this.
        numbers = np.column_stack([np.from_dlpack(c.combine_chunks()) for c in found.columns[1:]])
        return bool((np.abs(numbers - self.ensemble.probabilities[cases]) <= tolerance).all())


def reward_of(settlement: Settlement, ensemble: Ensemble, party: int) -> Reward:
    """Return the reward of the party at position `party`."""
    return Reward(ensemble, settlement.terms.seed, int(settlement.reward_rows[party]))


@cached_by_digest(2)
def _order(predictions: Predictions, seed: int) -> Ints:
    return read_only(reward_order(predictions.case_ids, seed))


@cached_by_digest(_CACHE_BYTES, len)
def _lines(ensemble: Ensemble, seed: int, start: int, stop: int) -> str:
    return csv_text(case_rows(ensemble, _order(ensemble.predictions, seed)[start:stop]))
