"""A deal's data-rates inputs on disk.

rates/setup.json       the set-up: replaced atomically
rates/tables/<digest>  uploaded tables as they came: written once
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from bbshare_core.rates.setup import Setup, StoredTable
from bbshare_core.storage.atomic import write_atomically
from bbshare_core.storage.versioned import damaged, parse_document

_PLACE = "saved data-rates inputs"


def stored_table(name: str, content: bytes) -> StoredTable:
    return StoredTable(name=name, digest=sha256(content).hexdigest())


@dataclass(frozen=True)
class RatesStore:
    deal_folder: Path

    def load(self) -> Setup:
        """The default set-up, where none has been saved."""
        try:
            return parse_document(Setup, self._setup.read_bytes(), _PLACE)
        except FileNotFoundError:
            return Setup()
        except OSError as error:
            raise damaged(_PLACE, "it cannot be read") from error

    def content(self, table: StoredTable) -> bytes:
        try:
            return (self._tables / table.digest).read_bytes()
        except OSError as error:
            raise damaged(table.name, "the saved table is missing") from error

    def contents(self, setup: Setup) -> list[bytes]:
        return [self.content(table) for table in setup.inputs.tables]

    def save(self, setup: Setup, new_tables: Iterable[bytes] = ()) -> None:
        """New tables first, then the set-up that names them, then the sweep of unnamed ones."""
        for content in new_tables:
            write_atomically(self._tables / sha256(content).hexdigest(), content)
        write_atomically(self._setup, setup.to_bytes())
        named = {self._tables / table.digest for table in setup.inputs.tables}
        for path in set(self._tables.glob("[0-9a-f]*")) - named:
            with suppress(OSError):
                path.unlink()

    @property
    def _setup(self) -> Path:
        return self.deal_folder / "rates" / "setup.json"

    @property
    def _tables(self) -> Path:
        return self.deal_folder / "rates" / "tables"
