"""Documents that other packages keep with a deal, so that they share its history.

A file in the deal's `FileStore` is kept for as long as its digest appears in some revision of the
deal or of an attachment.
"""

from dataclasses import dataclass, replace

from bbshare_core.deal.changes import Change
from bbshare_core.deal.deal import Deal
from bbshare_core.storage.versioned import AnyDocument, Document, parse_document


def attachment(deal: Deal, model: type[AnyDocument], place: str) -> AnyDocument:
    """Return the deal's document of this format, or one with default values if it has none."""
    text = deal.attachments.get(_format(model))
    return model.model_construct() if text is None else parse_document(model, text, place)


def with_attachment(deal: Deal, document: Document) -> Deal:
    """Return `deal` with `document` in place of any earlier one of its format."""
    attachments = {**deal.attachments, document.format: document.model_dump_json()}
    return replace(deal, attachments=attachments)


@dataclass(frozen=True)
class DiscardAttachment(Change):
    """Remove the deal's document of this `model`, for example because it is damaged."""

    model: type[Document]

    def apply(self, deal: Deal) -> Deal:
        kept = {k: text for k, text in deal.attachments.items() if k != _format(self.model)}
        return replace(deal, attachments=kept)

    def describe(self, deal: Deal) -> str:
        return f"Discard the {_format(self.model).removeprefix('bbshare ')}"


def _format(model: type[Document]) -> str:
    return str(model.model_fields["format"].default)
