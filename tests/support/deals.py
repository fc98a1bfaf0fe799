"""Deals with given terms, for tests and benchmarks."""

from collections.abc import Mapping
from dataclasses import replace

from bbshare_core.deal.deal import Deal, new_deal, reconciled
from bbshare_core.deal.terms import Terms
from bbshare_core.importing.changes import AddFiles
from bbshare_core.storage.drafts import Draft
from bbshare_core.storage.workspace import Workspace
from bbshare_core.valuation.contributions import typed_shares


def uploaded_deal(
    workspace: Workspace, files: Mapping[str, bytes], terms: Terms | None = None
) -> Draft:
    """Store a deal that is read from `files`, by name, and has nothing to undo."""
    draft = workspace.create(new_deal("Uploaded", typed_shares({"a": 1, "b": 1}), terms), "me")
    workspace.apply(draft.id, AddFiles(workspace.files(draft.id), True, list(files.items())))
    workspace.clear_history(draft.id, "me")
    return workspace.load(draft.id)


def with_terms(deal: Deal, terms: Terms, scenario: str | None = None) -> Deal:
    """Return `deal` with `terms` in the named scenario, which is added if new, and made active."""
    name = scenario or deal.active
    return reconciled(replace(deal, scenarios={**deal.scenarios, name: terms}, active=name))
