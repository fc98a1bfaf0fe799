"""Reading ARFF, the text format of Weka and OpenML."""

import io
import re

import numpy as np
import pyarrow as pa

from bbshare_core.errors import InputError
from bbshare_core.tables.dates import dates_as_text
from bbshare_core.tables.limits import check_deal_limits, check_shape
from bbshare_core.tables.table import RawColumn, RawTable, text_array, with_unique_names

ARFF_START = re.compile(rb"(?i)(?:%.*\n|\s)*+@relation\s")


def read_arff(place: str, text: bytes, are_cases: bool) -> RawTable:
    """Return the table in UTF-8 `text`. With `are_cases`, the limits of a deal apply."""
    from scipy.io.arff import loadarff

    rows = sum(1 for _ in re.finditer(rb"\n[^%@\n]", text))
    check_shape(place, rows, len(re.findall(rb"(?i)@attribute\s", text)))
    if are_cases:
        check_deal_limits(place, cases=rows)
    try:
        data, _ = loadarff(io.StringIO(text.decode()))
    except MemoryError:
        raise
    except Exception as error:  # SciPy lets any parser's error through
        cause = (
            "it is an ARFF file that is damaged, or has what bbshare cannot read: string "
            "attributes, sparse rows, or values with letters outside ASCII."
        )
        fix = "Save it as CSV, with the attributes' names in the first row."
        raise InputError(place, cause, fix) from error
    columns = [RawColumn(name, _cells(data[name])) for name in data.dtype.names or ()]
    return RawTable(place, with_unique_names(columns), np.arange(len(data)) + 1, "ARFF")


def _cells(values: np.ndarray) -> pa.Array:
    if values.dtype.kind == "f":
        return pa.array(values)
    return text_array(
        dates_as_text(values) if values.dtype.kind == "M" else values.astype(str).tolist()
    )
