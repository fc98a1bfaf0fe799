"""Reading single cells as numbers, names or missing values, however they were written."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

FORMULA_GUARD = r"^'\s*([=+@-])"  # the apostrophe that keeps a spreadsheet from running a cell
_MISSING = frozenset(
    ["", "na", "n/a", "nan", "<na>", "null", "none", "?", "-", "--", ".", "#n/a", "\\n"]
)
_PLAIN_NUMBER = r"[+-]?((\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|(?i:inf|infinity))"
_FIXED_SPACES = "\xa0\u202f"  # between thousands, in French and other locales
_ANY_NUMBER = re.compile(
    rf"\*?[+−-]?((\d[\d.,{_FIXED_SPACES}]*|[.,]\d+)([eE][+-]?\d+)?|(?i:inf|infinity))\s?%?"
)
_WRAPPED = r"(?:tensor|array|np\.\w+)\(([^,()]*)(?:,[^()]*)?\)"  # as in tensor(0.5)
_GROUPED = r"[+-]?[1-9]\d{{0,2}}({0}\d{{3}})+({1}\d+)?"  # takes the thousands and decimal marks


def is_missing(cell: str) -> bool:
    """Return whether a cell is blank, or one of the usual spellings of a missing value."""
    return cell.casefold() in _MISSING


def is_number(cell: str) -> bool:
    """Return whether a cell looks like a number in any of the notations that are read."""
    if "(" in cell and (wrapped := re.fullmatch(_WRAPPED, cell)):
        cell = wrapped[1]
    return bool(_ANY_NUMBER.fullmatch(cell))


def plain_name(name: str) -> str:
    """Return '1' for 1.0, 1,00, 1.000e+00 and tensor(1), and any other name unchanged."""
    if "(" in name and (wrapped := re.fullmatch(_WRAPPED, name)):
        name = wrapped[1].strip("'\"")
    if match := re.fullmatch(r"(-?\d+)(\.0*|,00?)", name):
        return match[1]
    if re.fullmatch(r"-?\d(\.\d+[eE]\+?|[eE]\+)(0?\d|1[0-4])", name) and float(name).is_integer():
        return str(int(float(name)))
    return name


@lru_cache(4096)  # every party repeats the names of the classes
def folded(name: str) -> str:
    """Return a name without its letter case, spacing, width, number format and final full stop."""
    text = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    return plain_name(text.removesuffix(".").rstrip() or text)


def detect_decimal_comma(cells: Sequence[str], separator: str) -> tuple[bool, list[str]]:
    """Return whether commas in these cells' numbers are decimal commas, and notes that say so."""
    if not any("," in cell for cell in cells):
        return False, []
    numbers = [cell.rstrip("% ") for cell in cells if is_number(cell) and "(" not in cell]
    commas = [cell for cell in numbers if "," in cell]
    if not commas:
        return False, []
    grouped = all(re.fullmatch(_GROUPED.format(",", r"\."), cell) for cell in commas)
    if grouped and (separator != ";" or any("." in cell for cell in numbers)):
        return False, [f"Commas in numbers such as {commas[0]} were read as thousands separators."]
    return True, ["Commas in numbers were read as decimal commas."]


def parse_numbers(cells: pa.Array, decimal_comma: bool) -> pa.Array:
    """Return text cells as floats, with null where a cell is not a number."""
    lengths = pc.binary_length(cells)
    if pc.min(lengths).as_py() == 0:  # Arrow is slow to fail on each of many blank cells
        cells = pc.if_else(pc.equal(lengths, 0), None, cells)
    try:
        if not decimal_comma:
            return cells.cast(pa.float64())
        if not pc.any(pc.match_substring(cells, ".")).as_py():
            return pc.replace_substring(cells, ",", ".").cast(pa.float64())
    except pa.ArrowInvalid:
        pass
    text = pc.replace_substring_regex(cells, rf"[{_FIXED_SPACES}](\d{{3}})", r"\1")
    text = pc.utf8_trim_whitespace(pc.utf8_normalize(text, "NFKC"))
    text = pc.replace_substring_regex(text, f"^{_WRAPPED}$", r"\1")
    is_percent = pc.ends_with(text, "%")
    text = pc.replace_substring(pc.utf8_rtrim(pc.utf8_ltrim(text, "*"), "% "), "−", "-")
    thousands, point = (".", ",") if decimal_comma else (",", ".")
    grouped = _GROUPED.format(re.escape(thousands), re.escape(point))
    is_grouped = pc.match_substring_regex(text, f"^{grouped}$")
    text = pc.if_else(is_grouped, pc.replace_substring(text, thousands, ""), text)
    text = pc.replace_substring(text, ",", ".")
    is_valid = pc.match_substring_regex(text, f"^{_PLAIN_NUMBER}$")
    numbers = pc.if_else(is_valid, text, None).cast(pa.float64())
    return pc.if_else(is_percent, pc.divide(numbers, 100), numbers)
