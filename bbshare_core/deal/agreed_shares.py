"""Shares that the parties agree on in place of the measured ones. The method still makes the rows.

An agreement divides the whole among particular parties, so it applies only to exactly those.
"""

from collections.abc import Collection, Mapping
from math import isclose

from bbshare_core.arrays import Floats
from bbshare_core.errors import InputError, check_known, listing
from bbshare_core.valuation.contributions import Contributions, Source, typed_shares

ABOUT_MEASURED = "About the measured shares, which the agreed ones replace:"


def shares_that_apply(contributions: Contributions, agreed: Mapping[str, float]) -> Floats:
    """Return the `agreed` shares in the parties' order and summing to 1, or else the given ones."""
    if not agreed:
        return contributions.shares
    check_agreed(contributions, agreed)
    return typed_shares({name: agreed[name] for name in contributions.parties}).shares


def check_agreed(source: Source, agreed: Mapping[str, float]) -> None:
    """Raise an `InputError` unless `source` has predictions from exactly the parties `agreed`."""
    if _is_typed(source):
        cause = "this deal's shares were typed in, so there are no measured ones to replace."
        raise InputError("agreed shares", cause, "Type the shares anew, or give prediction files.")
    check_known(agreed, source.parties, "agreed shares")
    if missing := _others(source.parties, agreed):
        cause = f"none is given for {listing(missing, most=12)}."
        raise InputError("agreed shares", cause, "Give every party a share, even if it is 0.")


def why_paused(source: Source, agreed: Mapping[str, float]) -> str | None:
    """Return a sentence on why the `agreed` shares cannot apply to `source`, if they cannot."""
    if agreed and _is_typed(source):
        return "The agreed shares are paused while the deal has no predictions."
    gone, new = _others(agreed, source.parties), _others(source.parties, agreed)
    if not agreed or not (gone or new):
        return None
    causes = [f"include {listing(gone)}, no longer in the deal"] if gone else []
    causes += [f"leave out {listing(new)}"] if new else []
    return (
        f"The agreed shares are paused, because they {', and '.join(causes)}. The measured shares "
        "apply until the parties agree again."
    )


def normalising_note(agreed: Mapping[str, float]) -> str | None:
    """Return a warning if the `agreed` shares are neither fractions nor percentages of a whole."""
    total = sum(agreed.values())
    if not agreed or isclose(total, 1) or isclose(total, 100):
        return None
    return f"The agreed shares sum to {total:.10g}, so they were scaled to sum to 100%."


def _is_typed(source: Source) -> bool:
    return isinstance(source, Contributions) and source.ensemble is None


def _others(names: Collection[str], known: Collection[str]) -> list[str]:
    return [name for name in names if name not in known]
