from bbshare_core.reports.spreadsheet import csv_bytes
from bbshare_core.tables.features import open_user_table


def test_codes_with_leading_zeros_stay_apart():
    frame = open_user_table("t.csv", b"site,x\n007,1\n07,2\n7,3\n").frame
    assert frame["site"].tolist() == ["007", "07", "7"]
    assert frame["x"].tolist() == [1, 2, 3]


def test_french_thousands_are_read():
    content = "a;b\n5\u202f415,25;1\n1\xa0200\xa0000,5;2\n3,5;3\n".encode()
    assert open_user_table("t.csv", content).frame["a"].tolist() == [5415.25, 1200000.5, 3.5]


def test_text_that_we_guarded_against_spreadsheets_is_read_back_as_it_was():
    ids = ["=a", "+b", "-c", "@d"]
    content = csv_bytes([("id", "=x", "@y"), *((i, 0.25, 0.75) for i in ids)])
    frame = open_user_table("t.csv", content).frame
    assert (list(frame.columns), frame["id"].tolist()) == (["id", "=x", "@y"], ids)
