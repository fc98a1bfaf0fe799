"""The file of gains that `advise` and `offer` take."""

from pathlib import Path
from typing import Annotated

from typer import Option

from bbshare_core.cli.data_tables import renaming_encoding
from bbshare_core.deal.deal import Deal
from bbshare_core.errors import InputError
from bbshare_core.importing.files.containers import read_path
from bbshare_core.reports.gains_file import read_gains
from bbshare_core.storage.worth import Gains

GAINS = Option(metavar="FILE.csv", help="The columns party, rows and points; see retrain.")
GainsEncoding = Annotated[
    str | None, Option(metavar="NAME", help="The text encoding of --gains. Default: detected.")
]


def read_gains_file(path: Path, encoding: str | None, deal: Deal) -> Gains:
    """Return the gains of the deal's parties in the file at `path`."""
    parties, cases = deal.source.parties, deal.source.cases
    try:
        return read_gains(str(path), read_path(path), parties, cases, encoding)
    except InputError as error:
        raise renaming_encoding(error, "gains_encoding") from error
