"""Options that several commands share, and the parsing of their values."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from bbshare_core.deal.deal import Deal
from bbshare_core.deal.terms import Amount
from bbshare_core.errors import InputError, check_choice
from bbshare_core.valuation.measures import MEASURES

Json = Annotated[bool, Option("--json", help="Print JSON for programs.")]
MeasureName = Annotated[
    str | None,
    Option("--measure", metavar="M", help=f"How scores are reported: {', '.join(MEASURES)}."),
]
Cases = Annotated[
    int | None,
    Option("--cases", metavar="T", help="With --share: the shared cases. Default: 5,000."),
]
Scenario = Annotated[
    str | None,
    Option("--scenario", metavar="NAME", help="A scenario in a deal file. Default: the saved one."),
]


def named_amounts(option: str, values: Sequence[str] | None) -> dict[str, Amount]:
    """Read repeated NAME=AMOUNT values. A name may itself contain `=`."""
    amounts: dict[str, Amount] = {}
    for value in values or ():
        name, _, amount = value.rpartition("=")
        place = f"{option} {value}"
        if not name:
            raise InputError(place, "it names no party.", "Write NAME=AMOUNT.")
        if name in amounts:
            raise InputError(place, f"'{name}' is given twice.", "Give each party once.")
        try:
            amounts[name] = "max" if amount.strip().lower() == "max" else float(amount)
        except ValueError:
            raise InputError(
                place,
                f"'{amount}' is not a number.",
                "Write digits and a decimal point only, as in 1250.50.",
            ) from None
    return amounts


def named_shares(values: Sequence[str]) -> dict[str, float]:
    """Read the values of --share. They are scaled to sum to 1, so a % on each changes nothing."""
    if all(value.endswith("%") for value in values):
        values = [value.removesuffix("%") for value in values]
    return named_numbers("--share", values)


def named_numbers(option: str, values: Sequence[str] | None) -> dict[str, float]:
    """Read repeated NAME=NUMBER values."""
    amounts = named_amounts(option, values)
    if "max" in amounts.values():
        raise InputError(option, "'max' is not a number.", "Write NAME=NUMBER.")
    return {name: float(amount) for name, amount in amounts.items()}


def named_path(text: str) -> tuple[str | None, Path]:
    """Split [NAME=]PATH. Both parts may contain `=`, so split before a path that exists."""
    if os.path.exists(text) or "=" not in text:  # noqa: PTH110 (Path.exists raises on long names)
        return None, Path(text)
    cuts = [position for position, mark in enumerate(text) if mark == "="]
    cut = next((c for c in cuts if os.path.exists(text[c + 1 :])), cuts[-1])  # noqa: PTH110
    if not text[cut + 1 :]:
        raise InputError(text, "it gives no path.", "Write NAME=PATH.")
    return text[:cut], Path(text[cut + 1 :]).expanduser()


def with_scenario(deal: Deal, name: str | None) -> Deal:
    """Return `deal` with the scenario that `--scenario` names as its active one."""
    if name is None:
        return deal
    check_choice("--scenario", name, deal.scenarios)
    return replace(deal, active=name)
