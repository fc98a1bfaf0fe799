"""deal.json: all of a deal but its predictions and its simulation's files."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field

from bbshare_core.arrays import read_only
from bbshare_core.deal.deal import MAX_SCENARIOS, Deal
from bbshare_core.deal.editing import fit_terms
from bbshare_core.deal.terms import Terms
from bbshare_core.errors import InputError
from bbshare_core.storage.versioned import Document, Record, damaged, parse_document
from bbshare_core.valuation.contributions import (
    Contributions,
    Source,
    contributions_of,
    typed_shares,
)
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.version import __version__

Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]


class ScenarioRecord(Record):
    name: str
    terms: Terms
    shares: list[float]  # as they were computed when saved, so that any later drift is seen


class DealRecord(Document):
    format: str = "bbshare deal"
    version: int = 1
    written_by: str = __version__
    name: str
    parties: list[str]
    cases: int
    predictions: Digest | None  # None where the shares were typed
    warnings: list[str]
    scenarios: list[ScenarioRecord] = Field(min_length=1, max_length=MAX_SCENARIOS)
    active: str
    simulation: dict[str, Digest]  # file name: SHA-256 of its content
    bound_inputs: dict[str, dict[str, float]]


def record_of(deal: Deal) -> DealRecord:
    return DealRecord(
        name=deal.name,
        parties=list(deal.source.parties),
        cases=deal.source.cases,
        predictions=deal.predictions.digest if deal.predictions else None,
        warnings=list(deal.source.warnings),
        scenarios=[
            ScenarioRecord(
                name=name,
                terms=terms,
                shares=contributions_of(deal.source, terms.method).shares.tolist(),
            )
            for name, terms in deal.scenarios.items()
        ],
        active=deal.active,
        simulation={name: sha256(content) for name, content in deal.simulation.items()},
        bound_inputs={party: dict(inputs) for party, inputs in deal.bound_inputs.items()},
    )


def parse_record(content: bytes, place: str) -> DealRecord:
    return parse_document(DealRecord, content, place)


def deal_of(
    record: DealRecord,
    place: str,
    load_predictions: Callable[[str], Predictions],
    load_file: Callable[[str], bytes],
) -> Deal:
    """Rebuild a deal. The loaders get a digest; what they return is checked against it."""
    if any(len(scenario.shares) != len(record.parties) for scenario in record.scenarios):
        raise damaged(place, "its shares and parties differ in number")
    source = _source(record, place, load_predictions)
    simulation = {name: load_file(digest) for name, digest in record.simulation.items()}
    if {name: sha256(content) for name, content in simulation.items()} != record.simulation:
        raise damaged(place, "its simulation does not match its checksum")
    scenarios, notes = {}, []
    for scenario in record.scenarios:
        try:
            terms, changes = fit_terms(source, scenario.terms)
        except InputError as error:
            raise damaged(place, f"scenario '{scenario.name}', {error.place}") from error
        drift = np.abs(contributions_of(source, terms.method).shares - scenario.shares).max()
        if drift > 1e-6:
            changes.append(
                f"The shares differ by up to {100 * drift:.2g} points from those that "
                f"bbshare {record.written_by} saved."
            )
        scenarios[scenario.name] = terms
        notes += [f"{scenario.name}: {change}" for change in changes]
    if record.active not in scenarios or len(scenarios) != len(record.scenarios):
        raise damaged(place, "its scenarios' names do not agree")
    if (warnings := (*record.warnings, *notes)) != source.warnings:
        source = replace(source, warnings=warnings)
    return Deal(record.name, source, scenarios, record.active, simulation, record.bound_inputs)


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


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
