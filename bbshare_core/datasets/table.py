"""A user's own table, as numbers. It travels inside deal files, so reading it checks everything."""

import io
import zipfile
from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Ints
from bbshare_core.datasets.dataset import Dataset
from bbshare_core.datasets.networks import Network
from bbshare_core.errors import InputError
from bbshare_core.simulation.manifest import TABLE_FILE
from bbshare_core.simulation.tasks import Singles
from bbshare_core.storage.npz import ZIP_FAULTS
from bbshare_core.storage.versioned import Document, damaged, parse_document
from bbshare_core.valuation.predictions import MAX_CLASSES, checked_names

MAX_VALUES = 50_000_000  # rows × features
MAX_FEATURES = 5_000
_OUTLIER = 10  # standard deviations, at which values are clipped


class _Names(Document):
    format: str = "bbshare table"
    version: int = 1
    classes: tuple[str, ...]
    parties: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Table:
    features: Singles  # (rows, features): categories are 0/1 columns, and a blank is NaN
    labels: Ints  # (rows,)
    classes: tuple[str, ...]
    owners: Ints  # (rows,): a position in `parties`; all 0 without a party column
    parties: tuple[str, ...] = ()

    def dataset(self, known: Ints | None = None) -> Dataset:
        """Standardised on the rows `known`, which leaves the test rows out. A blank is the mean."""
        if known is None:
            return Dataset(self.features, self.labels, self.classes)
        seen = np.ma.masked_invalid(self.features[known].astype(np.float64))
        flags = ((seen == 0) | (seen == 1)).all(axis=0).filled(False)
        centre = np.where(flags, 0, seen.mean(axis=0).filled(0))
        spread = np.where(flags, 1, seen.std(axis=0).filled(1))
        values = np.nan_to_num((self.features - centre) / np.where(spread > 0, spread, 1))
        inputs = values.clip(-_OUTLIER, _OUTLIER).astype(np.float32)
        return Dataset(inputs, self.labels, self.classes)

    @property
    def network(self) -> Network:
        """As for the digits; a large table is trained like MNIST."""
        epochs, batch = (60, 32) if len(self.labels) <= 5_000 else (20, 128)
        return Network((self.features.shape[1],), len(self.classes), epochs=epochs, batch=batch)

    def to_bytes(self) -> bytes:
        names = _Names(classes=self.classes, parties=self.parties).to_bytes()
        buffer = io.BytesIO()
        np.savez_compressed(
            buffer,
            names=np.frombuffer(names, np.uint8),
            features=self.features,
            labels=self.labels,
            owners=self.owners,
        )
        return buffer.getvalue()


def read_stored_table(content: bytes) -> Table:
    arrays = read_arrays(content, TABLE_FILE, "names", "features", "labels", "owners")
    names = parse_document(_Names, arrays[0].tobytes(), TABLE_FILE)
    features, labels, owners = arrays[1:]
    if not (
        features.dtype == np.float32
        and features.ndim == 2
        and 0 < features.size <= MAX_VALUES
        and features.shape[1] <= MAX_FEATURES
        and 2 <= len(names.classes) <= MAX_CLASSES
        and _are_positions(labels, len(features), len(names.classes))
        and _are_positions(owners, len(features), max(len(names.parties), 1))
    ):
        raise damaged(TABLE_FILE, "its arrays do not fit together")
    classes = checked_names(names.classes, len(names.classes), TABLE_FILE)
    return Table(features, labels, classes, owners, names.parties)


def read_arrays(content: bytes, place: str, *names: str) -> list[np.ndarray]:
    """Arrays of an NPZ file, without unpickling and within a bounded size."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > 8 * MAX_VALUES:
                raise InputError(place, "it unpacks to more than any table.", "Ask for it again.")
            return [np.lib.format.read_array(archive.open(f"{name}.npy")) for name in names]
    except (*ZIP_FAULTS, KeyError, MemoryError) as error:
        raise damaged(place, "its arrays cannot be read") from error


def _are_positions(values: np.ndarray, rows: int, limit: int) -> bool:
    shaped = values.dtype == np.int64 and values.shape == (rows,)
    return shaped and bool(values.min() >= 0 and values.max() < limit)
