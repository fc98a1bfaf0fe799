"""CSV and xlsx files in which users' text is never run as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

Row = Sequence[object]

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_PLAIN_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def escape_formula(text: str) -> str:
    """Return `text`, with an apostrophe in front if a spreadsheet would read it as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _PLAIN_NUMBER.fullmatch(text) else text


def csv_bytes(rows: Iterable[Row]) -> bytes:
    """Return `rows` as a CSV file."""
    return encode_csv(csv_text(rows))


def csv_text(rows: Iterable[Row]) -> str:
    """Return `rows` as lines of CSV."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(map(_csv_cell, row) for row in rows)
    return buffer.getvalue()


def encode_csv(text: str) -> bytes:
    """Return CSV text as UTF-8. Non-ASCII text gets a byte order mark, which Excel needs."""
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _csv_cell(cell: object) -> object:
    if isinstance(cell, Decimal):
        return f"{cell:f}"  # never with an exponent
    return escape_formula(cell) if isinstance(cell, str) else cell


def xlsx_bytes(sheets: Mapping[str, Sequence[Row]]) -> bytes:
    """Return a workbook with one sheet per table, given by title.

    The first row of each table is its header. A `Decimal` is shown with its own number of decimals.
    """
    from xlsxwriter import Workbook

    buffer = io.BytesIO()
    with Workbook(buffer, {"in_memory": True}) as book:
        header = book.add_format({"bold": True, "bottom": 1, "num_format": "@"})
        text = book.add_format({"num_format": "@"})
        amounts = {
            decimals: book.add_format({"num_format": f"#,##0.{'0' * decimals}".rstrip(".")})
            for decimals in range(13)
        }
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for r, row in enumerate(rows):
                for c, cell in enumerate(row):
                    if isinstance(cell, str):
                        sheet.write_string(r, c, cell, text if r else header)
                    elif isinstance(cell, Decimal):
                        sheet.write_number(r, c, cell, amounts[-int(cell.as_tuple().exponent)])
                    else:
                        sheet.write(r, c, cell)
            for c, column in enumerate(zip(*rows, strict=True)):
                sheet.set_column(c, c, min(70, 4 + max(len(str(cell)) for cell in column)))
            sheet.freeze_panes(1, 1)
    return buffer.getvalue()
