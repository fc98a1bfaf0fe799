"""CSV, TSV and whitespace text. The first lines decide the dialect; Arrow reads the rest."""

import csv
import re
from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from bbshare_core.arrays import Ints
from bbshare_core.errors import InputError
from bbshare_core.tables.cells import Preview, Table, is_number, text_array
from bbshare_core.tables.grid import grid_table
from bbshare_core.tables.heading import HEAD_ROWS, Heading, find_heading, is_comment
from bbshare_core.tables.limits import check_shape

_FORMS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
_ONE_COLUMN = "\x1f"  # a separator that no text holds
_HEAD_BYTES = 1 << 18
_BARE_LIST = rb'(?m)(?:^|(?<=,))\[[^\[\]"\n]*,[^\[\]"\n]*\](?=,|$)'


def read_delimited(place: str, text: bytes, header: bool | None, preview: Preview) -> Table:
    """`text` is UTF-8 with Unix line ends."""
    try:
        lines = _first_lines(text)
        check_shape(place, 1, max(max(map(line.count, ",;\t")) for line in lines or [""]))
        separator = _separator(lines)
        text = _tidied(text, separator)
        lines = _first_lines(text)
        reader = csv.reader(lines, delimiter=separator)
        head, ends = [], [0]
        for row in reader:
            head.append([] if row and row[0].lower().startswith("sep=") else row)
            ends.append(reader.line_num)
        heading = find_heading(place, head, header)
        form = f"{_FORMS[separator]}-separated text" if separator in _FORMS else "text"
        body = memoryview(text)[len("".join(lines[: ends[heading.start]]).encode()) :]

        def table(content: memoryview) -> Table:
            cells, rows = _columns(place, content, separator, heading)
            return grid_table(place, heading, cells, rows, form, separator)

        rows = _count_rows(text, separator) - heading.start
        check_shape(place, rows, len(heading.headers))
        if len(ends) > heading.start + 2 and len(text) > _HEAD_BYTES:
            first = "".join(lines[ends[heading.start] : ends[-2]]).encode()
            preview(table(memoryview(first)), rows)
        return _without_repeated_headers(table(body))
    except (csv.Error, pa.ArrowInvalid) as error:
        raise InputError(
            place,
            "it cannot be split into rows and columns.",
            "Look for a quotation mark that is not closed, or export it again as CSV.",
        ) from error


def _first_lines(text: bytes) -> list[str]:
    lines: list[str] = []
    start = 0
    while start < len(text) and len(lines) < HEAD_ROWS and (start < _HEAD_BYTES or len(lines) < 8):
        end = text.find(b"\n", start) + 1 or len(text)
        lines.append(text[start : min(end, start + 8 * _HEAD_BYTES)].decode(errors="ignore"))
        start = end
    return lines


def _count_rows(text: bytes, separator: str) -> int:
    """Lines that are not blank, without parsing them."""
    end = len(text)
    while end and not text[max(0, end - 4096) : end].strip(b" \n" + separator.encode()):
        end = max(0, end - 4096)
    start = max(0, end - 4096)
    end = start + len(text[start:end].rstrip(b" \n" + separator.encode()))
    lines, data, step = 1, np.frombuffer(text, np.uint8, end), 1 << 22
    for start in range(0, end, step):
        breaks = data[start : start + step + 1] == ord("\n")
        lines += int(np.count_nonzero(breaks[:-1] & ~breaks[1:]))
    return lines


def _separator(lines: list[str]) -> str:
    """The one that cuts most lines into equally many cells, and leaves the cleanest cells."""
    if lines and (said := re.fullmatch(r'"?sep=([,;|\t])"?\s*', lines[0], re.IGNORECASE)):
        return said[1]
    lines = [line for line in lines if line.strip() and not is_comment([line])]
    if not lines or _is_one_column_with_commas(lines):
        return _ONE_COLUMN
    best, best_score = _ONE_COLUMN, 0.0
    for separator in _FORMS:
        spaced = [" ".join(line.split()) for line in lines] if separator == " " else lines
        try:
            rows = list(csv.reader(spaced, delimiter=separator, skipinitialspace=separator != " "))
        except csv.Error:
            continue
        lower = rows[len(rows) // 2 :]
        width = max(Counter(map(len, lower)).items(), key=lambda item: item[::-1])[0]
        even = [row for row in rows if len(row) == width]
        if width == 1 or (separator == " " and not _spaces_separate(even)):
            continue
        cells = [cell.strip() for row in even[-10:] for cell in row[:50]]
        clean = sum(is_number(cell) or not re.search(r"[,;\t|]|\d \d", cell) for cell in cells)
        score = len(even) / len(rows) + clean / len(cells) - (0.3 if separator == " " else 0)
        if score > best_score + 0.05:
            best, best_score = separator, score
    return best


def _is_one_column_with_commas(lines: list[str]) -> bool:
    """0,75 on every line is one number, where 7,1 is an id and a label."""
    first, *rest = (line.strip() for line in lines)
    titled = "," not in first and not is_number(first)
    numbers = rest if titled else [first, *rest]
    parts = [re.fullmatch(r"(-?\d+)(?:,(\d+(?:[eE][+-]?\d+)?%?))?", line) for line in numbers]
    if not parts or not all(parts):
        return False
    wholes = [match[1] for match in parts if match]
    if titled:
        return len(set(wholes)) < len(wholes)
    long = any(len(match[2] or "") > 1 for match in parts if match)
    return long and len(set(wholes)) < len(wholes) and wholes.count("0") >= len(wholes) / 2


def _spaces_separate(rows: list[list[str]]) -> bool:
    """Tell columns from labels of several words, such as `class 1`."""
    firsts = [row[0] for row in rows]
    return (
        is_number(firsts[-1])
        or len(set(firsts)) == len(firsts)
        or any(is_number(cell) and not cell.isdigit() for cell in rows[-1])
    )


def _tidied(text: bytes, separator: str) -> bytes:
    """Undo what Arrow cannot read: runs of spaces, spaces before quotes, and unquoted lists."""
    head, mark = text[:_HEAD_BYTES], separator.encode()
    if separator == " ":
        text = text.replace(b"\t", b" ")
        while b"  " in text:
            text = text.replace(b"  ", b" ")
        return text.replace(b"\n ", b"\n").replace(b" \n", b"\n").strip(b" ")
    if mark + b' "' in head and mark + b'"' not in head:
        text = text.replace(mark + b' "', mark + b'"')
    if separator == "," and b'"' not in head and b"[" in head and re.search(_BARE_LIST, head):
        text = re.sub(_BARE_LIST, rb'"\g<0>"', text)
    return text


def _columns(
    place: str, body: memoryview, separator: str, heading: Heading
) -> tuple[list[pa.Array], Ints]:
    """Every cell as text. Short rows are padded; a long one is refused unless its end is blank."""
    width = len(heading.headers)
    names = [str(position) for position in range(width)]
    if not len(body):
        return [text_array([])] * width, np.arange(0)
    uneven: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    table = arrow_csv.read_csv(
        pa.BufferReader(pa.py_buffer(body)),
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 22),
        arrow_csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    positions = np.arange(len(table) + len(uneven))
    if uneven:
        mended = []
        for position, line in uneven.items():
            row = next(csv.reader([line], delimiter=separator), [])
            row = [] if is_comment(row) else row
            if any(cell.strip() for cell in row[width:]):
                raise InputError(
                    f"{place}, row {heading.start + position + 1}",
                    f"it has {len(row)} cells, where the table has {width} columns.",
                    "Put quotation marks round any cell that holds the separator, "
                    "such as a number with a decimal comma.",
                )
            mended.append([*row[:width], *[""] * (width - len(row))])
        extra = pa.table([text_array(cells) for cells in zip(*mended, strict=True)], names=names)
        order = np.argsort(np.concatenate([np.delete(positions, list(uneven)), list(uneven)]))
        table = pa.concat_tables([table, extra]).take(order)
    return [column.combine_chunks() for column in table.columns], positions + heading.start + 1


def _without_repeated_headers(table: Table) -> Table:
    """Batches that were appended to one file each bring the header again."""
    worded = [column for column in table.columns if column.header and not is_number(column.header)]
    if len(table.columns) < 2 or not worded or not len(table.rows):
        return table
    again = np.ones(len(table.rows), dtype=bool)
    for column in worded:
        if again.any():
            again &= pc.equal(column.cells, column.header).to_numpy(zero_copy_only=False)
    if not again.any():
        return table
    return table.take(np.flatnonzero(~again)).noting("Rows that repeat the header were skipped.")
