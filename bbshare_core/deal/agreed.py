"""Freezing an agreed scenario, and telling whether what was accepted still stands."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, replace

from bbshare_core.deal.deal import Agreed, Deal, with_choices
from bbshare_core.errors import listing
from bbshare_core.valuation.predictions import Predictions


def frozen(deal: Deal, acceptances: Mapping[str, float], time: float) -> Deal:
    """Return `deal` with its active scenario frozen, together with today's predictions."""
    deal.check_not_frozen()
    alone = replace(
        deal, agreed={}, attachments={}, bound_inputs={}, features=None, former_names={}
    )
    agreed = Agreed(with_choices(alone, {deal.active: deal.chosen}), time, dict(acceptances))
    return replace(deal, agreed={**deal.agreed, deal.chosen.id: agreed})


def terms_digest(deal: Deal) -> str:
    """Return a digest of all that a party accepts: the predictions, terms and particulars.

    It covers budgets, which could be guessed from it, so no party may be given it.
    """
    parts = (deal.chosen.id, _inputs(deal), asdict(deal.terms), asdict(deal.agreement))
    return hashlib.sha256(json.dumps(parts, default=str, sort_keys=True).encode()).hexdigest()


def changes_since_agreed(deal: Deal) -> str | None:
    """Return how today's inputs differ from those of the frozen, active scenario, if they do."""
    then = deal.in_force
    if _inputs(then) == _inputs(deal):
        return None
    before = [deal.current_name(party) for party in then.source.parties]
    joined = [party for party in deal.source.parties if party not in before]
    left = [party for party in before if party not in deal.source.parties]
    sent = ((deal.current_name(party), files) for party, files in then.sent_files.items())
    resent = [party for party, files in sent if deal.sent_files.get(party, files) != files]
    groups = (joined, "joined"), (left, "left"), (resent, "sent other predictions")
    parts = [f"{listing(parties)} {verb}" for parties, verb in groups if parties]
    if then.predictions and deal.predictions:
        if added := deal.predictions.label_count - then.predictions.label_count:
            parts.append(f"labels were {'added' if added > 0 else 'removed'}")
        return ", and ".join(parts) or "the names, predictions or labels changed"
    return ", and ".join(parts) or "the names or shares changed"


def _inputs(deal: Deal) -> object:
    if isinstance(source := deal.source, Predictions):
        return source.digest
    return source.parties, source.shares.tolist(), source.cases
