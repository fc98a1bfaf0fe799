"""Where a grid of text starts and ends: titles, one or several header rows, and footers."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from bbshare_core.arrays import Ints
from bbshare_core.errors import InputError
from bbshare_core.reading.cells import (
    FORMULA_GUARD,
    Column,
    Table,
    comma_reading,
    is_missing,
    is_number,
    named,
    plain_name,
)
from bbshare_core.reading.words import meaning, names_values

HEAD_ROWS = 120
Row = Sequence[str]

_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt|somme|mean|average):?")
_COMMENT = re.compile(r"#( |#|$)|```|//|={3}")


@dataclass(frozen=True)
class Heading:
    start: int  # the position of the first row of data
    headers: tuple[str, ...]  # one a column; all blank where there is no header
    notes: tuple[str, ...] = ()
    target: str = ""


def is_comment(row: Row) -> bool:
    return bool(row and _COMMENT.match(row[0]))


def find_heading(place: str, head: Sequence[Row], header: bool | None) -> Heading:
    """Read the first rows of a grid. `header` says whether the table has one, if that is known."""
    head = [[cell.strip() for cell in row] for row in head]
    filled = [row for row in head if any(row) and not is_comment(row)]
    if not filled:
        raise InputError(place, "it is empty.", "Export it again.")
    lower = filled[len(filled) // 2 :]
    width = max(Counter(map(_extent, lower)).items(), key=lambda item: item[::-1])[0]
    numeric = [
        position
        for position, cells in enumerate(_transposed(lower, width))
        if 2 * sum(map(_is_value, cells)) >= max(1, sum(not is_missing(cell) for cell in cells))
    ]
    top = _below_titles(head, width, numeric)
    notes = ["The text above the table was skipped."] if any(map(any, head[:top])) else []
    body = [row for row in head[top + 1 :] if any(row) and not is_comment(row)]
    width = max(width, len(head[top]))
    above = head[top - 1] if top else []
    if header is None and not _is_header(head[top], body, numeric):
        if is_comment(above) and len(names := _uncommented(above)) == width > 1:
            return Heading(top, tuple(names))  # as numpy.savetxt writes a header
        header = False
    if header is False:
        start = top if width > 1 or notes else 0  # a blank first line is a case without a label
        return Heading(start, ("",) * width, (*notes, "There is no header: row one is a case."))
    start = top + 1
    while start < min(top + 3, len(head) - 1) and _continues(head, start, numeric):
        start += 1
    if start > top + 1:
        notes.append(f"The header was taken to span {start - top} rows.")
    elif all(is_number(cell) for cell in head[top]):
        notes.append("The first row holds whole numbers only, and was read as the header.")
    names, target = _merged(head[top:start], above, width)
    if _lacks_row_name(head[top], body, width):
        names = ["", *names[:-1]]
    elif len(head[top]) < width and not _spans(head[top], body):
        raise InputError(
            f"{place}, row {top + 1}",
            f"the header has {len(head[top])} cells, and the rows below it have {width}.",
            "Give every column a name. With decimal commas, separate the cells by semicolons.",
        )
    headers = tuple(map(_tidy, names))
    return Heading(start, headers, tuple(notes), target)


def grid_table(
    place: str, heading: Heading, cells: Sequence[pa.Array], rows: Ints, form: str, separator: str
) -> Table:
    """The table under `heading`. Blank rows stay only in a single column, where they are cells."""
    columns = [Column(header, array) for header, array in zip(heading.headers, cells, strict=True)]
    columns = [c for c in columns if c.header or any(c.sample) or any(c.values.names)] or columns
    comma, notes = comma_reading((cell for c in columns for cell in c.sample[::4]), separator)
    if any(cell.endswith("%") and is_number(cell) for c in columns for cell in c.sample[:5]):
        notes.append("Numbers with a % sign were divided by 100.")
    columns = [replace(column, decimal_comma=comma) for column in columns]
    marked = {"label": heading.target} if heading.target else {}
    table = Table(place, named(columns), rows, form, (*heading.notes, *notes), marked=marked)
    return _without_footer(table.without_blank_rows() if len(columns) > 1 else table)


def _tidy(header: str) -> str:
    text = unicodedata.normalize("NFC", " ".join(header.split()))
    return plain_name(re.sub(FORMULA_GUARD, r"\1", text))


def _extent(row: Row) -> int:
    return max((position for position, cell in enumerate(row, 1) if cell), default=0)


def _padded(row: Row, width: int) -> list[str]:
    return [*row[:width], *[""] * (width - len(row))]


def _transposed(rows: Sequence[Row], width: int) -> list[Row]:
    return list(zip(*(_padded(row, width) for row in rows), strict=True))


def _is_value(cell: str) -> bool:
    return is_number(cell) or bool(re.match(r"[\[{].*\d", cell))


def _uncommented(row: Row) -> list[str]:
    first = row[0].lstrip("# ")
    return [first, *row[1:]] if first else list(row[1:])


def _names_over(row: Row, numeric: Sequence[int]) -> int:
    """How many columns of numbers have a word in this row."""
    cells = (row[position] for position in numeric if position < len(row))
    return sum(not is_missing(cell) and not _is_value(cell) for cell in cells)


def _below_titles(head: Sequence[Row], width: int, numeric: Sequence[int]) -> int:
    """The position of the header, or of the first row of data where there is none."""
    candidates = [i for i, row in enumerate(head) if any(row) and not is_comment(row)]
    for top in candidates[:30]:
        row, following = head[top], head[top + 1 : top + 12]
        count = sum(map(bool, row))
        if row[0].endswith(":") or (count == 1 and width > 2 and not is_number(max(row))):
            continue
        known = sum(meaning(cell) is not None for cell in row)
        if count == 1 and width == 2 and row[0] and not known and not re.search(r"\d$", row[0]):
            continue
        if count < width - 1 and _names_over(row, numeric) < len(numeric) / 2 and not known:
            if any(sum(map(bool, r)) >= width - 1 and _names_over(r, numeric) for r in following):
                continue
        gap = next((i for i, r in enumerate(following) if not any(r)), len(following))
        after = next((r for r in following[gap:] if any(r)), [])
        heads = _names_over(after, numeric) > len(numeric) / 2 or any(map(meaning, after))
        if heads and sum(map(bool, after)) >= max(count, width - 1) and after != row:
            if sum(meaning(cell) is not None for cell in after) > known or count < width - 1:
                continue
        if width == 1 and " " in row[0] and not known and following and following[0]:
            if meaning(following[0][0]) and not _seen(following[0], following[1:]):
                continue
        return top
    return candidates[0]


def _seen(row: Row, body: Sequence[Row]) -> bool:
    """Whether a word of this row comes again in its column, or does so but for its digits."""
    for position, cell in enumerate(row):
        if cell and not _is_value(cell) and not is_missing(cell):
            shape = re.sub(r"\d+", "0", cell)
            if any(re.sub(r"\d+", "0", r[position]) == shape for r in body if position < len(r)):
                return True
    return False


def _is_header(row: Row, body: Sequence[Row], numeric: Sequence[int]) -> bool:
    words = _names_over(row, numeric)
    if not body:
        return not any(map(is_number, row)) or any(map(meaning, row))
    if row in body[1:] and words:
        return True
    seen = _seen(row, body)
    if not seen and any(meaning(cell) for cell in row):
        return True
    over = [plain_name(row[i]) for i in numeric if i < len(row) and is_number(row[i])]
    whole = all(re.fullmatch(r"-?\d+", cell) for cell in over)
    if words:
        return (whole and not seen) or words > len(over)
    if seen or not numeric:
        return not seen
    if not whole or len(set(over)) < len(over) or not over:
        return False
    if not row[0] and all(other[0] for other in body):
        return True  # the blank above pandas' index
    if len(over) > 2 and over == [str(number) for number in range(len(over))]:
        return not any(sorted(other) == sorted(row) for other in body)
    # 0,1 is also a sure prediction. It is a header if no case is written like it.
    spelled = len(over) > 2 or all(cell in row for cell in over)
    ascending = [float(cell) for cell in over] == sorted(map(float, over))
    plain = (lambda cell: cell) if len(over) <= 2 else plain_name
    return (
        spelled
        and ascending
        and not any(
            all(re.fullmatch(r"-?\d*", plain(r[i])) for i in numeric if i < len(r)) for r in body
        )
    )


def _continues(head: Sequence[Row], position: int, numeric: Sequence[int]) -> bool:
    """Whether a row under the first header row is more of the header: units, types or flags."""
    row, body = head[position], head[position + 1 :]
    if not numeric or not any(row) or any(map(_is_value, row)) or _seen(row, body):
        return False
    if _names_over(row, numeric):
        return not any(cell.startswith("#") for cell in row)  # a spreadsheet's error is data
    return any(meaning(cell) or cell == "meta" for cell in row)


def _merged(rows: Sequence[Row], above: Row, width: int) -> tuple[list[str], str]:
    """One name a column from the header's rows, and the column that Orange flags as the class."""
    stack = [_padded(row, width) for row in rows]
    if len(stack) == 3 and set(stack[1]) & {"continuous", "discrete", "string", "c", "d", "s"}:
        flagged = (name for name, flag in zip(stack[0], stack[2], strict=True) if flag == "class")
        return stack[0], next(flagged, "")
    best = max(stack, key=lambda row: (sum(map(bool, row)) >= width - 1, len(set(row) - {""})))
    stack = [_padded(above, width), *stack]
    level = stack.index(best, 1)
    if level == 1 and len(stack) > 2 and len(set(best)) < width and all(stack[2][1:]):
        level, best = 2, stack[2]
    names, group, repeats = [], "", Counter(best)
    for position, name in enumerate(best):
        group = stack[level - 1][position] or group
        if name and group and repeats[name] > 1:
            name = f"{group} ({name})"
        names.append(name or next((row[position] for row in stack[:0:-1] if row[position]), ""))
    return names, ""


def _lacks_row_name(header: Row, body: Sequence[Row], width: int) -> bool:
    """R's write.table leaves out the header of the row names; Weka, those of its last columns."""
    distinct = len({row[0] for row in body}) > 0.9 * len(body)
    return len(header) == width - 1 and distinct and header[-1] != "distribution"


def _spans(header: Row, body: Sequence[Row]) -> bool:
    """Whether the last header, such as `distribution`, stands over several columns of scores."""
    return names_values(header[-1]) and any("." in "".join(row[len(header) :]) for row in body)


def _without_footer(table: Table) -> Table:
    """Drop a row of totals, and lines of text under the table."""
    end, first = len(table.rows), table.columns[0]
    while end > max(1, len(table.rows) - 10):
        row = [column.cell(end - 1) for column in table.columns]
        text = next(filter(None, row), "")
        remark = len(row) > 1 and not any(row[1:]) and " " in text and "\n" not in text
        remark = remark and not any(" " in first.cell(above) for above in range(min(end - 1, 3)))
        total = (
            len(row) > 1
            and _TOTAL.fullmatch(text)
            and text not in map(first.cell, range(end - 1)[:HEAD_ROWS])
        )
        if not (remark or total or is_comment(row)):
            break
        end -= 1
    if end == len(table.rows):
        return table
    note = f"Row {table.rows[end]} and any below it were skipped: they hold totals or remarks."
    return table.take(np.arange(end)).noting(note)
