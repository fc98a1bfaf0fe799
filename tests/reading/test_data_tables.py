from bbshare_core.reading.table import read_table


def test_codes_with_leading_zeros_stay_apart():
    frame = read_table("t.csv", b"site,x\n007,1\n07,2\n7,3\n")
    assert frame["site"].tolist() == ["007", "07", "7"]
    assert frame["x"].tolist() == [1, 2, 3]


def test_french_thousands_are_read():
    content = "a;b\n5\u202f415,25;1\n1\xa0200\xa0000,5;2\n3,5;3\n".encode()
    assert read_table("t.csv", content)["a"].tolist() == [5415.25, 1200000.5, 3.5]
