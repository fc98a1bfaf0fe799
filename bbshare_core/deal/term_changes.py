"""Changes to the terms of one scenario."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from bbshare_core.deal.agreed_shares import check_agreed
from bbshare_core.deal.changes import Change
from bbshare_core.deal.choices import Choices
from bbshare_core.deal.deal import Deal, with_choices
from bbshare_core.deal.terms import Amount
from bbshare_core.errors import InputError, counted
from bbshare_core.valuation.methods.choice import Method

AmountKind = Literal["payments", "budgets", "own_money"]


@dataclass(frozen=True)
class TermChange(Change):
    """A change to the scenario with the id `scenario`. Subclasses get a deal that shows it."""

    scenario: str

    @abstractmethod
    def edit(self, deal: Deal) -> Choices:
        """Return `deal.chosen` after the change."""

    @abstractmethod
    def summary(self, deal: Deal) -> str:
        """Describe the change without naming the scenario."""

    def apply(self, deal: Deal) -> Deal:
        shown = deal.showing(self.scenario)
        shown.check_not_frozen()
        return with_choices(deal, {**deal.choices, shown.active: self.edit(shown)})

    def describe(self, deal: Deal) -> str:
        shown = deal.showing(self.scenario)
        summary = self.description or self.summary(shown)
        return f"{summary} in '{shown.active}'" if len(deal.choices) > 1 else summary


@dataclass(frozen=True)
class SetAmounts(TermChange):
    """Set payments, budgets or own money, by party name. None removes an amount."""

    kind: AmountKind
    amounts: Mapping[str, Amount | None]

    def edit(self, deal: Deal) -> Choices:
        given = {deal.current_name(party): amount for party, amount in self.amounts.items()}
        merged = {**getattr(deal.chosen, self.kind), **given}
        kept = {party: amount for party, amount in merged.items() if amount is not None}
        changes: dict[str, Any] = {self.kind: kept}
        return replace(deal.chosen, **changes)

    def summary(self, deal: Deal) -> str:
        noun = self.kind.replace("_", " ").removesuffix("s")
        amounts = set(self.amounts.values())
        whose = counted(len(self.amounts), "party", "parties")
        if len(self.amounts) == 1:
            whose = f"'{deal.current_name(next(iter(self.amounts)))}'"
        if self.kind == "budgets" and amounts == {None}:
            return f"Remove the budget of {whose}"
        texts = {"the most" if x == "max" else deal.chosen.money(x or 0) for x in amounts}
        return f"Set the {noun} of {whose}" + (f" to {texts.pop()}" if len(texts) == 1 else "")


@dataclass(frozen=True)
class SetPrice(TermChange):
    """Set the price, and scale payments so that they buy the same rows. Budgets stay as typed."""

    price: float

    def edit(self, deal: Deal) -> Choices:
        priced = replace(deal.chosen, price=self.price)
        payments: dict[str, Amount] = {
            party: amount if amount == "max" else amount * self.price / deal.chosen.price
            for party, amount in priced.payments.items()
        }
        return replace(priced, payments=payments)

    def summary(self, deal: Deal) -> str:
        return f"Set the price to {self.edit(deal).money(self.price)}"


@dataclass(frozen=True)
class SetMethod(TermChange):
    """Choose the method by hand, changing the given fields of `Method`: its name or settings."""

    fields: Mapping[str, Any]

    def edit(self, deal: Deal) -> Choices:
        return replace(deal.chosen, method=self._method(deal), method_by_hand=True)

    def summary(self, deal: Deal) -> str:
        return f"Choose the method {self._method(deal).description}"

    def _method(self, deal: Deal) -> Method:
        if deal.terms.method is None:
            raise InputError(
                "method",
                "typed shares come from no ensemble method.",
                "Leave the method and its settings out, or give prediction files.",
            )
        return replace(deal.terms.method, **self.fields)


@dataclass(frozen=True)
class UseDefaultMethod(TermChange):
    """Let the method follow the labels again."""

    def edit(self, deal: Deal) -> Choices:
        return replace(deal.chosen, method_by_hand=False).following(deal.source)

    def summary(self, deal: Deal) -> str:
        return "Use the default method"


@dataclass(frozen=True)
class AgreeShares(TermChange):
    """Replace the measured shares, or earlier agreed ones, by a share for every party, by name."""

    shares: Mapping[str, float]

    def edit(self, deal: Deal) -> Choices:
        shares = {deal.current_name(party): share for party, share in self.shares.items()}
        if len(shares) < len(self.shares):
            raise InputError("agreed shares", "a party is given twice.", "Use its present name.")
        check_agreed(deal.source, shares)
        return replace(deal.chosen, shares=shares)

    def summary(self, deal: Deal) -> str:
        return "Change the agreed shares" if deal.chosen.shares else "Use agreed shares"


@dataclass(frozen=True)
class UseMeasuredShares(TermChange):
    """Remove the agreed shares."""

    def edit(self, deal: Deal) -> Choices:
        return replace(deal.chosen, shares={})

    def summary(self, deal: Deal) -> str:
        return "Return to the measured shares"


@dataclass(frozen=True)
class SetTerms(TermChange):
    """Set terms that need no special handling, such as the currency or the seed, by field name."""

    values: Mapping[str, Any]

    def edit(self, deal: Deal) -> Choices:
        chosen = replace(deal.chosen, **self.values)
        return chosen if chosen.currency == deal.chosen.currency else replace(chosen, digits=None)

    def summary(self, deal: Deal) -> str:
        parts = (f"the {name} to {'none' if x is None else x}" for name, x in self.values.items())
        return f"Set {' and '.join(parts)}"


@dataclass(frozen=True)
class SetFreePart(TermChange):
    """Set the fraction of the rows that the top party gets for nothing."""

    free: float

    def edit(self, deal: Deal) -> Choices:
        return replace(deal.chosen, free=self.free)

    def summary(self, deal: Deal) -> str:
        return f"Set the free part to {100 * self.free:g}%"


@dataclass(frozen=True)
class SetHostFee(TermChange):
    """Set the amount that the parties together pay the host."""

    amount: float

    def edit(self, deal: Deal) -> Choices:
        return replace(deal.chosen, host_fee=self.amount)

    def summary(self, deal: Deal) -> str:
        return f"Set the host's fee to {deal.chosen.money(self.amount)}"
