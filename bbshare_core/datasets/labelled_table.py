"""A user's labelled table as a data set: how it is built, stored and read back."""

import io
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bbshare_core.arrays import Ints
from bbshare_core.datasets.dataset import Dataset, Singles
from bbshare_core.datasets.networks import Network
from bbshare_core.errors import InputError, counted, listing
from bbshare_core.storage.npz import read_arrays
from bbshare_core.storage.versioned import Document, damaged, parse_document
from bbshare_core.tables.features import (
    MAX_FEATURES,
    MAX_VALUES,
    FeatureEncoder,
    UserTable,
    column_named,
    require_columns,
)
from bbshare_core.valuation.predictions import MAX_CLASSES, MAX_PARTIES, checked_names

TABLE_FILE = "simulation-table.npz"
MIN_ROWS = 20
NETWORK_ENCODER = FeatureEncoder(
    id_name=r"(?i)(.*[ _-])?id|index|unnamed: \d+|",
    ids_are_unique=True,
    categories_by_default=True,
    max_categories=50,
    full_rank=False,
    strict_numbers=False,
    collapse_spaces=False,
)

_LABEL_NAMES = ("label", "class", "target", "y", "outcome")
_PARTY_NAMES = ("party", "owner", "site", "organisation", "organization", "hospital", "client")
_OUTLIER = 10  # values are clipped at this many standard deviations


class _TableNames(Document):
    format: str = "bbshare table"
    version: int = 1
    classes: tuple[str, ...]
    parties: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class LabelledTable:
    """A table's rows as features and labels, before any scaling."""

    features: Singles  # (rows, features): categories are 0/1 columns, and a blank is NaN
    labels: Ints  # (rows,)
    classes: tuple[str, ...]
    owners: Ints  # (rows,): a position in `parties`; all 0 without a party column
    parties: tuple[str, ...] = ()

    def standardised(self, training_rows: Ints) -> Dataset:
        """Return the data set, scaled by the mean and spread of `training_rows` alone."""
        return Dataset(standardised(self.features, training_rows), self.labels, self.classes)

    @property
    def network(self) -> Network:
        """The network to train: a small table trains like the digits, a large one like MNIST."""
        epochs, batch = (60, 32) if len(self.labels) <= 5_000 else (20, 128)
        return Network((self.features.shape[1],), len(self.classes), epochs=epochs, batch=batch)

    def to_bytes(self) -> bytes:
        """Return the content of `TABLE_FILE`."""
        names = _TableNames(classes=self.classes, parties=self.parties).to_bytes()
        buffer = io.BytesIO()
        np.savez_compressed(
            buffer,
            names=np.frombuffer(names, np.uint8),
            features=self.features,
            labels=self.labels,
            owners=self.owners,
        )
        return buffer.getvalue()


def standardised(features: Singles, training_rows: Ints) -> Singles:
    """Return `features` (rows, features), scaled by the mean and spread of `training_rows`.

    Columns of 0 and 1 are not scaled. A blank becomes 0, the mean of a scaled column.
    """
    seen = np.ma.masked_invalid(features[training_rows].astype(np.float64))
    binary = ((seen == 0) | (seen == 1)).all(axis=0).filled(False)
    centre = np.where(binary, 0, seen.mean(axis=0).filled(0))
    spread = np.where(binary, 1, seen.std(axis=0).filled(1))
    values = np.nan_to_num((features - centre) / np.where(spread > 0, spread, 1))
    return np.asarray(values.clip(-_OUTLIER, _OUTLIER), np.float32)


def guess_label_and_party(columns: Sequence[str]) -> tuple[str, str | None]:
    """Guess the label column, by name or else as the last one, and the party column, by name."""
    backwards = list(reversed(columns))
    party = column_named(backwards, _PARTY_NAMES)
    last = next((column for column in backwards if column != party), columns[-1])
    return column_named(backwards, _LABEL_NAMES) or last, party


def encode_table(
    table: UserTable, label: str, party: str | None = None, ignored: Collection[str] = ()
) -> tuple[LabelledTable, list[str]]:
    """Return `table` as features and labels, with a note on everything that was left out.

    `label`, `party` and `ignored` name the columns that are not features.
    """
    keys = [label] if party is None else [label, party]
    require_columns([table], [*keys, *ignored])
    if label == party:
        raise InputError(table.name, f"'{label}' is both label and party.", "Choose two columns.")
    table, notes = complete_rows(table, keys)
    classes, labels = _categories(table, label, "classes", MAX_CLASSES)
    parties: tuple[str, ...] = ()
    owners = np.zeros(len(labels), np.int64)
    if party is not None:
        parties, owners = _categories(table, party, "parties", MAX_PARTIES)
    features, feature_notes = feature_matrix([table], [*keys, *ignored])
    return LabelledTable(features, labels, classes, owners, parties), notes + feature_notes


def complete_rows(table: UserTable, keys: Sequence[str]) -> tuple[UserTable, list[str]]:
    """Return the rows that have a value in all the columns `keys`, and a note on any others."""
    kept = table.frame[np.all([NETWORK_ENCODER.texts([table], key) != "" for key in keys], axis=0)]
    if len(kept) < MIN_ROWS:
        raise InputError(
            table.name,
            f"it has only {counted(len(kept), 'row')} with a value in {listing(keys)}.",
            f"Give at least {MIN_ROWS}.",
        )
    lost = len(table.frame) - len(kept)
    notes = [f"Left out: {counted(lost, 'row')} with a blank in {listing(keys)}."] if lost else []
    return replace(table, frame=kept), notes


def feature_matrix(
    tables: Sequence[UserTable], taken: Collection[str] = ()
) -> tuple[Singles, list[str]]:
    """Return a network's inputs (rows, features) from the columns outside `taken`, with notes."""
    columns, column_notes = NETWORK_ENCODER.default_columns(tables, taken)
    if not columns:
        raise InputError(tables[0].name, "no column is left to learn from.", "Add feature columns.")
    features, cell_notes = NETWORK_ENCODER.encode(tables, columns)
    matrix = np.stack([values for _, values in features], axis=1, dtype=np.float32)
    return matrix, column_notes + cell_notes


def read_stored_table(content: bytes) -> LabelledTable:
    """Read the content of `TABLE_FILE`. It can arrive in a deal file, so all of it is checked."""
    keys = "names", "features", "labels", "owners"
    document, features, labels, owners = read_arrays(
        io.BytesIO(content), TABLE_FILE, keys, 8 * MAX_VALUES
    )
    names = parse_document(_TableNames, document.tobytes(), TABLE_FILE)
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
    return LabelledTable(features, labels, classes, owners, names.parties)


def _are_positions(values: np.ndarray, rows: int, limit: int) -> bool:
    shaped = values.dtype == np.int64 and values.shape == (rows,)
    return shaped and bool(values.min() >= 0 and values.max() < limit)


def _categories(
    table: UserTable, column: str, noun: str, most: int
) -> tuple[tuple[str, ...], Ints]:
    """Return a column's distinct values in order (numbers by size), and each row's position."""
    texts = NETWORK_ENCODER.texts([table], column)
    values = sorted(set(texts), key=lambda text: (len(text) if text.isdecimal() else 0, text))
    if not 2 <= len(values) <= min(most, len(texts) // 2):
        raise InputError(
            f"{table.name}, column '{column}'",
            f"it has {counted(len(values), 'different value')} in {len(texts):,} rows.",
            f"Choose a column that names 2 to {most:,} {noun}, each in several rows.",
        )
    positions = {text: position for position, text in enumerate(values)}
    return tuple(values), np.array([positions[text] for text in texts], np.int64)
