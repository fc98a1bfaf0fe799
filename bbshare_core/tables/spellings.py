"""Reading a column of a data table as names: classes, parties or categories."""

from collections.abc import Collection, Mapping

from bbshare_core.errors import counted, listing
from bbshare_core.tables.cells import folded, is_missing
from bbshare_core.tables.vocabulary import word_set

_LOOKALIKES = str.maketrans("–—−。", "---.", "\u200b\u2060\ufeff")  # the last have no width
_GRADES = word_set("mild moderate severe slight minor major low high some partial full")
_YES_OR_NO = word_set("yes no y n true false t f 0 1")
_JOINS_SHOWN = 4


def is_missing_mark(cell: str) -> bool:
    """Return whether a cell is in the list of missing values, however it is spelled."""
    return is_missing(_key(cell))


def read_names(
    column: str, counts: Mapping[str, int], known: Collection[str] = ()
) -> tuple[dict[str, str], list[str]]:
    """Return each cell's name, or "" if it is missing, and notes on what that changed.

    `counts` says how often each cell occurs. Cells that fold alike get their commonest spelling,
    or the one in `known`, which lists names that are certain to exist.
    """
    groups: dict[str, list[str]] = {}
    for cell in sorted(counts, key=lambda cell: -counts[cell]):
        if cell:
            groups.setdefault(_key(cell), []).append(cell)
    sizes = {key: sum(counts[cell] for cell in cells) for key, cells in groups.items()}
    certain = {_key(name): name for name in known}
    marks = [key for key in groups if is_missing(key) and key not in certain]
    real = [] if known else [mark for mark in marks if _is_a_name(mark, sizes)]
    names, joins, blanks = {"": ""}, [], []
    for key, cells in groups.items():
        if key in marks and key not in real:
            names |= dict.fromkeys(cells, "")
            blanks += cells
            continue
        name = certain.get(key) or _single_spaced(cells[0])
        names |= {cell: cell if cell in known else name for cell in cells}
        others = [cell for cell in cells if names[cell] != cell]
        if others and (len(cells) > 1 or known):
            joins.append(_joined(others, name))
    notes = []
    if joins:
        more = f"; and {len(joins) - _JOINS_SHOWN:,} more" if len(joins) > _JOINS_SHOWN else ""
        shown = "; ".join(joins[:_JOINS_SHOWN])
        notes.append(f"In '{column}', spellings were joined: {shown}{more}.")
    if blanks:
        cells_lost = counted(sum(counts[cell] for cell in blanks), "cell")
        notes.append(
            f"In '{column}', {cells_lost} with {listing(blanks)} counted as blank. "
            "If that is a real value, give it another name."
        )
    if real:
        notes.append(
            f"In '{column}', {listing(groups[mark][0] for mark in real)} counted as a real value. "
            "If it means that the value is missing, empty those cells."
        )
    return names, notes


def _key(cell: str) -> str:
    """Return what all the spellings of a name have in common."""
    return folded(cell.translate(_LOOKALIKES))


def _is_a_name(mark: str, sizes: Mapping[str, int]) -> bool:
    """Return whether a missing-value mark is a real value here. Only "none" and dashes can be.

    `sizes` says how often each folded cell occurs in the column.
    """
    others = {key for key in sizes if not is_missing(key)}
    if mark in ("-", "--"):
        return len(others) == 1 or any(set(key) == {"+"} for key in others)
    if mark != "none" or (len(others) > 1 and others <= _YES_OR_NO):
        return False
    is_common = 10 * sizes[mark] >= sum(sizes.values())
    return is_common or len(others) == 1 or not others.isdisjoint(_GRADES)


def _single_spaced(text: str) -> str:
    return " ".join(text.split())


def _joined(others: list[str], name: str) -> str:
    """Word one join. Spellings that differ only in their spaces would look the same in print."""
    visible = [cell for cell in dict.fromkeys(map(_single_spaced, others)) if cell != name]
    return f"{listing(visible, 3)} as '{name}'" if visible else f"'{name}' with other spaces"
