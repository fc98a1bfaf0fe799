"""The general table reader."""

import gzip

import pandas as pd
import pytest

from bbshare_core.errors import InputError
from bbshare_core.tables.features import open_user_table
from tests.importing.samples import as_bytes, csv, saved

FRAME = pd.DataFrame({"site": ["Zürich", "b", "c"], "dose": [1250.5, 2.25, None], "n": [1, 20, 3]})


@pytest.mark.parametrize(
    "content",
    [
        csv(FRAME),
        csv(FRAME, sep=";", decimal=",").encode("latin-1"),
        csv(FRAME, sep="\t").encode("utf-16"),
        gzip.compress(csv(FRAME).encode(), mtime=0),
        'Trial 7\n\nsite,dose,n\nZürich,"1,250.50",1\nb,2.25,20\nc,n/a,3\n',
        "site;dose;n\nZürich;1.250,50;1\nb;2,25;20\nc;;3\n",
        "site,dose,n\n,(mg),(count)\nZürich,1250.5,1\nb,2.25,20\nc,,3\n",
        saved(lambda file: FRAME.to_excel(file, index=False, startrow=3)),
        FRAME.to_parquet(),
        FRAME.to_json(orient="records"),
    ],
)
def test_the_same_table_in_any_form(content):
    pd.testing.assert_frame_equal(open_user_table("t", as_bytes(content)).frame, FRAME)


def test_what_is_inferred_is_noted():
    assert open_user_table("t", csv(FRAME).encode()).notes == ()
    table = open_user_table("t", b'x,y\n"1,234",1\n"2,500",2\n')
    frame, notes = table.frame, list(table.notes)
    assert frame["x"].tolist() == [1234, 2500] and "thousands" in notes[0]


def test_a_word_among_numbers_keeps_the_column_as_text():
    frame = open_user_table("t", b"x,y\n1,2\noops,3\n4,5\n").frame
    assert frame["x"].tolist() == ["1", "oops", "4"]


@pytest.mark.parametrize(
    "content", [b"", b"x,y\n", b"\x89PNG\r\n\x1a\n\x01\x02", b"x,y\n1,2\n1,2,3\n4,5\n6,7\n"]
)
def test_what_is_not_a_table_is_refused(content):
    with pytest.raises(InputError, match=r"^t\.csv"):
        open_user_table("t.csv", content)
