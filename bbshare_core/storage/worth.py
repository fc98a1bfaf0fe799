"""The parties' private point values and costs, and gains that were typed.

They are an attachment in the deal's history, so that no deal file or document holds them.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeVar

from pydantic import Field

from bbshare_core.deal.changes import Change
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.surplus import check_amounts
from bbshare_core.storage.attachments import attachment, with_attachment
from bbshare_core.storage.versioned import Document

MAX_GAIN_POINTS = 100  # of one party

Gains = dict[str, dict[int, float]]  # by party, and then by rows: the points gained
_Value = TypeVar("_Value")


class Worth(Document):
    """What the Advice page was told, by party name. Version 2 adds the budgets."""

    format: str = "bbshare worth"
    version: int = 2
    point_values: dict[str, float] = Field(default_factory=dict)
    costs: dict[str, float] = Field(default_factory=dict)
    # Budgets that parties shared from their seats. They bound the advice, and are no terms.
    budgets: dict[str, float] = Field(default_factory=dict)
    typed_gains: Gains = Field(default_factory=dict)
    # The deal's measure when each party's point value, and its gains, were last entered.
    value_measures: dict[str, str] = Field(default_factory=dict)
    gain_measures: dict[str, str] = Field(default_factory=dict)
    uses_typed_gains: bool = False  # even if there are measured ones


def worth_of(deal: Deal) -> Worth:
    """Return the deal's values under the parties' present names. Absent parties keep theirs."""

    def renamed(values: dict[str, _Value]) -> dict[str, _Value]:
        return {deal.current_name(name): value for name, value in values.items()}

    stored = attachment(deal, Worth, "the point values and costs")
    names = ("point_values", "costs", "budgets", "typed_gains", "value_measures", "gain_measures")
    return stored.edited(**{name: renamed(getattr(stored, name)) for name in names})


@dataclass(frozen=True)
class SetStake(Change):
    """Set or remove a party's point value, cost or shared budget. No description gives it."""

    kind: Literal["point_values", "costs", "budgets"]
    party: str
    amount: float | None

    def apply(self, deal: Deal) -> Deal:
        worth, party = worth_of(deal), deal.current_name(self.party)
        amounts = {name: x for name, x in getattr(worth, self.kind).items() if name != party}
        if self.amount is not None:
            check_amounts(self._noun, {party: self.amount})
            amounts[party] = self.amount
        if self.kind == "point_values":
            worth = worth.edited(value_measures=worth.value_measures | {party: deal.measure.name})
        return with_attachment(deal, worth.edited(**{self.kind: amounts}))

    def describe(self, deal: Deal) -> str:
        return f"Set the {self._noun} of '{deal.current_name(self.party)}'"

    @property
    def _noun(self) -> str:
        return self.kind.replace("_", " ").removesuffix("s")


@dataclass(frozen=True)
class TypeGains(Change):
    """Set or remove typed gains, by party and rows, and use them. `afresh` drops all others."""

    edits: Mapping[str, Mapping[int, float | None]]
    afresh: bool = False

    def apply(self, deal: Deal) -> Deal:
        worth = worth_of(deal)
        gains = {} if self.afresh else dict(worth.typed_gains)
        measures = dict(worth.gain_measures)
        for name, edits in self.edits.items():
            merged = {**gains.get(party := deal.current_name(name), {}), **edits}
            gains[party] = {rows: points for rows, points in merged.items() if points is not None}
            measures[party] = deal.measure.name
        kept = {party: own for party, own in gains.items() if own}
        edited = worth.edited(typed_gains=kept, gain_measures=measures, uses_typed_gains=True)
        return with_attachment(deal, edited)

    def describe(self, deal: Deal) -> str:
        return "Load gains from a file" if self.afresh else "Change the typed gains"


@dataclass(frozen=True)
class UseTypedGains(Change):
    """Choose between the typed gains and the measured ones."""

    typed: bool

    def apply(self, deal: Deal) -> Deal:
        return with_attachment(deal, worth_of(deal).edited(uses_typed_gains=self.typed))

    def describe(self, deal: Deal) -> str:
        return f"Use the {'typed' if self.typed else 'measured'} gains"
