"""Where a grid of text starts: below any titles, and one or several header rows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from bbshare_core.errors import InputError
from bbshare_core.tables.cells import (
    FORMULA_GUARD,
    is_missing,
    is_number,
    plain_name,
)
from bbshare_core.tables.words import meaning, names_values

HEAD_ROWS = 120
Row = Sequence[str]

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
    lower = filled[len(filled) // 2 :][-20:]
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
        notes.append("There is no header: row one is a case.")
        if head[top] == ["0.0", "1.0"]:
            notes.append("If 0.0 and 1.0 in row one name the classes, say so (--header yes).")
        return Heading(start, ("",) * width, tuple(notes))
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


def _tidy(header: str) -> str:
    text = unicodedata.normalize("NFKC" if header.isdecimal() else "NFC", " ".join(header.split()))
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
    filled = [position for position, row in enumerate(head) if any(row) and not is_comment(row)]
    tops = (p for p in filled[:30] if not _is_title(head[p], head[p + 1 : p + 12], width, numeric))
    return next(tops, filled[0])


def _is_title(row: Row, below: Sequence[Row], width: int, numeric: Sequence[int]) -> bool:
    count, known = sum(map(bool, row)), _known(row)
    if row[0].endswith(":") or (count == 1 and width > 2 and not is_number(max(row))):
        return True
    if count == 1 and row[0] and width == 2:
        headed = any(
            all(other[:2]) and _names_over(other, numeric) for other in below[:3] if other[1:]
        )
        return headed or not (known or row[0][-1].isdigit())
    if width == 1 and " " in row[0] and not known and below and _known(below[0]):
        return not _seen(below[0], below[1:])

    def is_full_header(other: Row) -> bool:
        worded = _names_over(other, numeric) > len(numeric) / 2 or _known(other) > 0
        return worded and sum(map(bool, other)) >= width - 1 and other != row

    if count < width - 1:
        return any(map(is_full_header, below))
    # Details such as `Rows,40` may be as wide as the table, but a gap and its header follow.
    gap = next((position for position, other in enumerate(below) if not any(other)), len(below))
    after: Row = next(filter(any, below[gap:]), [])
    better = _known(after) > known or _names_over(after, numeric) == len(numeric) > 1
    return is_full_header(after) and better and not _seen(after, below[gap + 2 :])


def _known(row: Row) -> int:
    """How many cells are usual names of columns."""
    return sum(meaning(cell) is not None for cell in row)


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
    if seen:
        return False
    if not numeric:  # a word that never comes again stands out only where the others do
        columns = _transposed(body, len(row))
        return any(2 * len(set(cells)) <= len(cells) > 3 for cells in columns)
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
    return set(row) <= {"", "-"} or any(meaning(cell) or cell == "meta" for cell in row)


def _merged(rows: Sequence[Row], above: Row, width: int) -> tuple[list[str], str]:
    """One name a column from the header's rows, and the column that Orange flags as the class."""
    stack = [_padded(row, width) for row in rows]
    if len(stack) == 3 and set(stack[1]) & {"continuous", "discrete", "string", "c", "d", "s"}:
        flagged = (name for name, flag in zip(stack[0], stack[2], strict=True) if flag == "class")
        return stack[0], next(flagged, "")
    best = max(stack[::-1], key=_likeness_to_names)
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


def _likeness_to_names(row: Row) -> tuple[bool, int, int]:
    """Names are many and distinct, and hold fewer spaces and brackets than titles and units."""
    marks = sum(map(" ".join(row).count, " (["))
    return sum(map(bool, row)) >= len(row) - 1, len(set(row) - {""}), -marks


def _lacks_row_name(header: Row, body: Sequence[Row], width: int) -> bool:
    """R's write.table leaves out the header of the row names; Weka, those of its last columns."""
    distinct = len({row[0] for row in body}) > 0.9 * len(body)
    return len(header) == width - 1 and distinct and header[-1] != "distribution"


def _spans(header: Row, body: Sequence[Row]) -> bool:
    """Whether the last header, such as `distribution`, stands over several columns of scores."""
    return names_values(header[-1]) and any("." in "".join(row[len(header) :]) for row in body)
