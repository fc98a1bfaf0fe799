"""A deal: the parties' predictions or shares, and the named scenarios tried on them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from bbshare_core.deal.agreement import Agreement
from bbshare_core.deal.choices import Choices, fit_terms
from bbshare_core.deal.terms import Terms
from bbshare_core.errors import InputError, check_text
from bbshare_core.valuation.contributions import Source
from bbshare_core.valuation.features import Features
from bbshare_core.valuation.measures import ACCURACY, MEASURES, Measure, default_measure
from bbshare_core.valuation.predictions import Predictions

FIRST_SCENARIO = "First offer"
MAX_NAME_LENGTH = 120
MAX_NOTE_LENGTH = 500
MAX_SCENARIOS = 50


@dataclass(frozen=True)
class FlagNote:
    """What the host says about one of the audit's flags."""

    text: str
    dismissed: bool = False  # if not, the flag still counts as a warning


@dataclass(frozen=True, eq=False)
class Agreed:
    """A scenario as it was when it was agreed. Times are in seconds since 1970."""

    deal: "Deal"  # with that scenario alone, and the predictions and particulars of that moment
    time: float
    acceptances: Mapping[str, float]  # when each party accepted; the host vouches for any others


@dataclass(frozen=True, eq=False)
class Deal:
    """A deal at one moment. Edit it by applying a `Change`."""

    name: str
    source: Source
    scenarios: Mapping[str, Terms]  # the terms that apply, by scenario name, in the order shown
    active: str  # the scenario that `terms` refers to
    # The files that describe the simulation behind the predictions, by name; empty without one.
    simulation: Mapping[str, bytes] = field(default_factory=dict)
    # Inputs of the bound that the user has edited: {party, or "" for all: {input: value}}.
    bound_inputs: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    choices: Mapping[str, Choices] = field(default_factory=dict)  # what `scenarios` follow from
    # {old name: current name}, for changes built on a page that has not seen the renaming yet.
    former_names: Mapping[str, str] = field(default_factory=dict)
    # Documents that other packages keep in the deal's history, as JSON by format name.
    attachments: Mapping[str, str] = field(default_factory=dict)
    chosen_measure: str | None = None  # None stands for the default measure
    flag_notes: Mapping[str, FlagNote] = field(default_factory=dict)  # by the flag's key
    features: Features | None = None  # of the shared cases, for training the parties' add-ons
    agreement: Agreement = field(default_factory=Agreement)
    # By party, the SHA-256 of each file that its predictions were read from, where that is known.
    sent_files: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    agreed: Mapping[str, Agreed] = field(default_factory=dict)  # the frozen scenarios, by id

    @property
    def terms(self) -> Terms:
        """The terms that apply in the active scenario."""
        return self.scenarios[self.active]

    @property
    def chosen(self) -> Choices:
        """What the user chose in the active scenario."""
        return self.choices[self.active]

    @property
    def adjustments(self) -> list[str]:
        """A sentence on each way in which `terms` differ from what was chosen."""
        return fit_terms(self.source, self.chosen)[1]

    @property
    def predictions(self) -> Predictions | None:
        """The parties' predictions, or None if the shares were typed."""
        return self.source if isinstance(self.source, Predictions) else None

    @property
    def measure(self) -> Measure:
        """The measure in which this deal's scores are reported."""
        if self.chosen_measure:
            return MEASURES[self.chosen_measure]
        return default_measure(self.predictions) if self.predictions else ACCURACY

    @property
    def frozen(self) -> Agreed | None:
        """The active scenario's agreement, if it has been agreed."""
        return self.agreed.get(self.chosen.id) if self.agreed else None

    @property
    def in_force(self) -> "Deal":
        """The deal as it was agreed if the active scenario is frozen, and otherwise this one.

        For a frozen scenario, `source` and `terms` give its choices on today's predictions.
        """
        if not (frozen := self.frozen):
            return self
        then = {self.current_name(party): party for party in frozen.deal.source.parties}
        between = {old: then[new] for old, new in self.former_names.items() if new in then}
        return replace(
            frozen.deal,
            former_names=between | then,  # so that later names lead back to the agreed ones
            agreed={self.chosen.id: frozen},
            # These only serve to study the terms, so they are not frozen.
            attachments=self.attachments,
            bound_inputs=self.bound_inputs,
            features=self.features,
        )

    def each_in_force(self) -> dict[str, "Deal"]:
        """Return `in_force` for every scenario, by name."""
        return {name: replace(self, active=name).in_force for name in self.scenarios}

    def with_agreed(self) -> list["Deal"]:
        """Return this deal and each frozen one, which may have large files of its own."""
        return [self, *(frozen.deal for frozen in self.agreed.values())]

    def check_not_frozen(self) -> None:
        """Raise an `InputError` if the active scenario has been agreed."""
        if self.frozen:
            raise InputError(
                f"scenario '{self.active}'",
                "it has been agreed, so it cannot change.",
                "Continue in a copy of it.",
            )

    def showing(self, scenario_id: str) -> "Deal":
        """Return the deal with that scenario active, or raise if it has been deleted."""
        for name, choices in self.choices.items():
            if choices.id == scenario_id:
                return replace(self, active=name)
        raise InputError("scenario", "it has been deleted.", "Choose another, or use Undo.")

    def has_predictions_of(self, party: str) -> bool:
        """Return whether the deal holds predictions of this party, and not just a typed share."""
        return self.predictions is not None and party in self.source.parties

    def current_name(self, party: str) -> str:
        """Return the name that `party` has now, following any renaming."""
        return party if party in self.source.parties else self.former_names.get(party, party)


def new_deal(
    name: str,
    source: Source,
    terms: Terms | None = None,
    simulation: Mapping[str, bytes] | None = None,
) -> Deal:
    """Start a deal with one scenario. A payment above its maximum counts as the maximum."""
    deal = Deal(name, source, {}, FIRST_SCENARIO, simulation or {})
    return with_choices(deal, {FIRST_SCENARIO: Choices.of(terms or Terms()).following(source)})


def new_deal_by_skill(name: str, source: Source, terms: Terms) -> Deal:
    """Start a deal whose default method is `skill`, now or as soon as its labels suffice."""
    choices = replace(Choices.of(terms), preferred_method="skill").following(source)
    return with_choices(Deal(name, source, {}, FIRST_SCENARIO), {FIRST_SCENARIO: choices})


def with_choices(deal: Deal, choices: Mapping[str, Choices]) -> Deal:
    """Return `deal` with these scenarios, and with the terms that follow from them."""
    scenarios = {name: fit_terms(deal.source, chosen)[0] for name, chosen in choices.items()}
    active = deal.active if deal.active in choices else next(iter(choices))
    return replace(deal, choices=choices, scenarios=scenarios, active=active)


def reconciled(deal: Deal) -> Deal:
    """Return `deal` with choices that give its terms, in case a program has replaced the terms."""
    choices = {}
    for name, terms in deal.scenarios.items():
        chosen = deal.choices.get(name)
        unchanged = chosen and fit_terms(deal.source, chosen)[0] == terms
        choices[name] = chosen if chosen and unchanged else Choices.of(terms)
    for name, chosen in deal.choices.items():
        if chosen not in choices.values():
            replace(deal, active=name).check_not_frozen()
    return with_choices(deal, choices)


def checked_name(name: str, what: str) -> str:
    """Return `name` with its spaces tidied, or raise if it is blank or too long."""
    check_text(f"{what} name", name)
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise InputError(
            f"{what} name",
            "it is too long." if name else "it is blank.",
            f"Give 1 to {MAX_NAME_LENGTH} characters.",
        )
    return name


def unused_name(name: str, taken: Collection[str]) -> str:
    """Return `name`, with a number added if it is taken."""
    number, candidate = 1, name
    while candidate in taken:
        number += 1
        candidate = f"{name} ({number})"
    return candidate
