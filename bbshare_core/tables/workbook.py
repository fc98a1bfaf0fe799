"""Reading spreadsheets: xlsx, xls and ods. Each visible sheet is a table."""

import io
import re
import zipfile
from dataclasses import replace
from datetime import date
from itertools import zip_longest
from typing import Any

import numpy as np

from bbshare_core.errors import InputError, damaged, listing
from bbshare_core.tables.dates import dates_as_text
from bbshare_core.tables.grid import table_from_grid
from bbshare_core.tables.header import HEAD_ROWS, find_header, padded
from bbshare_core.tables.limits import check_deal_limits
from bbshare_core.tables.table import RawTable, text_array

_MAX_SHEET_CELLS = 20_000_000  # a whole sheet is held in memory, empty cells included
Grid = list[list[str]]


def check_sheet_sizes(place: str, archive: zipfile.ZipFile, are_cases: bool) -> None:
    """Refuse an xlsx whose sheets declare too many cells, or with `are_cases` too many cases."""
    for name in archive.namelist():
        if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            continue
        with archive.open(name) as sheet:
            corner = re.search(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', sheet.read(4096))
        if not corner:
            continue
        columns = sum(26**power * (code - 64) for power, code in enumerate(corner[1][::-1]))
        _check_cells(place, columns * int(corner[2]), f"cell {(corner[1] + corner[2]).decode()}")
        if are_cases:
            check_deal_limits(place, cases=int(corner[2]) - 1)


def read_workbook(place: str, content: bytes, has_header: bool | None) -> list[RawTable]:
    """Return one table for each visible sheet that has data, with a note that names the others."""
    sheets, titles, hidden = _read_book(place, content)
    tables = {}
    for name, grid in sheets.items():
        part = name if len(sheets) > 1 else ""
        where = f"{place}, sheet '{name}'" if part else place
        header = find_header(where, grid[:HEAD_ROWS], has_header)
        body = grid[header.data_start :]
        columns = list(zip_longest(*body, fillvalue="")) or [()] * len(header.names)
        header = replace(header, names=tuple(padded(header.names, len(columns))))
        rows = np.arange(len(body)) + header.data_start + 1
        table = table_from_grid(where, header, list(map(text_array, columns)), rows)
        if not table.blank_rows().all():
            tables[name] = replace(table, form="workbook", kind="workbook", part=part)
    if hidden and not tables:
        cause = f"no visible sheet has data, and these are hidden: {listing(hidden)}."
        raise InputError(place, cause, "Unhide the sheets that hold the data.")
    empty = [title for title in titles if title not in tables and title not in hidden]
    skipped = {"Hidden sheets": hidden, "Sheets without rows of data": empty}
    notes = [f"{what} were skipped: {listing(x, len(x))}." for what, x in skipped.items() if x]
    return [replace(table, notes=(*table.notes, *notes)) for table in tables.values()]


def read_sheets(place: str, content: bytes) -> dict[str, Grid]:
    """Return the cells of each visible sheet that is not empty, as text, by the sheet's title."""
    return _read_book(place, content)[0]


def _read_book(place: str, content: bytes) -> tuple[dict[str, Grid], list[str], list[str]]:
    """Return the visible sheets that are not empty, all titles, and those of hidden sheets."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        hidden = [s.name for s in book.sheets_metadata if s.visible != SheetVisibleEnum.Visible]
        grids = {}
        for about in book.sheets_metadata:
            if about.name not in hidden and about.typ == SheetTypeEnum.WorkSheet:
                sheet = book.get_sheet_by_name(about.name)
                last_row, last_column = sheet.end or (0, 0)
                corner = f"row {last_row + 1:,}, column {last_column + 1:,}"
                _check_cells(place, (last_row + 1) * (last_column + 1), corner)
                grids[about.name] = sheet.to_python(skip_empty_area=False)
    except (KeyboardInterrupt, SystemExit, MemoryError, InputError):
        raise
    except BaseException as error:  # a panic in the Rust reader is not an Exception
        raise damaged(place, "not a readable workbook, or protected by a password") from error
    texts = {name: _as_text(grid) for name, grid in grids.items()}
    filled = {name: grid for name, grid in texts.items() if any(map(any, grid))}
    return filled, book.sheet_names, hidden


def _check_cells(place: str, count: int, corner: str) -> None:
    if count > _MAX_SHEET_CELLS:
        cause = f"a sheet reaches to {corner}, and the limit is {_MAX_SHEET_CELLS:,} cells."
        raise InputError(place, cause, "Delete any stray cells, or save it as CSV.")


def _as_text(grid: list[list[Any]]) -> Grid:
    """Return the cells as text. The dates in a column are all written in one form."""
    texts = [list(map(_text, row)) for row in grid]
    for position, cells in enumerate(zip(*grid, strict=True)):
        if rows := [row for row, cell in enumerate(cells) if isinstance(cell, date)]:
            moments = np.array([cells[row] for row in rows], "datetime64[us]")
            for row, text in zip(rows, dates_as_text(moments), strict=True):
                texts[row][position] = text
    return texts


def _text(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
