"""Digests that tie a document to the inputs that it was made from."""

import json
from dataclasses import asdict

from bbshare_core.deal.agreement import Agreement
from bbshare_core.deal.settlement import Settlement
from bbshare_core.storage.file_store import sha256


def input_digest(settlement: Settlement) -> str:
    """Return the SHA-256 digest of all predictions and labels, or of the typed shares."""
    given = settlement.contributions
    if given.ensemble:
        return given.ensemble.predictions.digest
    return sha256(json.dumps([given.parties, given.shares.tolist(), given.cases]).encode())


def party_digests(settlement: Settlement) -> dict[str, str]:
    """Return the SHA-256 digest of each party's probabilities, or nothing for typed shares.

    The probabilities are hashed as little-endian doubles, case by case, with zeros for a case
    that the party did not answer.
    """
    ensemble = settlement.contributions.ensemble
    if ensemble is None:
        return {}
    return {
        name: sha256(table.astype("<f8").tobytes())
        for name, table in zip(settlement.parties, ensemble.predictions.sent(0.0), strict=True)
    }


def agreement_digest(agreement: Agreement) -> str:
    """Return the SHA-256 digest of the term sheet's particulars, leaving out blank ones."""
    given = {name: value for name, value in asdict(agreement).items() if value}
    return sha256(json.dumps(given, default=str, sort_keys=True).encode())
