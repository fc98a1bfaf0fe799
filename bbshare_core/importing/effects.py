"""What a change to a deal's files would do to its shares and its money."""

from dataclasses import dataclass

from bbshare_core.deal.deal import Deal
from bbshare_core.deal.settlement import Settlement, settle

_TITLES = ("Share", "Pays", "Net payoff")
_ABSENT = ("none",) * len(_TITLES)


@dataclass(frozen=True)
class Effect:
    """How one scenario would change."""

    scenario: str
    moves_money: bool  # if not, only shares change
    columns: dict[str, list[str]]  # by title; a cell that changes reads "before → after"
    notes: tuple[str, ...]  # on what else would be different


def effect_of(before: Deal, after: Deal) -> Effect | None:
    """Return the effect on the active scenario, or else on the first other one that changes.

    There is none if every share and amount would read as it does now, as after a renaming.
    Agreed scenarios are frozen, so they never change.
    """
    if before.source is after.source:
        return None
    ids = dict.fromkeys([before.chosen.id, *(chosen.id for chosen in before.choices.values())])
    open_ids = [each for each in ids if each not in before.agreed]
    effects = (_on_scenario(before.showing(each), after.showing(each)) for each in open_ids)
    return next(filter(None, effects), None)


def _on_scenario(before: Deal, after: Deal) -> Effect | None:
    first, second = (settle(deal.source, deal.terms) for deal in (before, after))
    old, new = _numbers(first), _numbers(second)
    rows = []
    for name, numbers in old.items():
        later = after.current_name(name)
        rows.append((_change(name, later), numbers, new.pop(later, _ABSENT)))
    rows += [(name, _ABSENT, numbers) for name, numbers in new.items()]
    if all(was == will_be for _, was, will_be in rows):
        return None
    columns = {"Party": [name for name, _, _ in rows]}
    for at, title in enumerate(_TITLES):
        columns[title] = [_change(was[at], will_be[at]) for _, was, will_be in rows]
    nothing = {_ABSENT[0], first.terms.money(0)}
    moves_money = any(
        x != y and not {x, y} <= nothing
        for _, was, will_be in rows
        for x, y in zip(was[1:], will_be[1:], strict=True)
    )
    known = {*before.source.warnings, *before.adjustments}
    notes = [note for note in (*after.source.warnings, *after.adjustments) if note not in known]
    return Effect(before.active, moves_money, columns, (*_method_note(first, second), *notes))


def _numbers(settlement: Settlement) -> dict[str, tuple[str, ...]]:
    money = settlement.terms.money
    numbers = settlement.shares, settlement.payments, settlement.net_payoffs
    return {
        name: (f"{share:.1%}", money(payment), money(net, signed=True))
        for name, share, payment, net in zip(settlement.parties, *numbers, strict=True)
    }


def _method_note(first: Settlement, second: Settlement) -> list[str]:
    old, new = first.contributions.ensemble, second.contributions.ensemble
    if old and new and old.method.name != new.method.name:
        return [f"The method changes from '{old.method.name}' to '{new.method.name}'."]
    return []


def _change(was: str, will_be: str) -> str:
    return was if was == will_be else f"{was} → {will_be}"
