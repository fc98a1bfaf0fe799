"""What a stored deal would come to with some sliders moved."""

from typing import Any

from pydantic import ValidationError

from bbshare_core import paths
from bbshare_core.deal.settlement import settle
from bbshare_core.errors import InputError
from bbshare_core.storage.workspace import Workspace
from bbshare_core.ui.board.moves import Moves, moved
from bbshare_core.ui.board.picture import picture


class _Question(Moves):
    deal: str
    netted: bool = False


def preview(body: bytes) -> dict[str, Any]:
    unusable = InputError("board", "its request does not fit the deal.", "Refresh the page.")
    try:
        question = _Question.model_validate_json(body)
    except ValidationError as error:
        raise unusable from error
    deal = Workspace(paths.home()).load(question.deal).deal
    saved = settle(deal.source, deal.terms)
    if not question.fit(saved):
        raise unusable
    settlement = settle(saved.contributions, moved(saved, question.edits))
    return picture(settlement, question.held, netted=question.netted)
