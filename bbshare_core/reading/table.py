"""Any table file as a data frame."""

import io
from typing import TYPE_CHECKING

from bbshare_core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


def read_table(name: str, content: bytes) -> "pd.DataFrame":
    """The table in `content`, with text for column names and numbers in numeric columns."""
    return read_table_with_notes(name, content)[0]


def read_table_with_notes(name: str, content: bytes) -> tuple["pd.DataFrame", list[str]]:
    """`read_table`, and a sentence on each thing that had to be inferred."""
    import pandas as pd

    try:
        frame = pd.read_csv(io.BytesIO(content))
    except ValueError as error:
        raise InputError(name, "it is not a table.", "Save it as CSV.") from error
    return frame.rename(columns=str), []
