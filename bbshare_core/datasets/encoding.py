"""Turning a user's table into numbers. Every guess is stated in a note."""

import re
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.datasets.table import MAX_FEATURES, MAX_VALUES, Table
from bbshare_core.errors import InputError, listing
from bbshare_core.simulation.tasks import Singles
from bbshare_core.valuation.predictions import MAX_CLASSES, MAX_PARTIES

if TYPE_CHECKING:
    import pandas as pd

LEAST_ROWS = 20
_MOST_CATEGORIES = 50  # of one column; rarer ones get no feature
_BLANKS = frozenset({"", "?", "na", "n/a", "nan", "null"})
_ID_NAME = re.compile(r"(.*[ _-])?id|index|unnamed: \d+|", re.IGNORECASE)
_LABEL_NAMES = ("label", "class", "target", "y", "outcome")
_PARTY_NAMES = ("party", "owner", "site", "organisation", "organization", "hospital", "client")


def likely_columns(columns: Sequence[str]) -> tuple[str, str | None]:
    """First guesses at the label column and the party column."""
    by_name = {column.strip().lower(): column for column in columns}
    party = next((by_name[name] for name in _PARTY_NAMES if name in by_name), None)
    last = next((column for column in reversed(columns) if column != party), columns[-1])
    return next((by_name[name] for name in _LABEL_NAMES if name in by_name), last), party


def encode_table(
    frame: "pd.DataFrame",
    place: str,
    label: str,
    party: str | None = None,
    ignored: Collection[str] = (),
) -> tuple[Table, list[str]]:
    """Every column but the label's, the party's and the `ignored` becomes features."""
    keys = [label] if party is None else [label, party]
    check_columns(frame, place, [*keys, *ignored])
    if label == party:
        raise InputError(place, f"'{label}' is both label and party.", "Choose two columns.")
    frame, notes = complete_rows(frame, place, keys)
    classes, labels = _levels(frame[label], place, "classes", MAX_CLASSES)
    parties: tuple[str, ...] = ()
    owners = np.zeros(len(frame), np.int64)
    if party is not None:
        parties, owners = _levels(frame[party], place, "parties", MAX_PARTIES)
    features, guesses = encode_features(frame.drop(columns=[*keys, *ignored]), place)
    return Table(features, labels, classes, owners, parties), notes + guesses


def check_columns(frame: "pd.DataFrame", place: str, wanted: Collection[str]) -> None:
    if missing := [column for column in wanted if column not in frame.columns]:
        raise InputError(
            place,
            f"it has no column {listing(missing)}.",
            f"Its columns are {listing(frame.columns, most=12)}.",
        )


def complete_rows(
    frame: "pd.DataFrame", place: str, keys: Sequence[str]
) -> tuple["pd.DataFrame", list[str]]:
    """The rows that have a value in each of the columns `keys`."""
    kept = frame[np.all([texts_of(frame[key]) != "" for key in keys], axis=0)]
    if len(kept) < LEAST_ROWS:
        raise InputError(
            place,
            f"only {len(kept)} rows have a value in {listing(keys)}.",
            f"Give at least {LEAST_ROWS}.",
        )
    lost = len(frame) - len(kept)
    return kept, [f"{lost:,} row(s) with a blank in {listing(keys)} were left out."] * bool(lost)


def texts_of(column: "pd.Series") -> np.ndarray:
    """Cells as trimmed text, "" for a blank. 1.0 reads "1": a blank makes whole numbers floats."""
    codes, values = column.factorize()
    whole = (int(v) if isinstance(v, float) and v.is_integer() else v for v in values.tolist())
    return np.array([*(str(value).strip() for value in whole), ""], dtype=object).take(codes)


def encode_features(frame: "pd.DataFrame", place: str) -> tuple[Singles, list[str]]:
    """Numeric columns as they are, and one 0/1 column for each category of the others."""
    columns: list[np.ndarray] = []
    identifiers, notes = [], []
    for name, column in frame.items():
        numbers, unread = _numbers(column)
        distinct = column.nunique()
        named_so = distinct == len(frame) and _ID_NAME.fullmatch(str(name))
        if named_so or (numbers is None and distinct > max(len(frame) // 2, _MOST_CATEGORIES)):
            identifiers.append(name)
        elif numbers is not None:
            columns.append(numbers)
            if unread:
                notes.append(f"In '{name}', {unread:,} cell(s) are not numbers and count as blank.")
        else:
            values, codes, counts = np.unique(texts_of(column), False, True, True)
            common = np.sort(np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES])
            columns += [codes == code for code in common]
            if len(values) > _MOST_CATEGORIES:
                notes.append(f"Of '{name}', the {_MOST_CATEGORIES} commonest values are used.")
        if len(columns) > MAX_FEATURES or len(columns) * len(frame) > MAX_VALUES:
            raise InputError(
                place,
                f"it makes more than {MAX_FEATURES:,} features or {MAX_VALUES:,} values.",
                "Leave out some columns or rows.",
            )
    if identifiers:
        notes.append(f"Left out as identifiers or free text: {listing(identifiers)}.")
    if not columns:
        raise InputError(place, "no column is left to learn from.", "Add feature columns.")
    return np.stack(columns, axis=1, dtype=np.float32), notes


def _numbers(column: "pd.Series") -> tuple[Floats | None, int]:
    """The column as numbers, and how many cells were not; None where over a twentieth are not."""
    import pandas as pd

    unread = 0
    if not pd.api.types.is_numeric_dtype(column):
        texts = pd.Series(texts_of(column))
        filled = ~texts.str.lower().isin(_BLANKS)
        column = pd.to_numeric(texts, errors="coerce")
        unread = int((filled & column.isna()).sum())
        if unread > filled.sum() / 20:
            return None, 0
    numbers = column.to_numpy(np.float64, na_value=np.nan)
    return np.where(np.abs(numbers) < np.finfo(np.float32).max, numbers, np.nan), unread


def _levels(column: "pd.Series", place: str, what: str, most: int) -> tuple[tuple[str, ...], Ints]:
    """The distinct values in order (numbers by size), and each row's position among them."""
    texts = texts_of(column)
    values = sorted(set(texts), key=lambda text: (len(text) * text.isdecimal(), text))
    if not 2 <= len(values) <= min(most, len(texts) // 2):
        raise InputError(
            f"{place}, column '{column.name}'",
            f"it has {len(values):,} different value(s) in {len(texts):,} rows.",
            f"Choose a column that names 2 to {most:,} {what}, each in several rows.",
        )
    positions = {text: position for position, text in enumerate(values)}
    return tuple(values), np.array([positions[text] for text in texts], np.int64)
