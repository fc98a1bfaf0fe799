"""Decide which columns are the party, the target and the features, unless the user chose."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import mode

from bbshare_core.errors import InputError, Remedy, listing
from bbshare_core.rates.bayes.matrices import MAX_PARAMETERS, MAX_PARTIES
from bbshare_core.rates.bayes.samples import Model
from bbshare_core.rates.setup import ColumnChoice
from bbshare_core.tables.encoder import FeatureEncoder, count_values
from bbshare_core.tables.features import UserTable, column_named, require_columns, spelled_as

_PARTY_NAMES = ("party", "partner", "organisation", "organization")
_TARGET_NAMES = ("target", "y", "label", "outcome")

RATES_ENCODER = FeatureEncoder(
    id_name=rf"(?i:|index|row|unnamed.*|(.*[ _.-])?id|{'|'.join(_PARTY_NAMES)})|.*[a-z]I[dD]",
    ids_are_unique=False,
    categories_by_default=False,
    max_categories=MAX_PARAMETERS,
    full_rank=True,
    strict_numbers=True,
)


@dataclass(frozen=True)
class ColumnRoles:
    """A `ColumnChoice` in which every open choice has been made."""

    model: Model
    target: str | None  # None for a mean
    features: tuple[str, ...]
    party: str | None  # None where each table is a party
    intercept: bool
    notes: list[str]


def common_columns(tables: Sequence[UserTable]) -> list[str]:
    """Return the names of the columns that every table has."""
    return [name for name in tables[0].frame.columns if all(name in t.frame for t in tables)]


def assign_roles(
    tables: Sequence[UserTable], columns: ColumnChoice, ignored: Collection[str] = ()
) -> ColumnRoles:
    """Complete the choice of `columns`. The party and the target are guessed only by name.

    The columns in `ignored` are not features.
    """
    names = common_columns(tables)
    columns = _respelled(columns, names)
    party = columns.party or (column_named(names, _PARTY_NAMES) if len(tables) == 1 else None)
    if party is None and len(tables) == 1:
        raise InputError(
            "party column",
            f"{tables[0].name} is the only table, and no column is chosen to name the parties.",
            f"Choose it from {listing(names, 12)}, or give one table per party.",
            Remedy("party_column", "COLUMN"),
        )
    predicts = columns.model != "mean"
    target = (columns.target or column_named(names, _TARGET_NAMES)) if predicts else None
    if predicts and target is None:
        raise InputError(
            "target",
            "no column is chosen as the one to predict.",
            f"Choose it from {listing(names, 12)}, or choose the Gaussian mean as the model.",
            Remedy("target", "COLUMN"),
            Remedy("model", "mean"),
        )
    if _having(tables, target) and (odd := [t for t in tables if target not in t.frame]):
        raise InputError(
            odd[0].name,
            f"it has no column '{target}', which is the target in "
            f"{listing((table.name for table in _having(tables, target)), 3)}.",
            "Give its target that name, or choose another target. Its columns are "
            f"{listing(odd[0].frame.columns, most=12)}.",
        )
    given = [name for name in (party, target, *(columns.features or ())) if name is not None]
    require_columns(tables, given)
    if twice := sorted({name for name in given if given.count(name) > 1}):
        raise InputError(
            f"column {listing(twice)}",
            "it is chosen twice.",
            "Give each column only one role: party, target or feature.",
        )
    ignored = spelled_as(ignored, names)
    require_columns(tables, [name for name in ignored if not _having(tables, name)])
    features, notes = columns.features, list[str]()
    if features is None:
        features, notes = RATES_ENCODER.default_columns(tables, (party, target, *ignored), party)
    features = tuple(name for name in features if name not in ignored)
    model = columns.model or ("logistic" if _is_binary(tables, target) else "linear")
    return ColumnRoles(model, target, features, party, columns.intercept and predicts, notes)


def suggest_columns(tables: Sequence[UserTable], before: ColumnChoice) -> ColumnChoice:
    """Return a guess for the user to correct. Choices in `before` that still fit are kept.

    A table that lacks the target does not change it for the others: it is refused by name instead.
    """
    names = common_columns(tables)
    party = column_named(names, _PARTY_NAMES)
    if len(tables) == 1:
        party = before.party if before.party in names else party or _likely_party(tables[0])
    if all(_having(tables, name) for name in (before.target, *(before.features or ()))):
        return before.edited(party=party)
    others = [name for name in _usual_columns(tables) if name != party]
    numeric = [name for name in others if RATES_ENCODER.holds_numbers(_having(tables, name), name)]
    candidates = (name for name in reversed(others) if name in numeric or _is_binary(tables, name))
    target = column_named(others, _TARGET_NAMES) or next(candidates, None)
    regression: Model = "logistic" if _is_binary(tables, target) else "linear"
    return ColumnChoice(model=regression if len(others) > 1 else "mean", target=target, party=party)


def _having(tables: Sequence[UserTable], column: str | None) -> list[UserTable]:
    return [table for table in tables if column in table.frame]


def _usual_columns(tables: Sequence[UserTable]) -> list[str]:
    """Return the commonest layout's columns that every table has, perhaps under another name."""
    usual = mode(tuple(table.frame.columns) for table in tables)
    named_alike = [table for table in tables if set(table.frame.columns) <= set(usual)]
    return [name for name in usual if all(name in table.frame for table in named_alike)]


def _respelled(columns: ColumnChoice, names: Sequence[str]) -> ColumnChoice:
    return columns.edited(
        party=columns.party and spelled_as([columns.party], names)[0],
        target=columns.target and spelled_as([columns.target], names)[0],
        features=columns.features and spelled_as(columns.features, names),
    )


def _is_binary(tables: Sequence[UserTable], column: str | None) -> bool:
    return column is not None and count_values(_having(tables, column), column) == 2


def _likely_party(table: UserTable) -> str | None:
    """Return the first text column with few values. The last is skipped: it may be the target."""
    for name in table.frame.columns[:-1]:
        few = 2 <= count_values([table], name) <= MAX_PARTIES
        if few and not RATES_ENCODER.holds_numbers([table], name):
            return name
    return None
