"""Changes to a deal as a whole: its name, its list of scenarios, and its predictions or shares.

A change holds only what the user asked for. The workspace applies it to the latest stored deal,
so two editors' changes to different things both hold. The changes to one scenario's terms are in
`term_changes`; `importing` and `rates` define their own.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from bbshare_core.deal.choices import new_scenario_id
from bbshare_core.deal.deal import (
    MAX_NOTE_LENGTH,
    MAX_SCENARIOS,
    Deal,
    FlagNote,
    checked_name,
    unused_name,
    with_choices,
)
from bbshare_core.deal.terms import Amount
from bbshare_core.errors import InputError, listing
from bbshare_core.valuation.contributions import Source
from bbshare_core.valuation.features import Features
from bbshare_core.valuation.measures import measure_named


@dataclass(frozen=True)
class Change(ABC):
    """One edit that a user makes to a deal."""

    author: str = field(default="", kw_only=True)
    description: str = field(default="", kw_only=True)  # for kinds that do not word their own

    @abstractmethod
    def apply(self, deal: Deal) -> Deal:
        """Return `deal` after the change, or raise `InputError` if it cannot be made."""

    def describe(self, deal: Deal) -> str:
        """Say in one line, as a command, what the change does to `deal`: "Rename the deal"."""
        return self.description


@dataclass(frozen=True)
class RenameDeal(Change):
    """Give the deal another name."""

    name: str

    def apply(self, deal: Deal) -> Deal:
        return replace(deal, name=checked_name(self.name, "deal"))

    def describe(self, deal: Deal) -> str:
        return f"Rename the deal '{deal.name}' to '{self.name}'"


@dataclass(frozen=True)
class SetMeasure(Change):
    """Choose the measure in which scores are reported, by name."""

    name: str

    def apply(self, deal: Deal) -> Deal:
        return replace(deal, chosen_measure=measure_named(self.name).name)

    def describe(self, deal: Deal) -> str:
        return f"Report scores as {measure_named(self.name).noun}"


@dataclass(frozen=True)
class SetAgreement(Change):
    """Fill in particulars of the term sheet, given as fields of `Agreement`."""

    values: Mapping[str, Any]

    def apply(self, deal: Deal) -> Deal:
        return replace(deal, agreement=replace(deal.agreement, **self.values))

    def describe(self, deal: Deal) -> str:
        words = {"due": "due date", "passing_on": "limit on passing rows on"}
        return f"Change the term sheet: {', '.join(words.get(x, x) for x in self.values)}"


@dataclass(frozen=True)
class SetFlagNote(Change):
    """Answer or dismiss one of the audit's flags with a note, or remove the note."""

    keys: tuple[str, ...]  # the flag's
    parties: tuple[str, ...]  # those that it concerns, for the history
    note: FlagNote | None

    def apply(self, deal: Deal) -> Deal:
        notes = {key: note for key, note in deal.flag_notes.items() if key not in self.keys}
        if self.note:
            text = " ".join(self.note.text.split())
            if not 0 < len(text) <= MAX_NOTE_LENGTH:
                raise InputError(
                    f"note on {listing(self.parties)}",
                    "it is too long." if text else "it is blank.",
                    f"Give the reason in 1 to {MAX_NOTE_LENGTH} characters.",
                )
            notes |= dict.fromkeys(self.keys, replace(self.note, text=text))
        return replace(deal, flag_notes=notes)

    def describe(self, deal: Deal) -> str:
        if self.note is None:
            return f"Remove the note from the flag on {listing(self.parties)}"
        return (
            f"{'Dismiss' if self.note.dismissed else 'Answer'} the flag on {listing(self.parties)}"
        )


@dataclass(frozen=True)
class DuplicateScenario(Change):
    """Add a copy of a scenario, under the next free name of the form "Offer 2"."""

    scenario: str  # an id, here and in every other change
    copy_id: str = field(default_factory=new_scenario_id)

    def apply(self, deal: Deal) -> Deal:
        _check_room(deal)
        copy = replace(deal.showing(self.scenario).chosen, id=self.copy_id)
        return with_choices(deal, {**deal.choices, self._name(deal): copy})

    def describe(self, deal: Deal) -> str:
        return f"Add the scenario '{self._name(deal)}'"

    def _name(self, deal: Deal) -> str:
        names = (f"Offer {number}" for number in count(len(deal.choices) + 1))
        return next(name for name in names if name not in deal.choices)


@dataclass(frozen=True)
class AddSuggestion(Change):
    """Add a copy of a scenario with the suggested price and free part, and the best payments."""

    scenario: str
    price: float
    free: float
    payments: Mapping[str, Amount]
    copy_id: str = field(default_factory=new_scenario_id)

    def apply(self, deal: Deal) -> Deal:
        _check_room(deal)
        chosen = replace(deal.showing(self.scenario).chosen, id=self.copy_id, price=self.price)
        payments = {
            deal.current_name(name): amount
            for name, amount in self.payments.items()
            if chosen.needs_storing(name, amount)
        }
        chosen = replace(chosen, free=self.free, payments=payments, reinvest=False, scheme="fair")
        return with_choices(deal, {**deal.choices, self._name(deal): chosen})

    def describe(self, deal: Deal) -> str:
        return f"Add the scenario '{self._name(deal)}'"

    def _name(self, deal: Deal) -> str:
        return unused_name("Suggested terms", deal.choices)


def _check_room(deal: Deal) -> None:
    if len(deal.choices) >= MAX_SCENARIOS:
        raise InputError("scenarios", f"a deal can have {MAX_SCENARIOS}.", "Delete one first.")


@dataclass(frozen=True)
class RenameScenario(Change):
    """Give a scenario another name."""

    scenario: str
    name: str

    def apply(self, deal: Deal) -> Deal:
        old, new = deal.showing(self.scenario).active, checked_name(self.name, "scenario")
        deal.showing(self.scenario).check_not_frozen()
        if new != old and new in deal.choices:
            raise InputError("scenario name", f"'{new}' is taken.", "Choose another.")
        choices = {new if name == old else name: chosen for name, chosen in deal.choices.items()}
        return with_choices(replace(deal, active=new) if deal.active == old else deal, choices)

    def describe(self, deal: Deal) -> str:
        return f"Rename the scenario '{deal.showing(self.scenario).active}' to '{self.name}'"


@dataclass(frozen=True)
class DeleteScenario(Change):
    """Remove a scenario, unless it is the only one."""

    scenario: str

    def apply(self, deal: Deal) -> Deal:
        if self.scenario in deal.agreed:
            deal.showing(self.scenario).check_not_frozen()
        kept = {name: chosen for name, chosen in deal.choices.items() if chosen.id != self.scenario}
        if not kept:
            raise InputError("scenario", "it is the deal's only one.", "Add another first.")
        return with_choices(deal, kept)

    def describe(self, deal: Deal) -> str:
        return f"Delete the scenario '{deal.showing(self.scenario).active}'"


@dataclass(frozen=True)
class ReplaceSource(Change):
    """Give the deal other predictions or shares, and keep everything that was chosen.

    `renames` is {old party name: new}. The deal's simulation no longer describes the predictions,
    so it is replaced by `simulation`. Without `sent_files`, the remaining parties keep theirs.
    """

    source: Source
    renames: Mapping[str, str] = field(default_factory=dict)
    simulation: Mapping[str, bytes] = field(default_factory=dict)
    sent_files: Mapping[str, tuple[str, ...]] | None = None

    def apply(self, deal: Deal) -> Deal:
        names = {deal.current_name(old): new for old, new in self.renames.items() if old != new}
        former = {old: names.get(name, name) for old, name in deal.former_names.items()} | names
        _check_agreed_names(deal, names, self.source)
        sent = self.sent_files
        if sent is None:
            sent = {names.get(party, party): files for party, files in deal.sent_files.items()}
        deal = replace(
            deal,
            sent_files={party: sent[party] for party in self.source.parties if party in sent},
            source=self.source,
            simulation=self.simulation,
            bound_inputs={names.get(party, party): row for party, row in deal.bound_inputs.items()},
            former_names=former,
        )
        return with_choices(
            deal,
            {name: c.renamed(names).following(self.source) for name, c in deal.choices.items()},
        )


def _check_agreed_names(deal: Deal, renames: Mapping[str, str], source: Source) -> None:
    """Refuse to give one party the name under which an agreement knows another."""
    for frozen in deal.agreed.values():
        for name in set(frozen.deal.source.parties) & set(source.parties):
            holder = deal.current_name(name)
            is_given_away = any(new == name and old != holder for old, new in renames.items())
            if is_given_away or renames.get(holder, holder) != name:
                cause = f"in the agreed scenario '{frozen.deal.active}', it is another party's."
                raise InputError(f"party name '{name}'", cause, "Choose another name.")


@dataclass(frozen=True)
class SetFeatures(Change):
    """Store the shared cases' features with the deal, or remove them."""

    features: Features | None

    def apply(self, deal: Deal) -> Deal:
        return replace(deal, features=self.features)

    def describe(self, deal: Deal) -> str:
        return (
            f"Add the features in '{self.features.name}'"
            if self.features
            else "Remove the features"
        )


@dataclass(frozen=True)
class SetBoundInputs(Change):
    """Edit inputs of the bound: {party, or "" for all: {input: value, or None to reset it}}."""

    edits: Mapping[str, Mapping[str, float | None]]

    def apply(self, deal: Deal) -> Deal:
        inputs = dict(deal.bound_inputs)
        for party, values in self.edits.items():
            merged = {**inputs.get(deal.current_name(party), {}), **values}
            inputs[deal.current_name(party)] = {
                k: float(v) for k, v in merged.items() if v is not None
            }
        return replace(deal, bound_inputs={party: row for party, row in inputs.items() if row})

    def describe(self, deal: Deal) -> str:
        names = dict.fromkeys(name.replace("_", " ") for row in self.edits.values() for name in row)
        return self.description or f"Change {listing(names)} in the bound"
