"""Writing dates and times as text, so that an id is the same in every format."""

from typing import Any


def dates_as_text(values: Any) -> list[str]:
    """Return a column of dates, times or durations as pandas writes it in a CSV file.

    The whole column decides the form: the time is left out only if it is always midnight.
    """
    import pandas as pd

    return pd.Series(values).astype(str).fillna("").tolist()
