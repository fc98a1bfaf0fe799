"""Recognising a sheet of cases to label, and reading each case's chance of having been picked."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from bbshare_core.arrays import Floats
from bbshare_core.errors import InputError
from bbshare_core.importing.columns.scores import sums_to_one
from bbshare_core.importing.corrections import FileCorrections
from bbshare_core.tables.cells import folded, is_missing
from bbshare_core.tables.table import RawColumn, RawTable
from bbshare_core.tables.vocabulary import names_output
from bbshare_core.valuation.validation import SMALLEST_CHANCE

_SHEET = {"id", "label", "chance"}


def is_sheet(table: RawTable, stated: FileCorrections) -> bool:
    """Return whether a table has a sheet's columns, and `chance` was not stated to be a score."""
    roles = {folded(name): role for name, role in stated.columns.items()}
    return bool(_sheet_roles(table)) and roles.get("chance") in (None, "chance", "ignore")


def may_be_scores(table: RawTable) -> bool:
    """Return whether a sheet's chances could be a party's scores: none is blank, and they vary."""
    name = _sheet_roles(table)["chance"]
    numbers = next(
        column for column in table.without_blank_rows().columns if column.name == name
    ).numbers
    return bool(np.isfinite(numbers).all() and len(np.unique(numbers)) > 1)


def with_label_roles(table: RawTable) -> RawTable:
    """Return a table of labels with its chance declared, and a sheet's id and label too."""
    if not (roles := _sheet_roles(table)):
        names = [column.name for column in table.columns if folded(column.header) == "chance"]
        roles = {"chance": names[0]} if names else {}
    return replace(table, declared_roles={**table.declared_roles, **roles})


def _sheet_roles(table: RawTable) -> dict[str, str]:
    """Return a sheet's columns by role, if they come first or no others are a model's output."""
    headed = [column for column in table.columns if column.header]
    own = {folded(c.header): c for c in headed[::-1] if folded(c.header) in _SHEET}
    if len(own) < len(_SHEET):
        return {}
    if set(own.values()) != set(headed[:3]):
        others = [column for column in headed if column not in own.values()]
        fractions = [column for column in others if column.is_fractional]
        if any(names_output(c.header) for c in others) or (fractions and sums_to_one(fractions)):
            return {}
    return {role: column.name for role, column in own.items()}


def read_chances(
    table: RawTable, chance: RawColumn | None, label: RawColumn | None
) -> Floats | None:
    """Return each row's chance, or NaN where it or the label is blank: (rows,)."""
    if chance is None or label is None:
        return None
    is_filled = np.array([name != "" for name in label.values.names])[label.values.codes]
    is_given = ~np.array(list(map(is_missing, chance.values.names)))[chance.values.codes]
    numbers = np.where(is_filled, chance.numbers, np.nan)
    if (bad := is_filled & is_given & ~((numbers >= SMALLEST_CHANCE) & (numbers <= 1))).any():
        row = int(bad.argmax())
        cause = f"'{chance.cell(row)[:40]}' is not a chance above 0 and at most 1"
        cause += f" ({bad.sum():,} cells have this fault)." if bad.sum() > 1 else "."
        fix = (
            "Restore the number that the sheet had, with all its decimals. Leave the cell empty "
            "only if the case was picked at random."
        )
        raise InputError(table.cell_place(row, chance), cause, fix)
    if pa.types.is_string(chance.cells.type):  # 0.7% and 0.007 differ in their last bit
        distinct, codes = np.unique(numbers, return_inverse=True)
        return np.array([float(f"{number:.14g}") for number in distinct])[codes]
    return numbers
