"""A user's labelled table as a data set: how it is built, stored and read back."""

import io
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bbshare_core.arrays import Ints
from bbshare_core.datasets.dataset import Dataset, Singles
from bbshare_core.datasets.networks import Network
from bbshare_core.errors import InputError, Remedy, counted, damaged, listing
from bbshare_core.storage.npz import read_arrays
from bbshare_core.storage.versioned import Document, parse_document
from bbshare_core.tables.encoder import FeatureEncoder
from bbshare_core.tables.features import (
    MAX_FEATURES,
    MAX_VALUES,
    UserTable,
    column_named,
    read_column,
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
    columns: tuple[str, ...] = ()  # those that gave the features; they are not stored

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
    table: UserTable,
    label: str,
    party: str | None = None,
    ignored: Collection[str] = (),
    kept: Collection[str] = (),
) -> tuple[LabelledTable, list[str]]:
    """Return `table` as features and labels, with a note on everything that was inferred.

    `label`, `party` and `ignored` name the columns that are not features. `kept` names those that
    are, even if they would be left out by default.
    """
    table, keys, notes = _labelled_rows(table, label, party)
    classes, labels = _categories(table, label, "classes", MAX_CLASSES)
    parties: tuple[str, ...] = ()
    owners = np.zeros(len(labels), np.int64)
    if party is not None:
        parties, owners = _categories(table, party, "parties", MAX_PARTIES)
    columns, column_notes = feature_columns([table], keys, ignored, kept, party)
    features, cell_notes = feature_matrix([table], columns)
    encoded = LabelledTable(features, labels, classes, owners, parties, columns)
    return encoded, notes + column_notes + cell_notes


def usual_features(table: UserTable, label: str, party: str | None) -> tuple[str, ...]:
    """Return the columns that `encode_table` uses as features by default."""
    table, keys, _ = _labelled_rows(table, label, party)
    return NETWORK_ENCODER.default_columns([table], keys, party)[0]


def _labelled_rows(
    table: UserTable, label: str, party: str | None
) -> tuple[UserTable, list[str], list[str]]:
    """Return the rows that have a label and a party, the names of those columns, and notes."""
    keys = [label] if party is None else [label, party]
    require_columns([table], keys)
    if label == party:
        raise InputError(table.name, f"'{label}' is both label and party.", "Choose two columns.")
    table, notes = complete_rows(table, keys)
    return table, keys, notes


def complete_rows(
    table: UserTable, keys: Sequence[str], known: Collection[str] = ()
) -> tuple[UserTable, list[str]]:
    """Return the rows that have a name in all the columns `keys`, spelled in one way, and notes.

    `known` lists the names that are certain to exist.
    """
    frame, notes = table.frame.copy(deep=False), []
    complete = np.ones(len(frame), dtype=bool)
    for key in keys:
        names, name_notes = read_column([table], key).names(known)
        frame[key] = names
        complete &= names != ""
        notes += name_notes
    if complete.sum() < MIN_ROWS:
        raise InputError(
            table.name,
            f"it has only {counted(int(complete.sum()), 'row')} with a value in {listing(keys)}.",
            f"Give at least {MIN_ROWS}.",
        )
    if lost := int((~complete).sum()):
        notes.append(f"Left out: {counted(lost, 'row')} with a blank in {listing(keys)}.")
    return replace(table, frame=frame).take(complete), notes


def feature_columns(
    tables: Sequence[UserTable],
    taken: Collection[str],
    ignored: Collection[str] = (),
    kept: Collection[str] = (),
    party: str | None = None,
) -> tuple[tuple[str, ...], list[str]]:
    """Return the columns that a network learns from, and notes on those that were left out.

    Those in `taken` have another role. `ignored` and `kept` are the user's corrections.
    """
    require_columns(tables[:1], ignored)
    require_columns(tables, kept)
    if twice := [column for column in kept if column in taken or column in ignored]:
        cause = "it is chosen as a feature, but is also left out or has another role."
        raise InputError(f"column {listing(twice)}", cause, "Give each column only one role.")
    columns, notes = NETWORK_ENCODER.default_columns(tables, {*taken, *ignored}, party, kept)
    if not columns:
        cause = " ".join(["no column is left to learn from.", *notes])
        remedies = [Remedy("keep", "COLUMN")] if notes else []
        raise InputError(tables[0].name, cause, "Add or choose feature columns.", *remedies)
    return columns, notes


def feature_matrix(
    tables: Sequence[UserTable], columns: Sequence[str]
) -> tuple[Singles, list[str]]:
    """Return a network's inputs (rows, features) from `columns`, and notes on their cells."""
    features, notes = NETWORK_ENCODER.encode(tables, columns)
    return np.stack([values for _, values in features], axis=1, dtype=np.float32), notes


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
    texts = read_column([table], column).texts
    values = sorted(set(texts), key=lambda text: (len(text) if text.isdecimal() else 0, text))
    if not 2 <= len(values) <= min(most, len(texts) // 2):
        raise InputError(
            f"{table.name}, column '{column}'",
            f"it has {counted(len(values), 'different value')} in {len(texts):,} rows.",
            f"Choose a column that names 2 to {most:,} {noun}, each in several rows.",
        )
    positions = {text: position for position, text in enumerate(values)}
    return tuple(values), np.array([positions[text] for text in texts], np.int64)
