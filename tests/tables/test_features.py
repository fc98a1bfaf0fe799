"""The one table-to-features step, under the settings for networks and for data rates."""

import numpy as np
import pandas as pd
import pytest

from bbshare_core.datasets.labelled_table import NETWORK_ENCODER
from bbshare_core.errors import InputError
from bbshare_core.rates.columns import RATES_ENCODER
from bbshare_core.tables.features import UserTable, column_named, read_column, require_columns


def table(name="t.csv", **columns):
    return UserTable(name, pd.DataFrame(columns))


def test_each_model_has_its_own_default_columns():
    rows = np.arange(120)
    tables = [
        table(
            id=rows,
            ward_id=rows % 3,
            patientId=rows,
            dose=rows / 7,
            year=2024,
            soil=np.array(["clay", "sand"])[rows % 2],
            remark=[f"text {row}" for row in rows],
            y=rows % 2,
        )
    ]
    network, _ = NETWORK_ENCODER.default_columns(tables, ["y"])
    assert network == ("ward_id", "dose", "year", "soil")
    assert RATES_ENCODER.default_columns(tables, ["y"])[0] == ("dose",)


def test_categories_keep_or_drop_their_first_value():
    tables = [table(soil=["clay", "sand", None]), table(soil=["loam"])]
    every = dict(NETWORK_ENCODER.encode(tables, ["soil"])[0])
    assert list(every) == ["soil = ", "soil = clay", "soil = loam", "soil = sand"]
    fewer = dict(RATES_ENCODER.encode(tables, ["soil"])[0])
    assert list(fewer) == ["soil = loam", "soil = sand"]
    np.testing.assert_array_equal(fewer["soil = sand"], [0, 1, np.nan, 0])


def test_text_among_numbers_is_a_blank_or_an_error():
    tables = [table(age=range(30)), table("other.csv", age=["7", "old"])]
    ((_, ages),), notes = NETWORK_ENCODER.encode(tables, ["age"])
    np.testing.assert_array_equal(ages[-3:], [29, 7, np.nan])
    assert notes == ["In 'age', 1 text cell became blank."]
    with pytest.raises(
        InputError, match=r"other\.csv, column 'age', row 2 .*'old' is not a number"
    ):
        RATES_ENCODER.encode(tables, ["age"])


def test_whole_numbers_read_alike_with_and_without_blanks():
    tables = [table(code=[1, 2]), table(code=[1.0, np.nan, 2.5])]
    assert read_column(tables, "code").texts.tolist() == ["1", "2", "1", "", "2.5"]


def test_columns_are_found_by_name_or_reported_missing():
    assert column_named(["x", "Label ", "Y"], ["y", "label"]) == "Y"
    assert column_named(["x"], ["y"]) is None
    with pytest.raises(InputError, match=r"b\.csv: it has no column 'y'\. Its columns are 'x'"):
        require_columns([table("a.csv", x=[1], y=[1]), table("b.csv", x=[1])], ["x", "y"])
