"""Which column is the party, the target and each feature, where the user has not said."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bbshare_core.errors import InputError, listing
from bbshare_core.rates.bayes.matrices import MAX_PARTIES
from bbshare_core.rates.bayes.samples import Model
from bbshare_core.rates.cells import (
    Table,
    common_columns,
    holds_numbers,
    require_columns,
    spelled_as,
    texts,
)
from bbshare_core.rates.setup import Columns

_PARTY_NAMES = ("party", "partner", "organisation", "organization")
_TARGET_NAMES = ("target", "y", "label", "outcome")
_ID_NAME = re.compile(r"(?i:|index|row|unnamed.*|(.*[ _.-])?id)|.*[a-z]I[dD]")


@dataclass(frozen=True)
class Roles:
    """`Columns`, with nothing left open."""

    model: Model
    target: str | None  # None for a mean
    features: tuple[str, ...]
    party: str | None  # None where each table is a party
    intercept: bool
    notes: tuple[str, ...]


def assign_roles(tables: Sequence[Table], columns: Columns) -> Roles:
    """Fill in only what the tables make plain; refuse to guess the rest."""
    names = common_columns(tables)
    columns = _respelled(columns, names)
    party = columns.party or (_named(names, _PARTY_NAMES) if len(tables) == 1 else None)
    if party is None and len(tables) == 1:
        raise InputError(
            "party column",
            f"{tables[0].name} is the only table, and no column is chosen to name the parties.",
            f"Choose it from {listing(names, 12)}, or give one table a party.",
        )
    target = None if columns.model == "mean" else columns.target or _named(names, _TARGET_NAMES)
    if target is None and columns.model != "mean":
        raise InputError(
            "target",
            "no column is chosen as the one to predict.",
            f"Choose it from {listing(names, 12)}, or choose the Gaussian mean as the model.",
        )
    given = [name for name in (party, target, *(columns.features or ())) if name is not None]
    require_columns(tables, given)
    if twice := sorted({name for name in given if given.count(name) > 1}):
        raise InputError(
            f"column {listing(twice)}",
            "it is chosen twice.",
            "Use a column as the party, the target or a feature, but as one only.",
        )
    chosen = columns.features
    features, notes = default_features(tables, (party, target)) if chosen is None else (chosen, ())
    model = columns.model or _model_for(tables, target)
    return Roles(model, target, features, party, columns.intercept and model != "mean", notes)


def suggest_columns(tables: Sequence[Table], before: Columns) -> Columns:
    """A first guess for a form that shows it. Choices that still fit the tables are kept."""
    names = common_columns(tables)
    party = _named(names, _PARTY_NAMES)
    if len(tables) == 1:
        party = before.party if before.party in names else party or _likely_party(tables[0])
    if before.target in names and all(name in names for name in before.features or ()):
        return before.edited(party=party)
    others = [name for name in names if name != party]
    target = _named(others, _TARGET_NAMES) or next(
        (n for n in others[::-1] if holds_numbers(tables, n) or _levels(tables, n) == 2), None
    )
    model = _model_for(tables, target) if len(others) > 1 else "mean"
    return Columns(model=model, target=target, party=party)


def default_features(
    tables: Sequence[Table], taken: Sequence[str | None]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Every other column of numbers that varies and is no id; and notes on the rest."""
    features = []
    left_out: dict[str, list[str]] = {}
    for name in dict.fromkeys(name for table in tables for name in table.frame.columns):
        if name in taken:
            continue
        if reason := _unfit(tables, name):
            left_out.setdefault(reason, []).append(name)
        else:
            features.append(name)
    notes = [f"Not used as features ({why}): {listing(some)}." for why, some in left_out.items()]
    return tuple(features), tuple(notes)


def _respelled(columns: Columns, names: Sequence[str]) -> Columns:
    return columns.edited(
        party=columns.party and spelled_as(columns.party, names),
        target=columns.target and spelled_as(columns.target, names),
        features=columns.features and [spelled_as(name, names) for name in columns.features],
    )


def _unfit(tables: Sequence[Table], name: str) -> str | None:
    if not all(name in table.frame for table in tables):
        return "missing from some tables"
    if _ID_NAME.fullmatch(name) or _named([name], _PARTY_NAMES):
        return "named like an id"
    if not holds_numbers(tables, name):
        return "not numbers"
    return "constant" if _levels(tables, name) < 2 else None


def _named(names: Sequence[str], usual: Sequence[str]) -> str | None:
    return next((name for word in usual for name in names if name.strip().lower() == word), None)


def _levels(tables: Sequence[Table], name: str) -> int:
    """How many different values a column has; more than `MAX_PARTIES` is not counted exactly."""
    most = max(table.frame[name].nunique() for table in tables)
    return most if most > MAX_PARTIES else len(set(texts(tables, name)) - {""})


def _model_for(tables: Sequence[Table], target: str | None) -> Model:
    return "logistic" if target is not None and _levels(tables, target) == 2 else "linear"


def _likely_party(table: Table) -> str | None:
    """The first column of a few words; not the last, which may be a target of yes and no."""
    for name in table.frame.columns[:-1]:
        if 2 <= _levels([table], name) <= MAX_PARTIES and not holds_numbers([table], name):
            return name
    return None
