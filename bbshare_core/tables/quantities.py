"""Reading a column of a data table as numbers, which may have a unit or a currency sign."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import nan

import numpy as np

from bbshare_core.tables.vocabulary import word_set

_CURRENCY_CODES = word_set(
    "usd eur gbp jpy chf cad aud nzd cny rmb inr brl mxn sek nok dkk pln czk huf zar krw sgd hkd "
    "kr rs rp zł kč 円 元"
)
_MULTIPLES = {"k": 3, "thousand": 3, "万": 4, "mn": 6, "million": 6, "bn": 9, "billion": 9}
_MONEY_MULTIPLES = _MULTIPLES | {"m": 6, "b": 9}  # powers of ten, as in $1.2M
# Only these may follow a whole number without a space. Other letters make it a code, such as 3B.
_UNITS = word_set(
    "% ‰ ° °c °f y mo wk d h min s ms t kg g mg μg mcg lb oz km m cm mm μm nm mi ft in m2 m3 ha "
    "l dl cl ml gal kw kwh mah hz khz mhz ghz kpa hpa bar psi mmhg bpm rpm mph kph kcal cal iu "
    "ppm db kb mb gb tb px pc 歳 岁"
)
_CAPITAL_UNITS = word_set("y c f v w l")  # as in 54Y, if they follow many different numbers
_MOST_CODES = 12
_SYNONYMS = {
    "usd": "$", "us$": "$", "dollar": "$", "eur": "€", "euro": "€", "gbp": "£", "percent": "%",
    "year": "y", "yr": "y", "yo": "y", "month": "mo", "week": "wk", "day": "d", "hour": "h",
    "hr": "h", "minute": "min", "second": "s", "sec": "s", "kilogram": "kg", "kilo": "kg",
    "gram": "g", "metre": "m", "meter": "m", "litre": "l", "liter": "l", "mile": "mi",
}  # fmt: skip
_SIGNS = "$¢£¤¥֏؋৳฿៛\u20a0-\u20c0"  # of currencies
_QUANTITY = re.compile(
    rf"(?P<sign>[+-]?) ?(?P<before>[A-Z]{{0,2}}[{_SIGNS}]|[^\W\d_]{{2,3}}\.?)? ?"
    r"(?P<late_sign>[+-]?)(?P<digits>\d+(?:[.,'’]\d+| \d{3}(?!\d))*\.?|\.\d+)"
    r"(?P<exponent>[eE][+-]?\d+)?"
    rf"(?P<gap> ?)(?P<after>(?:[^\W\d_]|[%‰°/{_SIGNS}])[^\d(),;:]{{0,15}}(?:(?<=m)[23])?)?"
)
_BRACKETED = re.compile(r"([^\d(]*)\(([^()]+)\)(\D*)")
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_MOST_UNKNOWN_UNITS = 3  # more words than that after numbers are streets or months


@dataclass(frozen=True)
class Quantities:
    """A column's cells as numbers in one unit."""

    numbers: list[dict[str, float]]  # for each table, the cells that are such numbers
    units: tuple[str, ...]  # commonest first, with "" for none; only the first is in `numbers`
    example: tuple[str, float] | None  # a cell that is more than a plain number, and its value


@dataclass(frozen=True)
class _Written:
    """The parts of a cell that looks like a number."""

    sign: int
    digits: str  # with their decimal and thousands marks
    exponent: str
    unit: str
    is_known_unit: bool
    is_spaced: bool  # whether a space stands before the unit


def read_quantities(tables: Sequence[Mapping[str, int]], marks: Sequence[str | None]) -> Quantities:
    """Read one column of several tables, each given as {cell: how often it occurs}.

    `marks` has the decimal mark of each table's other columns, which counts where the column
    shows none. It is None where the table's cells were numbers already, and are now plain text.
    """
    written = {cell: parts for counts in tables for cell in counts if (parts := _split(cell))}
    units = _real_units(written, sum(map(Counter, tables), Counter[str]()))
    written = {cell: parts for cell, parts in written.items() if parts.unit in units}
    digits = [[written[cell].digits for cell in cells if cell in written] for cells in tables]
    shown = [_decimal_mark_shown(own) if m else "" for own, m in zip(digits, marks, strict=True)]
    numbers: list[dict[str, float]] = []
    by_unit: dict[str, list[float]] = {}
    for at, (cells, usual) in enumerate(zip(tables, marks, strict=True)):
        own = {cell: written[cell] for cell in cells if cell in written}
        mark = (shown[at] or max(shown) or _likely_mark(digits[at], usual)) if usual else "."
        values = {cell: _value(parts, mark) for cell, parts in own.items()}
        numbers.append({cell: value for cell, value in values.items() if not np.isnan(value)})
        for cell, value in numbers[-1].items():
            by_unit.setdefault(own[cell].unit, []).extend([value] * cells[cell])
    found = sorted(by_unit, key=lambda unit: -len(by_unit[unit]))
    same = set(found[:1])
    if "" in found and len(found) > 1:
        unit = next(filter(None, found))
        if _unit_is_implied(unit, by_unit[unit], by_unit[""]):
            same, found = {"", unit}, [other for other in found if other]
    numbers = [{c: x for c, x in own.items() if written[c].unit in same} for own in numbers]
    special = [(c, x) for own in numbers for c, x in own.items() if not _is_plain(c, x)]
    return Quantities(numbers, tuple(found), max(special, key=lambda s: len(s[0]), default=None))


def _split(cell: str) -> _Written | None:
    """Return the parts of a cell, or None if it is not a number with at most a unit."""
    text, sign = " ".join(unicodedata.normalize("NFKC", cell).replace("−", "-").split()), 1
    if "(" in text and (bracketed := _BRACKETED.fullmatch(text)):  # a negative, in accounts
        text, sign = "".join(bracketed.groups()).strip(), -1
    if not (match := _QUANTITY.fullmatch(text)):
        return None
    signs = match["sign"] + match["late_sign"]
    before, after = _unit_name(match["before"] or ""), _unit_name(match["after"] or "")
    if len(signs) > (sign > 0) or (before and not _is_currency(before)):
        return None
    is_capital = len(match["after"] or "") == 1 and match["after"].isupper()
    is_listed = after.partition("/")[0] in _UNITS or after in _MULTIPLES
    is_known = bool(before) or not after or _is_currency(after) or (is_listed and not is_capital)
    digits, exponent = match["digits"].removesuffix("."), match["exponent"] or ""
    if before and after in _MONEY_MULTIPLES and not exponent:
        after, exponent = "", f"e{_MONEY_MULTIPLES[after]}"
    unit = " ".join(dict.fromkeys(filter(None, [before, after])))
    return _Written(
        -1 if signs == "-" else sign, digits, exponent, unit, is_known, bool(match["gap"])
    )


def _unit_name(text: str) -> str:
    """Return one name for the spellings of a unit, such as "y" for "Years" and "yr."."""
    name = re.sub(r"[. ]| old$", "", text.casefold())
    name = name.removesuffix("s") if len(name) > 2 and "/" not in name else name
    return _SYNONYMS.get(name, name)


def _is_currency(unit: str) -> bool:
    return unit in _CURRENCY_CODES or bool(re.fullmatch(rf"[a-z]{{0,2}}[{_SIGNS}]", unit))


def _real_units(written: Mapping[str, _Written], counts: Mapping[str, int]) -> set[str]:
    """Return the units of the column, with "" for none. Letters that make codes are not units."""
    known = {parts.unit for parts in written.values() if parts.is_known_unit}
    unknown: dict[str, list[_Written]] = {}
    for parts in written.values():
        if parts.unit not in known:
            unknown.setdefault(parts.unit, []).append(parts)

    def is_unit(word: str, uses: list[_Written]) -> bool:
        has_fractions = any(not parts.digits.isdecimal() for parts in uses)
        is_word = any(parts.is_spaced for parts in uses) and (len(word) > 1 or len(unknown) == 1)
        numbers = len({parts.digits for parts in uses})
        is_scale = word in _CAPITAL_UNITS and len(unknown) == 1 and numbers > _MOST_CODES
        return numbers > 1 and (has_fractions or is_word or is_scale)

    if len(unknown) <= _MOST_UNKNOWN_UNITS:
        known |= {word for word, uses in unknown.items() if is_unit(word, uses)}
    lettered = [(parts.unit, counts[cell]) for cell, parts in written.items() if parts.unit]
    codes = sum(count for unit, count in lettered if unit not in known)
    return {""} if 20 * codes > sum(count for _, count in lettered) else known | {""}


def _own_decimal_mark(digits: str) -> str:
    """Return the decimal mark that a number implies, or "" if it is open, as in 1,200."""
    marks = re.findall(r"[.,]", digits)
    if not marks or _AMBIGUOUS.fullmatch(digits):
        return ""
    last: str = marks[-1]
    return last if marks.count(last) == 1 else ".,".replace(last, "")


def _decimal_mark_shown(numbers: Sequence[str]) -> str:
    """Return the decimal mark that most of the numbers imply, or "" if none implies one."""
    shown = Counter(filter(None, map(_own_decimal_mark, numbers)))
    return max(shown, key=shown.__getitem__, default="")


def thousands_mark_by_size(numbers: Collection[str]) -> str:
    """Return the mark in numbers such as 1.200 if they stand beside 950 and 875, or else ""."""
    marked = [digits for digits in numbers if "." in digits or "," in digits]
    hundreds = {digits for digits in numbers if len(digits) == 3 and digits.isdecimal()}
    if len(hundreds) < 2 or not all(map(_AMBIGUOUS.fullmatch, marked)):
        return ""
    marks = {digits[-4] for digits in marked}
    return marks.pop() if len(marks) == 1 else ""


def _likely_mark(numbers: Sequence[str], usual: str) -> str:
    """Return the decimal mark of numbers that all leave it open."""
    return {".": ",", ",": "."}.get(thousands_mark_by_size(numbers), usual)


def _value(parts: _Written, usual_mark: str) -> float:
    """Return the number, or NaN if its marks stand where no number has them, as in a date."""
    whole, _, fraction = parts.digits.partition(_own_decimal_mark(parts.digits) or usual_mark)
    is_grouped = re.fullmatch(r"\d*|[1-9]\d{0,2}(,\d\d)*(\D\d{3})+", whole)
    if not is_grouped or not re.fullmatch(r"\d*", fraction):
        return nan
    plain = re.sub(r"\D", "", whole)
    number = parts.sign * float(f"{plain}.{fraction}{parts.exponent}")
    return number / 100 if parts.unit == "%" else number


def _unit_is_implied(unit: str, with_unit: list[float], without: list[float]) -> bool:
    """Return whether the numbers without a unit fit those with one. A 0 fits any unit."""
    if unit.split()[-1] in _MULTIPLES:
        return False
    sizes = ([abs(x) for x in numbers if x] for numbers in (with_unit, without))
    few, many = sorted(sizes, key=len)
    if not few or _is_currency(unit):
        return True
    low, middle, high = np.quantile(many, [0.05, 0.5, 0.95])
    return bool(min(low, middle / 1.5) <= np.median(few) <= max(high, middle * 1.5))


def _is_plain(cell: str, number: float) -> bool:
    """Return whether a cell says its number in the way that any program reads it."""
    with suppress(ValueError):
        return float(cell) == number
    return False
