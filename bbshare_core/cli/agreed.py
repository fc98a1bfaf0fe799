"""Keeping commands from changing or losing an agreed scenario."""

from pathlib import Path

from bbshare_core.cli.output import warn
from bbshare_core.deal.deal import Deal
from bbshare_core.errors import InputError, listing
from bbshare_core.storage.deal_record import DealRecord
from bbshare_core.storage.npz import open_zip, read_member
from bbshare_core.storage.versioned import parse_document

_MAX_RECORD_BYTES = 100_000_000


def departs_from_agreement(worked_on: Deal, stored: Deal) -> bool:
    """Return whether the active scenario of `stored` is agreed, and `worked_on` has changed it."""
    now, then = ((x.chosen, x.measure, x.agreement) for x in (worked_on, stored.in_force))
    return bool(stored.frozen) and now != then


def warn_of_frozen_inputs(deal: Deal) -> None:
    """Say that whatever is done with the deal's current inputs leaves its agreements alone."""
    if names := [name for name, chosen in deal.choices.items() if chosen.id in deal.agreed]:
        text = f"An agreed scenario keeps those that it was agreed on: {listing(names)}."
        warn([f"This concerns the deal's current predictions and labels. {text}"])


def deal_to_save(worked_on: Deal, stored: Deal, path: Path) -> Deal:
    """Return what --save writes to `path`, or raise if that would change or lose an agreement.

    `worked_on` is `stored` with the options applied, or a copy of its agreed scenario.
    """
    if departs_from_agreement(worked_on, stored):
        raise InputError(
            f"--save {path}",
            f"the scenario '{stored.active}' has been agreed, so the options cannot change it.",
            "Leave out --save to try them on a copy, or choose another scenario with --scenario.",
        )
    if _agreements_in(path) - {(key, agreed.time) for key, agreed in stored.agreed.items()}:
        cause = "that file holds an agreed scenario, which would be lost."
        raise InputError(f"--save {path}", cause, "Give another name, or move that file first.")
    return stored if stored.frozen else worked_on


def _agreements_in(path: Path) -> set[tuple[str, float]]:
    """Return the scenario's id and the time of each agreement, if `path` is a readable deal."""
    try:
        with open_zip(path, str(path), "a deal file") as archive:
            text = read_member(archive, "deal.json", _MAX_RECORD_BYTES, str(path))
        record = parse_document(DealRecord, text, str(path))
    except InputError:
        return set()
    return {(key, agreed.time) for key, agreed in record.agreed.items()}
