"""Changes to the inputs of the Data rates page, which are an attachment of the deal."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePath

from bbshare_core.deal.changes import Change
from bbshare_core.deal.deal import Deal, unused_name
from bbshare_core.errors import InputError, listing
from bbshare_core.importing.files.names import check_file_name, namesake
from bbshare_core.rates.bayes.matrices import MAX_PARTIES
from bbshare_core.rates.columns import suggest_columns
from bbshare_core.rates.setup import RatesInputs, RatesSetup, StoredTable
from bbshare_core.rates.tables import check_rows, open_table, party_of_file
from bbshare_core.storage.attachments import attachment, with_attachment
from bbshare_core.storage.file_store import FileStore
from bbshare_core.tables.features import UserTable, aligned

_FIELD_NAMES = {"origin": "source of rows", "targets": "target shares", "total": "total rows"}


def setup_of(deal: Deal) -> RatesSetup:
    """Return the inputs that are stored with `deal`, or the default ones."""
    return attachment(deal, RatesSetup, "saved data-rates inputs")


def read_tables(store: FileStore, tables: Sequence[StoredTable]) -> list[UserTable]:
    """Return uploaded tables, with their column names spelled alike."""
    return aligned([_read_table(store, table) for table in tables])


@lru_cache(maxsize=24)
def _read_table(store: FileStore, table: StoredTable) -> UserTable:
    return open_table(table.name, store.get(table.digest, table.name), encoding=table.encoding)


def earlier_table(tables: Sequence[StoredTable], name: str) -> StoredTable | None:
    """Return the table that a file called `name` seems to be another version of, if any."""
    found = namesake(party_of_file(name), ((party_of_file(t.name), t.name) for t in tables))
    return next((table for table in tables if table.name == found), None)


@dataclass(frozen=True)
class EditRates(Change):
    """Set fields of the `RatesSetup` or of its `RatesInputs`, by name."""

    values: Mapping[str, object]

    def apply(self, deal: Deal) -> Deal:
        setup = setup_of(deal)
        of_inputs = {k: v for k, v in self.values.items() if k in RatesInputs.model_fields}
        others = {k: v for k, v in self.values.items() if k not in of_inputs}
        before, inputs = setup.inputs.columns, setup.inputs.edited(**of_inputs)
        if (before.model, before.target) != (inputs.columns.model, inputs.columns.target):
            inputs = inputs.edited(prior=None, noise=())  # they were on another target's scale
        return with_attachment(deal, setup.edited(inputs=inputs, **others))

    def describe(self, deal: Deal) -> str:
        name, value = next(iter(self.values.items()))
        verb = "Change" if value else "Reset"
        result = f" to {value}" if value and isinstance(value, int | str) else ""
        return f"{verb} the {_FIELD_NAMES.get(name, name)} for data rates{result}"


@dataclass(frozen=True)
class AddTables(Change):
    """Store tables. A file's name is its party's name, so a repeated name gets a number.

    With `replacing`, a table instead takes the place and the party of one that it is named like.
    """

    store: FileStore
    files: Sequence[tuple[str, bytes]]  # each one's name and content
    encoding: str | None = None
    replacing: bool = False

    def apply(self, deal: Deal) -> Deal:
        before = setup_of(deal).inputs.tables
        tables = list(before)
        self.store.check_room(sum(len(content) for _, content in self.files))
        for name, content in self.files:
            check_file_name(name)
            new = StoredTable(name=name, digest=self.store.put(content), encoding=self.encoding)
            old = earlier_table(before, name)
            if old and (self.replacing or old.digest == new.digest):
                if old not in tables:
                    raise InputError(name, f"it is a second file for '{old.name}'.", "Give one.")
                renamed = party_of_file(old.name) + PurePath(name).suffix
                tables[tables.index(old)] = new.edited(name=renamed)
                check_rows(read_tables(self.store, tables), name)
                continue
            if new in tables:
                continue
            if len(tables) >= MAX_PARTIES:
                raise InputError(name, f"a plan can have {MAX_PARTIES} tables.", "Give fewer.")
            path, taken = PurePath(name), {party_of_file(table.name) for table in tables}
            if party_of_file(name) in taken:
                new = new.edited(name=unused_name(party_of_file(name), taken) + path.suffix)
            tables.append(new)
            check_rows(read_tables(self.store, tables), name)
        return _with_tables(deal, self.store, tables)

    def describe(self, deal: Deal) -> str:
        return f"Upload {listing((name for name, _ in self.files), most=3)} for data rates"


@dataclass(frozen=True)
class RemoveTable(Change):
    """Remove an uploaded table."""

    store: FileStore
    table: StoredTable

    def apply(self, deal: Deal) -> Deal:
        kept = [table for table in setup_of(deal).inputs.tables if table != self.table]
        return _with_tables(deal, self.store, kept)

    def describe(self, deal: Deal) -> str:
        return f"Remove '{self.table.name}' from data rates"


def _with_tables(deal: Deal, store: FileStore, tables: Sequence[StoredTable]) -> Deal:
    columns = setup_of(deal).inputs.columns
    if tables:
        with suppress(InputError):  # an unreadable table must not keep another from being removed
            columns = suggest_columns(read_tables(store, tables), columns)
    return EditRates({"tables": tables, "columns": columns}).apply(deal)
