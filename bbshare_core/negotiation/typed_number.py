"""Numbers as a party types them. A browser's own number field would read 12,5 as 125."""

import re
from contextlib import suppress
from math import isfinite

from babel.numbers import NumberFormatError, parse_decimal

from bbshare_core.errors import InputError

_DECORATION = re.compile(r"[\s'’%$€£¥]")


def typed_number(place: str, text: str) -> float:
    """Read a number with a decimal point or comma, and refuse one that could have either."""
    readings = _readings(_DECORATION.sub("", text).replace("−", "-"))
    if len(readings) == 1:
        return readings[0]
    if readings:
        small, large = (field_text(reading) for reading in readings)
        cause = f"'{text}' can be read with a decimal mark or with a thousands separator."
        raise InputError(place, cause, f"Type {large} or {small}.")
    cause = f"'{text[:40]}' is not a number." if text.strip() else "it is blank."
    raise InputError(place, cause, "Type one such as 1250.50.")


def field_text(number: float, decimals: int | None = None) -> str:
    """Write a number for a field, so that `typed_number` reads it back."""
    text = f"{number:.14g}" if decimals is None else f"{number:.{decimals}f}"
    return text if len(_readings(text)) == 1 else f"{text}0"


def _readings(text: str) -> list[float]:
    readings = set()
    for locale in ("en", "de"):
        with suppress(NumberFormatError, ArithmeticError, ValueError):
            readings.add(float(parse_decimal(text, locale, strict=True)))
    return sorted(filter(isfinite, readings), key=abs)
