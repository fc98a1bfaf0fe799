"""Reading spreadsheets: xlsx, xls and ods. Each visible sheet is a table."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from bbshare_core.errors import InputError
from bbshare_core.storage.versioned import damaged
from bbshare_core.tables.grid import table_from_grid
from bbshare_core.tables.header import HEAD_ROWS, find_header, padded
from bbshare_core.tables.limits import check_deal_limits
from bbshare_core.tables.table import RawTable, text_array

_MAX_SHEET_CELLS = 20_000_000  # a whole sheet is held in memory, empty cells included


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
        if columns * int(corner[2]) > _MAX_SHEET_CELLS:
            cell = (corner[1] + corner[2]).decode()
            cause = f"a sheet reaches to cell {cell}, and the limit is {_MAX_SHEET_CELLS:,} cells."
            raise InputError(place, cause, "Delete any stray cells, or save it as CSV.")
        if are_cases:
            check_deal_limits(place, cases=int(corner[2]) - 1)


def read_workbook(place: str, content: bytes, has_header: bool | None) -> Iterator[RawTable]:
    """Yield one table for each visible sheet that is not empty."""
    sheets = read_sheets(place, content)
    for name, grid in sheets.items():
        part = name if len(sheets) > 1 else ""
        where = f"{place}, sheet '{name}'" if part else place
        header = find_header(where, grid[:HEAD_ROWS], has_header)
        body = grid[header.data_start :]
        columns = list(zip_longest(*body, fillvalue="")) or [()] * len(header.names)
        header = replace(header, names=tuple(padded(header.names, len(columns))))
        rows = np.arange(len(body)) + header.data_start + 1
        table = table_from_grid(where, header, list(map(text_array, columns)), rows)
        yield replace(table, form="workbook", kind="workbook", part=part)


def read_sheets(place: str, content: bytes) -> dict[str, list[list[str]]]:
    """Return the cells of each visible sheet that is not empty, as text, by the sheet's title."""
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
    except BaseException as error:  # a panic in the Rust reader is not an Exception
        raise damaged(place, "not a readable workbook, or protected by a password") from error
    texts = {name: [list(map(_text, row)) for row in grid] for name, grid in grids.items()}
    return {name: grid for name, grid in texts.items() if any(map(any, grid))}


def _text(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
