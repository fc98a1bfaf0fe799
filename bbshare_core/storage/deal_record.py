"""deal.json: all of a deal except its large files, which it names by digest."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from pydantic import ConfigDict, Field, field_validator

from bbshare_core.arrays import read_only
from bbshare_core.deal.agreement import Agreement
from bbshare_core.deal.choices import Choices
from bbshare_core.deal.deal import MAX_SCENARIOS, Agreed, Deal, FlagNote, with_choices
from bbshare_core.deal.money import standard_digits
from bbshare_core.errors import InputError, check_text, damaged
from bbshare_core.storage.file_store import Digest, sha256
from bbshare_core.storage.versioned import Document, Record, Time, parse_document
from bbshare_core.valuation.contributions import (
    Contributions,
    Source,
    contributions_of,
    typed_shares,
)
from bbshare_core.valuation.features import Features
from bbshare_core.valuation.measures import measure_named
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.version import __version__

_ALWAYS_STORED = {
    "method",
    "price",
    "currency",
    "payments",
    "budgets",
    "reinvest",
    "scheme",
    "seed",
}


class ScenarioRecord(Record):
    # Validating again turns NumPy's numbers into plain ones.
    model_config = ConfigDict(revalidate_instances="always")

    name: str
    terms: Choices
    shares: list[float]  # as typed, or as measured when saved so that any later drift is noticed

    @field_validator("terms", mode="before")
    @classmethod
    def _require_terms(cls, terms: object) -> object:
        """A term that every release has stored must not silently take its default."""
        if isinstance(terms, dict) and (missing := _ALWAYS_STORED - terms.keys()):
            raise ValueError(f"{min(missing)} is missing")
        return terms


class AgreedRecord(Record):
    time: Time
    acceptances: dict[str, Time]
    deal: "DealRecord"

    @field_validator("deal", mode="before")
    @classmethod
    def _upgrade(cls, deal: object) -> object:
        if not isinstance(deal, dict):
            return deal
        if deal.get("agreed"):
            raise ValueError("an agreement holds another")
        return parse_document(DealRecord, json.dumps(deal), "an agreed scenario")


class DealRecord(Document):
    """A stored deal.

    Version 1 held the terms that applied, and later ones hold what was chosen. Version 3 adds the
    measure, the notes on flags, and each scenario's preferred method. Version 4 adds the
    features, the free part and the host's fee. Version 5 adds the agreement, and each currency's
    digits, so that a later edition of ISO 4217 cannot change a stored deal's amounts. Version 6
    adds agreed shares, and its predictions may hold unanswered cases and the labels' chances.
    Version 7 adds the agreed scenarios, and the digests of the files that the parties sent.
    """

    format: str = "bbshare deal"
    version: int = 7
    written_by: str = __version__
    name: str
    parties: list[str]
    cases: int
    predictions: Digest | None  # None if the shares were typed
    warnings: list[str]
    scenarios: list[ScenarioRecord] = Field(min_length=1, max_length=MAX_SCENARIOS)
    active: str
    simulation: dict[str, Digest]  # by file name
    bound_inputs: dict[str, dict[str, float]]
    former_names: dict[str, str] = Field(default_factory=dict)
    measure: str | None = None
    flag_notes: dict[str, FlagNote] = Field(default_factory=dict)
    features: Digest | None = None
    agreement: Agreement = Field(default_factory=Agreement)
    sent_files: dict[str, tuple[Digest, ...]] = Field(default_factory=dict)
    agreed: dict[str, AgreedRecord] = Field(default_factory=dict)  # by the scenario's id

    @field_validator("measure")
    @classmethod
    def _require_known_measure(cls, name: str | None) -> str | None:
        return None if name is None else measure_named(name).name

    @classmethod
    def upgrade(cls, fields: dict[str, Any], version: int) -> dict[str, Any]:
        """Version 1 did not record who picked the method, so it counts as chosen and stays."""
        if version == 1:
            for number, scenario in enumerate(fields["scenarios"], 1):
                scenario["terms"] |= {"id": str(number), "method_by_hand": True}
        return fields


def record_of(deal: Deal) -> DealRecord:
    """Return the record that stores `deal`."""
    check_text(
        "the deal's names and notes", ", ".join([deal.name, *deal.scenarios, *deal.source.warnings])
    )
    return DealRecord(
        name=deal.name,
        parties=list(deal.source.parties),
        cases=deal.source.cases,
        predictions=deal.predictions.digest if deal.predictions else None,
        warnings=list(deal.source.warnings),
        scenarios=[
            ScenarioRecord(
                name=name,
                terms=replace(
                    deal.choices[name], digits=terms.money.decimals if terms.currency else None
                ),
                shares=contributions_of(deal.source, terms.method).shares.tolist(),
            )
            for name, terms in deal.scenarios.items()
        ],
        active=deal.active,
        simulation={name: sha256(content) for name, content in deal.simulation.items()},
        bound_inputs={party: dict(inputs) for party, inputs in deal.bound_inputs.items()},
        former_names=dict(deal.former_names),
        measure=deal.chosen_measure,
        flag_notes=dict(deal.flag_notes),
        features=deal.features.digest if deal.features else None,
        agreement=deal.agreement,
        sent_files=dict(deal.sent_files),
        agreed={
            key: AgreedRecord(time=x.time, acceptances=dict(x.acceptances), deal=record_of(x.deal))
            for key, x in deal.agreed.items()
        },
    )


def deal_of(
    record: DealRecord,
    place: str,
    load_predictions: Callable[[str], Predictions],
    load_features: Callable[[str], Features],
    load_file: Callable[[str], bytes],
) -> Deal:
    """Rebuild a deal. Each loader is given a digest, and its result is checked against it."""
    loaders = cache(load_predictions), cache(load_features), cache(load_file)
    deal, agreed = _without_agreed(record, place, *loaders), {}
    for key, stored in record.agreed.items():
        then = _without_agreed(stored.deal, place, *loaders)
        if then.chosen.id != key or key not in (chosen.id for chosen in deal.choices.values()):
            raise damaged(place, "an agreement belongs to none of its scenarios")
        agreed[key] = Agreed(then, stored.time, stored.acceptances)
    return replace(deal, agreed=agreed)


def _without_agreed(
    record: DealRecord,
    place: str,
    load_predictions: Callable[[str], Predictions],
    load_features: Callable[[str], Features],
    load_file: Callable[[str], bytes],
) -> Deal:
    if any(len(scenario.shares) != len(record.parties) for scenario in record.scenarios):
        raise damaged(place, "its shares and parties differ in number")
    source = _source(record, place, load_predictions)
    simulation = {name: load_file(digest) for name, digest in record.simulation.items()}
    if {name: sha256(content) for name, content in simulation.items()} != record.simulation:
        raise damaged(place, "its simulation does not match its checksum")
    features = load_features(record.features) if record.features else None
    if features and features.digest != record.features:
        raise damaged(place, "its features do not match their checksum")
    choices = {
        scenario.name: _without_standard_digits(scenario.terms) for scenario in record.scenarios
    }
    ids = {chosen.id for chosen in choices.values()}
    if record.active not in choices or not len(ids) == len(choices) == len(record.scenarios):
        raise damaged(place, "its scenarios' names do not agree")
    deal = Deal(record.name, source, {}, record.active, simulation, record.bound_inputs)
    deal = replace(
        with_choices(deal, choices),
        former_names=record.former_names,
        chosen_measure=record.measure,
        flag_notes=record.flag_notes,
        features=features,
        agreement=record.agreement,
        sent_files=record.sent_files,
    )
    warnings = list(record.warnings)
    for scenario in record.scenarios:
        shares = contributions_of(source, deal.scenarios[scenario.name].method).shares
        if (drift := np.abs(shares - scenario.shares).max()) > 1e-6:
            noun = "measured shares" if scenario.terms.shares else "shares"
            warnings.append(
                f"{scenario.name}: The {noun} differ by up to {100 * drift:.2g} points from those "
                f"that bbshare {record.written_by} saved."
            )
    if tuple(warnings) == source.warnings:
        return deal
    return replace(deal, source=replace(source, warnings=tuple(warnings)))


def _without_standard_digits(chosen: Choices) -> Choices:
    """Leave the standard's digits unstated, as they were before the deal was saved."""
    is_standard = chosen.currency and chosen.digits == standard_digits(chosen.currency)
    return replace(chosen, digits=None) if is_standard else chosen


def _source(record: DealRecord, place: str, load: Callable[[str], Predictions]) -> Source:
    if record.predictions:
        predictions = load(record.predictions)
        if predictions.digest != record.predictions or predictions.parties != tuple(record.parties):
            raise damaged(place, "its predictions do not match their checksum")
        return predictions
    shares = record.scenarios[0].shares
    try:
        checked = typed_shares(dict(zip(record.parties, shares, strict=True)), record.cases)
    except InputError as error:
        raise damaged(place, error.place) from error
    if checked.warnings or len(checked.parties) != len(shares):
        raise damaged(place, "its shares do not add up")
    return Contributions(checked.parties, read_only(np.array(shares)), record.cases)
