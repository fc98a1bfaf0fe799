"""Spreadsheets: xlsx, xls and ods. Each visible sheet is a table."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from bbshare_core.errors import InputError
from bbshare_core.storage.versioned import damaged
from bbshare_core.tables.cells import Table, text_array
from bbshare_core.tables.grid import grid_table
from bbshare_core.tables.heading import HEAD_ROWS, find_heading
from bbshare_core.tables.limits import check_at_most

_MAX_SHEET_CELLS = 20_000_000  # a sheet is held whole in memory, empty cells included


def check_sheets(place: str, archive: zipfile.ZipFile, *, cases: bool) -> None:
    """Refuse an xlsx from the extent that its sheets declare. With `cases`, a row is a case."""
    for name in archive.namelist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            with archive.open(name) as sheet:
                span = re.search(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', sheet.read(4096))
            if not span:
                continue
            columns = sum(26**power * (code - 64) for power, code in enumerate(span[1][::-1]))
            if columns * int(span[2]) > _MAX_SHEET_CELLS:
                raise InputError(
                    place,
                    f"a sheet reaches to cell {(span[1] + span[2]).decode()}, past the limit of "
                    f"{_MAX_SHEET_CELLS:,} cells in a workbook.",
                    "Delete any stray cells, or save it as CSV.",
                )
            if cases:
                check_at_most(place, cases=int(span[2]) - 1)


def read_workbook(place: str, content: bytes, header: bool | None) -> Iterator[Table]:
    sheets = _sheets(place, content)
    if not sheets:
        raise InputError(place, "it is empty.", "Export it again.")
    for name, grid in sheets.items():
        where = f"{place}, sheet '{name}'" if len(sheets) > 1 else place
        heading = find_heading(where, grid[:HEAD_ROWS], header)
        body = grid[heading.start :]
        columns = list(zip_longest(*body, fillvalue="")) or [()] * len(heading.headers)
        heading = replace(
            heading, headers=(*heading.headers, *[""] * (len(columns) - len(heading.headers)))
        )
        rows = np.arange(len(body)) + heading.start + 1
        table = grid_table(where, heading, list(map(text_array, columns)), rows, "workbook", "")
        yield replace(table, part=name if len(sheets) > 1 else "")


def _sheets(place: str, content: bytes) -> dict[str, list[list[str]]]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        grids = {
            sheet.name: book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        }
    except (KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # a panic of the Rust reader is not an Exception
        raise damaged(
            place, "not a workbook that can be opened, or locked by a password"
        ) from error
    texts = {name: [list(map(_text, row)) for row in grid] for name, grid in grids.items()}
    return {name: grid for name, grid in texts.items() if any(map(any, grid))}


def _text(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
