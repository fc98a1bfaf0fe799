"""Finding the header of a grid of text: below any titles, and spanning up to three rows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import multimode

from bbshare_core.errors import InputError
from bbshare_core.tables.cells import FORMULA_GUARD, is_missing, is_number, plain_name
from bbshare_core.tables.limits import empty_error
from bbshare_core.tables.vocabulary import meaning, names_output

HEAD_ROWS = 120  # how many rows are examined
Row = Sequence[str]
_COMMENT = re.compile(r"#( |#|$)|```|//|={3}")
_DIGITS = re.compile(r"\d+")
_TYPE = re.compile(
    r"(?i)<?(continuous|discrete|nominal|numeric|categor(y|ical)|factor|fct|string|str|text|chr"
    r"|character|object|time|bool(ean)?|integer|double|dbl|(int|float)\d*)>?"
)
_FLAGS = re.compile(r"((class|meta|weight|ignore|[cmwi]|\S+=(\\ |\S)*)( |$))*")  # Orange's roles


@dataclass(frozen=True)
class TableHeader:
    """What the top of a grid says about its table."""

    data_start: int  # the position of the first row of data
    names: tuple[str, ...]  # one per column; all blank if there is no header
    notes: tuple[str, ...] = ()
    label_column: str = ""  # the column that the header itself marks as the true label


def is_comment(row: Row) -> bool:
    """Return whether a row starts with a comment mark."""
    return bool(row and _COMMENT.match(row[0]))


def padded(row: Row, width: int) -> list[str]:
    """Return the row cut, or filled with blanks, to `width` cells."""
    return [*row[:width], *[""] * (width - len(row))]


def find_header(place: str, head: Sequence[Row], has_header: bool | None) -> TableHeader:
    """Return the header in the first rows of a grid. `has_header` is None if it is not known."""
    head = [[cell.strip() for cell in row] for row in head]
    filled = [position for position, row in enumerate(head) if any(row) and not is_comment(row)]
    if not filled:
        raise empty_error(place)
    lower = [head[position] for position in filled[len(filled) // 2 :][-20:]]
    scored = [row for row in lower if any(map(_is_value, row[1:]))]  # the rest may be unanswered
    width = max(multimode(map(_used_width, scored if len(scored) > 2 else lower)))
    numeric = [
        position
        for position, cells in enumerate(_columns(lower, width))
        if 2 * sum(map(_is_value, cells)) >= max(1, sum(not is_missing(cell) for cell in cells))
    ]
    tops = (p for p in filled[:30] if not _is_title(head[p], head[p + 1 : p + 12], width, numeric))
    top = next(tops, filled[0])  # the header, or else the first row of data
    notes = ["The text above the table was skipped."] if any(map(any, head[:top])) else []
    if has_header is not False and (typed := _typed_header(head, top)):
        return replace(typed, notes=(*notes, *typed.notes))
    body = [head[position] for position in filled if position > top]
    width = max(width, len(head[top]))
    above = head[top - 1] if top else []
    if has_header is None and not _is_header(head[top], body, numeric):
        if is_comment(above) and len(names := _uncommented(above)) == width > 1:
            return TableHeader(top, tuple(names))  # as numpy.savetxt writes a header
        has_header = False
    if has_header is False:
        start = top if width > 1 or notes else 0  # a blank first line is a case without a label
        notes.append("There is no header, so the first row was read as a case.")
        if head[top] == ["0.0", "1.0"]:
            notes.append("If its 0.0 and 1.0 are class names, state that the file has a header.")
        return TableHeader(start, ("",) * width, tuple(notes))
    start = top + 1
    while start < min(top + 3, len(head) - 1) and _continues_header(head, start, numeric):
        start += 1
    if start > top + 1:
        notes.append(f"The header was taken to span {start - top} rows.")
    elif all(is_number(cell) for cell in head[top]):
        notes.append("The first row holds only whole numbers, and was read as the header.")
    names = _join_header_rows(head[top:start], above, width)
    if _omits_row_names(head[top], body, width):
        names = ["", *names[:-1]]
    elif len(head[top]) < width and not _last_name_spans_scores(head[top], body):
        cause = f"the header has {len(head[top])} cells, but the rows below it have {width}."
        fix = "Give every column a name. With decimal commas, separate the cells by semicolons."
        raise InputError(f"{place}, row {top + 1}", cause, fix)
    return TableHeader(start, tuple(map(_clean_name, names)), tuple(notes))


def _typed_header(head: Sequence[Row], top: int) -> TableHeader | None:
    """Return the header at `top` if its second row gives the columns' types, and else None.

    A type is a word such as `string`, or a list of the column's values. A third row may give
    roles, where `class` marks the true label.
    """
    names, width = head[top], len(head[top])
    if len(head) < top + 4 or any(_used_width(row) > width for row in head[top:]):
        return None
    types, flags = padded(head[top + 1], width), padded(head[top + 2], width)
    has_flags = all(map(_FLAGS.fullmatch, flags)) and any(len(flag) > 1 for flag in flags)
    start = top + 2 + has_flags
    if width == 1 and not has_flags:  # a lone word such as `text` may be a rare class
        return None

    def is_type(cell: str, below: Row) -> bool:
        listed = {plain_name(name.replace("\\ ", " ")) for name in re.split(r"(?<!\\) ", cell)}
        values = {plain_name(value) for value in below if not is_missing(value)}
        is_known = _TYPE.fullmatch(cell) or (len(listed) > 1 and values and values <= listed)
        return cell not in values and bool(is_known or (has_flags and not _is_value(cell)))

    if not any(types) or not all(map(is_type, types, _columns(head[start:], width))):
        return None
    cleaned = tuple(map(_clean_name, names))
    labels = [name for name, flag in zip(cleaned, flags, strict=True) if "class" in flag.split()]
    notes = (f"The header was taken to span {start - top} rows.",)
    return TableHeader(start, cleaned, notes, labels[0] if has_flags and labels else "")


def _clean_name(name: str) -> str:
    text = unicodedata.normalize("NFKC" if name.isdecimal() else "NFC", " ".join(name.split()))
    return plain_name(re.sub(FORMULA_GUARD, r"\1", text))


def _used_width(row: Row) -> int:
    return max((position for position, cell in enumerate(row, 1) if cell), default=0)


def _columns(rows: Sequence[Row], width: int) -> list[Row]:
    return list(zip(*(padded(row, width) for row in rows), strict=True))


def _is_value(cell: str) -> bool:
    """Return whether a cell holds a number, or a list or mapping of numbers."""
    return is_number(cell) or bool(re.match(r"[\[{].*\d", cell))


def _is_word(cell: str) -> bool:
    return not is_missing(cell) and not _is_value(cell)


def _uncommented(row: Row) -> list[str]:
    first = row[0].lstrip("# ")
    return [first, *row[1:]] if first else list(row[1:])


def _count_words(row: Row, numeric: Sequence[int]) -> int:
    """Count the numeric columns that have a word in this row."""
    return sum(_is_word(row[position]) for position in numeric if position < len(row))


def _count_known_names(row: Row) -> int:
    """Count the cells that are usual names of columns."""
    return sum(meaning(cell) is not None for cell in row)


def _is_title(row: Row, below: Sequence[Row], width: int, numeric: Sequence[int]) -> bool:
    """Return whether a row is a title or a detail above the table, and not part of it."""
    count, known = sum(map(bool, row)), _count_known_names(row)
    if row[0].endswith(":") or (count == 1 and width > 2 and not is_number(max(row))):
        return True
    if count == 1 and row[0] and width == 2:
        pairs = [other for other in below[:3] if len(other) > 1 and all(other[:2])]
        header_follows = any(_count_words(other, numeric) for other in pairs)
        return header_follows or not (known or row[0][-1].isdigit())
    if width == 1 and " " in row[0] and not known and below and _count_known_names(below[0]):
        return not _recurs(below[0], below[1:])

    def is_full_header(other: Row) -> bool:
        worded = _count_words(other, numeric) > len(numeric) / 2 or _count_known_names(other) > 0
        return worded and sum(map(bool, other)) >= width - 1 and other != row

    if count < width - 1:
        return any(map(is_full_header, below))
    # A detail such as `Rows,40` may be as wide as the table, but a gap and the header follow it.
    gap = next((position for position, other in enumerate(below) if not any(other)), len(below))
    after: Row = next(filter(any, below[gap:]), [])
    better = _count_known_names(after) > known or _count_words(after, numeric) == len(numeric) > 1
    return is_full_header(after) and better and not _recurs(after, below[gap + 2 :])


def _recurs(row: Row, body: Sequence[Row]) -> bool:
    """Return whether a word of this row occurs again in its column, perhaps with other digits."""
    for position, cell in enumerate(row):
        if _is_word(cell):
            shape = _DIGITS.sub("0", cell)
            if any(_DIGITS.sub("0", r[position]) == shape for r in body if position < len(r)):
                return True
    return False


def _is_header(row: Row, body: Sequence[Row], numeric: Sequence[int]) -> bool:
    """Return whether the table's first row names its columns, and is not a case."""
    words = _count_words(row, numeric)
    if not body:
        return not any(map(is_number, row)) or any(map(meaning, row))
    recurs = _recurs(row, body)
    if (row in body[1:] and words) or (not recurs and any(map(meaning, row))):
        return True
    numbers = [plain_name(row[i]) for i in numeric if i < len(row) and is_number(row[i])]
    are_whole = all(re.fullmatch(r"-?\d+", cell) for cell in numbers)
    if words:
        return (are_whole and not recurs) or words > len(numbers)
    if recurs:
        return False
    if not numeric:  # a word that never recurs stands out only if the other words do recur
        return any(2 * len(set(cells)) <= len(cells) > 3 for cells in _columns(body, len(row)))
    if not are_whole or len(set(numbers)) < len(numbers) or not numbers:
        return False
    if not row[0] and all(other[0] for other in body):
        return True  # the blank cell above pandas' index
    if len(numbers) > 2 and numbers == [str(number) for number in range(len(numbers))]:
        return not any(sorted(other) == sorted(row) for other in body)
    # `0,1` could also be a certain prediction. It is a header if no case is written like it.
    is_plain = len(numbers) > 2 or all(cell in row for cell in numbers)
    is_ascending = [float(cell) for cell in numbers] == sorted(map(float, numbers))
    spelling = plain_name if len(numbers) > 2 else str
    cases = ([spelling(other[i]) for i in numeric if i < len(other)] for other in body)
    has_whole_case = any(all(re.fullmatch(r"-?\d*", cell) for cell in case) for case in cases)
    return is_plain and is_ascending and not has_whole_case


def _continues_header(head: Sequence[Row], position: int, numeric: Sequence[int]) -> bool:
    """Return whether a row under the header's first row holds units, types or flags."""
    row, body = head[position], head[position + 1 :]
    if not numeric or not any(row) or any(map(_is_value, row)) or _recurs(row, body):
        return False
    if _count_words(row, numeric):
        return not any(cell.startswith("#") for cell in row)  # a spreadsheet's error is data
    return set(row) <= {"", "-"} or any(map(meaning, row))


def _join_header_rows(rows: Sequence[Row], above: Row, width: int) -> list[str]:
    """Return one name per column."""
    stack = [padded(row, width) for row in rows]
    best = max(stack[::-1], key=_likeness_to_names)
    stack = [padded(above, width), *stack]
    level = stack.index(best, 1)
    if level == 1 and len(stack) > 2 and len(set(best)) < width and all(stack[2][1:]):
        level, best = 2, stack[2]
    names, group, repeats = [], "", Counter(best)
    for position, name in enumerate(best):
        group = stack[level - 1][position] or group
        if name and group and repeats[name] > 1:
            name = f"{group} ({name})"
        names.append(name or next((row[position] for row in stack[:0:-1] if row[position]), ""))
    return names


def _likeness_to_names(row: Row) -> tuple[bool, int, int]:
    """Rank a row: names are many and distinct, with fewer spaces and brackets than units have."""
    marks = sum(map(" ".join(row).count, " (["))
    return sum(map(bool, row)) >= len(row) - 1, len(set(row) - {""}), -marks


def _omits_row_names(header: Row, body: Sequence[Row], width: int) -> bool:
    """Return whether the header lacks a cell over the row names, as R's write.table leaves it.

    Weka's header is short too, but lacks the cells after `distribution`.
    """
    are_distinct = len({row[0] for row in body}) > 0.9 * len(body)
    return len(header) == width - 1 and are_distinct and header[-1] != "distribution"


def _last_name_spans_scores(header: Row, body: Sequence[Row]) -> bool:
    """Return whether the last name, such as `distribution`, stands over several score columns."""
    return names_output(header[-1]) and any("." in "".join(row[len(header) :]) for row in body)
