"""Reading CSV, TSV and space-separated text. The first lines decide how Arrow reads the rest."""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from statistics import multimode
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from bbshare_core.errors import InputError
from bbshare_core.tables.cells import is_number
from bbshare_core.tables.grid import table_from_grid
from bbshare_core.tables.header import HEAD_ROWS, TableHeader, find_header, is_comment, padded
from bbshare_core.tables.limits import check_shape
from bbshare_core.tables.table import PreviewCheck, RawTable, text_array

_SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
_NO_SEPARATOR = "\x1f"  # occurs in no text, so that each line is one cell
_HEAD_BYTES = 1 << 18
_BLOCK_BYTES = 1 << 25  # most files are one block, whose columns need no joining
_NOT_QUOTES = bytes(range(256)).translate(None, b'"\n')  # nor line ends
_UNQUOTED_LIST = rb'(?m)(?:^|(?<=,))\[[^\[\]"\n]*,[^\[\]"\n]*\](?=,|$)'


def read_delimited(
    place: str,
    text: bytes,
    has_header: bool | None,
    preview: PreviewCheck,
    rest: Iterable[bytes] = (),
) -> RawTable:
    """Return the table in `text`, which is UTF-8 with Unix line ends.

    If `text` is only a file's start, its other lines come in `rest`, and count towards the limits.
    """
    try:
        lines = _first_lines(text)
        check_shape(place, 1, max(max(map(line.count, ",;\t")) for line in lines or [""]))
        separator = _detect_separator(lines)
        text = _prepare_for_arrow(text, separator)
        if not rest:  # a file's start may end within a cell
            _check_quotes(place, text, separator)
        lines = _first_lines(text)
        reader = csv.reader(lines, delimiter=separator)
        head, starts = [], [0]  # the first rows, and the line on which each of them starts
        for row in reader:
            head.append([] if row and row[0].lower().startswith("sep=") else row)
            starts.append(reader.line_num)
        header = find_header(place, head, has_header)
        rows = _count_rows(text, separator) - header.data_start
        for piece in rest:
            rows += _count_rows(_prepare_for_arrow(piece, separator).lstrip(b"\n"), separator)
        check_shape(place, rows, len(header.names))
        first_line = starts[header.data_start]
        if len(head) > header.data_start + 1 and len(text) > _HEAD_BYTES:
            first_rows = "".join(lines[first_line : starts[-2]]).encode()
            preview(_parse(place, memoryview(first_rows), separator, header), rows)
        body = _below(text, first_line)
        table = _without_repeated_headers(_parse(place, body, separator, header))
    except (csv.Error, pa.ArrowInvalid) as error:
        fix = "Look for a quotation mark that is not closed, or export it again as CSV."
        raise InputError(place, "it cannot be split into rows and columns.", fix) from error
    form = f"{_SEPARATORS[separator]}-separated text" if separator in _SEPARATORS else "text"
    return replace(table, form=form, kind="delimited")


def _first_lines(text: bytes) -> list[str]:
    """Return enough lines to find the separator and the header, and fewer if they are long."""
    lines: list[str] = []
    start = 0
    while start < len(text) and len(lines) < HEAD_ROWS and (start < _HEAD_BYTES or len(lines) < 8):
        end = text.find(b"\n", start) + 1 or len(text)
        lines.append(text[start : min(end, start + 8 * _HEAD_BYTES)].decode(errors="ignore"))
        start = end
    return lines


def _below(text: bytes, lines: int) -> memoryview:
    """Return the text without its first lines, and without copying it."""
    start = 0
    for _ in range(lines):
        start = text.find(b"\n", start) + 1 or len(text)
    return memoryview(text)[start:]


def _count_rows(text: bytes, separator: str) -> int:
    """Count the lines that are not blank, without parsing or copying them.

    Lines of bare separators at the end, as spreadsheets write them, count as blank.
    """
    blank, end, step = b" \n" + separator.encode(), len(text), 1 << 18
    while end and text[end - 1] in blank:
        start = max(0, end - 4096)
        end = start + len(text[start:end].rstrip(blank))
    lines, data = min(end, 1), np.frombuffer(text, np.uint8, end)
    for start in range(0, end, step):
        breaks = data[start : start + step + 1] == ord("\n")
        lines += int(np.count_nonzero(breaks[:-1] & ~breaks[1:]))
    return lines


def _detect_separator(lines: list[str]) -> str:
    """Return the separator that gives the most lines of equal width, and the cleanest cells."""
    if lines and (declared := re.fullmatch(r'"?sep=([,;|\t])"?\s*', lines[0], re.IGNORECASE)):
        return declared[1]
    lines = [line for line in lines if line.strip() and not is_comment([line])]
    if not lines or _is_one_column_with_commas(lines):
        return _NO_SEPARATOR
    best, best_score = _NO_SEPARATOR, 0.0
    for separator in _SEPARATORS:
        spaced = [" ".join(line.split()) for line in lines] if separator == " " else lines
        try:
            rows = list(csv.reader(spaced, delimiter=separator, skipinitialspace=separator != " "))
        except csv.Error:
            continue
        width = max(multimode(map(len, rows[len(rows) // 2 :])))
        even = [row for row in rows if len(row) == width]
        if width == 1 or (separator == " " and not _spaces_separate_columns(even)):
            continue
        cells = [cell.strip() for row in even[-10:] for cell in row[:50]]
        clean = sum(_is_whole_cell(cell, separator) for cell in cells)
        score = len(even) / len(rows) + clean / len(cells) - (0.3 if separator == " " else 0)
        if score > best_score + 0.05:
            best, best_score = separator, score
    return best


def _is_whole_cell(cell: str, separator: str) -> bool:
    """Return whether a cell looks like one value, and not like several or like a part of one.

    Anything may stand between brackets, or in a cell that was quoted to protect the separator.
    """
    if is_number(cell) or (separator in cell and separator != " "):
        return True
    return not re.search(r"[,;\t|\[\]{}]|\d \d", re.sub(r"(?s)^[\[{(].*[\]})]$|\[\w*\]", "", cell))


def _is_one_column_with_commas(lines: list[str]) -> bool:
    """Return whether each line is one number, such as `0,75`, and not an id and a label."""
    first, *rest = (line.strip() for line in lines)
    has_header = "," not in first and not is_number(first)
    numbers = rest if has_header else [first, *rest]
    parts = [re.fullmatch(r"(-?\d+)(?:,(\d+(?:[eE][+-]?\d+)?%?))?", line) for line in numbers]
    wholes = [match[1] for match in parts if match]
    if not all(parts) or len(set(wholes)) == len(wholes):
        return False
    has_long_fraction = any(len(match[2] or "") > 1 for match in parts if match)
    return has_header or (has_long_fraction and wholes.count("0") >= len(wholes) / 2)


def _spaces_separate_columns(rows: list[list[str]]) -> bool:
    """Return whether spaces separate columns, and not the words of labels such as `class 1`."""
    firsts = [row[0] for row in rows]
    has_fraction = any(is_number(cell) and not cell.isdigit() for cell in rows[-1])
    return has_fraction or is_number(firsts[-1]) or len(set(firsts)) == len(firsts)


def _prepare_for_arrow(text: bytes, separator: str) -> bytes:
    """Rewrite what Arrow cannot read: runs of spaces, spaces before quotes, and unquoted lists."""
    head, mark = text[:_HEAD_BYTES], separator.encode()
    if separator == " ":
        text = text.replace(b"\t", b" ")
        while b"  " in text:
            text = text.replace(b"  ", b" ")
        return text.replace(b"\n ", b"\n").replace(b" \n", b"\n").strip(b" ")
    if b'"' in head and mark + b' "' in head and mark + b'"' not in head:
        text = text.replace(mark + b' "', mark + b'"')
    if separator == "," and b'"' not in head and b"[" in head and re.search(_UNQUOTED_LIST, head):
        text = re.sub(_UNQUOTED_LIST, rb'"\g<0>"', text)
    return text


def _check_quotes(place: str, text: bytes, separator: str) -> None:
    """Refuse a quotation mark that is not closed, since Arrow would join the rows below it."""
    if b'"' not in text or b'"' not in text.translate(None, _NOT_QUOTES).replace(b'""', b""):
        return  # each line has an even number of them
    lines = io.TextIOWrapper(io.BytesIO(text), "utf-8", "ignore", newline="\n")
    reader = csv.reader(lines, delimiter=separator, strict=True)
    for row in count(1):
        first_line = reader.line_num + 1
        try:
            if next(reader, None) is None:
                return
        except csv.Error as error:
            if reader.line_num > first_line:
                cause = "a quotation mark is not closed, so rows below it would become one cell."
                raise InputError(f"{place}, row {row}", cause, "Close or remove it.") from error


def _parse(place: str, body: memoryview, separator: str, header: TableHeader) -> RawTable:
    """Read the rows under the header as text.

    A short row is padded. A long row is refused, unless its extra cells are blank.
    """
    width = len(header.names)
    names = [str(position) for position in range(width)]
    if not len(body):
        return table_from_grid(place, header, [text_array([])] * width, np.arange(0))
    uneven: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    table = arrow_csv.read_csv(
        pa.BufferReader(pa.py_buffer(body)),
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
        arrow_csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    positions = np.arange(len(table) + len(uneven))
    numbers = positions + header.data_start + 1
    if uneven:
        repaired = []
        for position, line in uneven.items():
            row = next(csv.reader([line], delimiter=separator), [])
            row = [] if is_comment(row) else row
            if any(cell.strip() for cell in row[width:]):
                cause = f"it has {len(row)} cells, but the table has {width} columns."
                fix = "Quote any cell that contains the separator, such as 0,5 between commas."
                raise InputError(f"{place}, row {numbers[position]}", cause, fix)
            repaired.append(padded(row, width))
        extra = pa.table([text_array(cells) for cells in zip(*repaired, strict=True)], names=names)
        order = np.argsort(np.concatenate([np.delete(positions, list(uneven)), list(uneven)]))
        table = pa.concat_tables([table, extra]).take(order)
    cells = [x.chunk(0) if x.num_chunks == 1 else x.combine_chunks() for x in table.columns]
    del table  # frees the chunks before the cells are examined
    return table_from_grid(place, header, cells, numbers, separator)


def _without_repeated_headers(table: RawTable) -> RawTable:
    """Drop the rows that repeat the header, as batches that were appended to one file do."""
    worded = [column for column in table.columns if column.header and not is_number(column.header)]
    if len(table.columns) < 2 or not worded:
        return table
    repeats = np.ones(len(table.rows), dtype=bool)
    for column in worded:
        if repeats.any():
            repeats &= pc.equal(column.cells, column.header).to_numpy(zero_copy_only=False)
    if not repeats.any():
        return table
    note = "Rows that repeat the header were skipped."
    return table.take(np.flatnonzero(~repeats)).with_note(note)
