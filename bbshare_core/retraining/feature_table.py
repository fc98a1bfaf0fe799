"""The uploaded table that a deal's features come from, kept so that its columns can be chosen."""

from collections.abc import Collection
from dataclasses import dataclass

from bbshare_core.deal.changes import Change, SetFeatures
from bbshare_core.deal.deal import Deal
from bbshare_core.errors import InputError, listing
from bbshare_core.retraining.add_on import check_add_ons
from bbshare_core.storage.attachments import DiscardAttachment, attachment, with_attachment
from bbshare_core.storage.file_store import Digest, FileStore, sha256
from bbshare_core.storage.versioned import Document
from bbshare_core.tables.features import open_user_table


class FeatureTable(Document):
    """An attachment of the deal that says how its features were read."""

    format: str = "bbshare feature table"
    version: int = 1
    digest: Digest | None = None  # of the uploaded file
    encoding: str | None = None  # None if it is detected
    features: Digest | None = None  # of the features that it gave
    columns: tuple[str, ...] = ()  # those in use
    usual: tuple[str, ...] = ()  # those that are in use by default
    offered: tuple[str, ...] = ()  # those that can be chosen
    notes: tuple[str, ...] = ()


def feature_table_of(deal: Deal) -> FeatureTable | None:
    """Return the table that the deal's features come from, or None if it was not kept."""
    table = attachment(deal, FeatureTable, "the table of features")
    return table if deal.features and table.features == deal.features.digest else None


@dataclass(frozen=True)
class AddFeatureTable(Change):
    """Store a table, and use its default columns as the deal's features."""

    store: FileStore
    name: str
    content: bytes
    encoding: str | None = None

    def apply(self, deal: Deal) -> Deal:
        deal = _with_features(deal, self.name, self.content, self.encoding)
        self.store.check_room(len(self.content))
        self.store.put(self.content)
        return deal

    def describe(self, deal: Deal) -> str:
        return f"Add the features in '{self.name}'"


@dataclass(frozen=True)
class ChooseFeatures(Change):
    """Use these columns of the stored table as the deal's features."""

    store: FileStore
    columns: Collection[str]

    def apply(self, deal: Deal) -> Deal:
        table = feature_table_of(deal)
        if not (table and table.digest and deal.features):
            raise InputError("features", "their table is no longer stored.", "Upload it again.")
        name = deal.features.name
        ignored = [column for column in table.usual if column not in self.columns]
        kept = [column for column in self.columns if column not in table.usual]
        content = self.store.get(table.digest, name)
        return _with_features(deal, name, content, table.encoding, ignored, kept)

    def describe(self, deal: Deal) -> str:
        before = (feature_table_of(deal) or FeatureTable()).columns
        if added := [column for column in self.columns if column not in before]:
            return f"Use {listing(added, 3)} in the features"
        return (
            f"Leave {listing((c for c in before if c not in self.columns), 3)} out of the features"
        )


@dataclass(frozen=True)
class RemoveFeatures(Change):
    """Remove the deal's features, and the table that they come from."""

    def apply(self, deal: Deal) -> Deal:
        return DiscardAttachment(FeatureTable).apply(SetFeatures(None).apply(deal))

    def describe(self, deal: Deal) -> str:
        return SetFeatures(None).describe(deal)


def _with_features(
    deal: Deal,
    name: str,
    content: bytes,
    encoding: str | None,
    ignored: Collection[str] = (),
    kept: Collection[str] = (),
) -> Deal:
    from bbshare_core.retraining.case_features import match_columns  # imports Arrow, which is slow

    predictions = check_add_ons(SetFeatures(None).apply(deal))
    matched = match_columns(open_user_table(name, content, encoding), predictions, ignored, kept)
    table = FeatureTable(
        digest=sha256(content),
        encoding=encoding,
        features=matched.features.digest,
        columns=matched.columns,
        usual=matched.usual,
        offered=matched.offered,
        notes=tuple(matched.notes),
    )
    return with_attachment(SetFeatures(matched.features).apply(deal), table)
