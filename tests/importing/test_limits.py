"""Input past a limit is refused from sizes and headers, before it is read."""

import gzip
import io
import struct
import zipfile

import numpy as np
import pandas as pd
import pyarrow.csv
import pytest

from bbshare_core import read_predictions
from bbshare_core.errors import InputError
from bbshare_core.reports.spreadsheet import xlsx_bytes
from bbshare_core.tables import limits
from tests.importing.samples import clean, npy, read, refusal, write_all, zipped


def header_only(*shape):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        file, {"descr": "<f4", "fortran_order": False, "shape": shape}
    )
    return file.getvalue()


def halves(rows):
    return "a,b\n" + "0.5,0.5\n" * rows


@pytest.fixture
def heads_only(monkeypatch):
    """Fail if more than the first rows of a text file are parsed."""
    parse = pyarrow.csv.read_csv

    def guarded(source, *options):
        assert source.size() < 500_000
        return parse(source, *options)

    monkeypatch.setattr(pyarrow.csv, "read_csv", guarded)


def test_too_many_parties():
    assert "parties is 101" in refusal({f"{n}.csv": "not even read" for n in range(101)})
    long = "party,id,a,b\n" + "".join(f"p{n},1,0.5,0.5\n" for n in range(101))
    assert "parties is 101" in refusal({"all.csv": long})


def test_too_many_cases(heads_only):
    assert "cases is 1,000,001" in refusal({"a.csv": halves(1_000_001)})
    assert "cases is 1,000,001" in refusal({"a.json": f"[{'[1,0],' * 1_000_000}[1,0]]"})
    frame = pd.DataFrame({"p": np.full(1_000_001, 0.5)})
    assert "cases is 1,000,001" in refusal({"a.parquet": frame.to_parquet()})


def test_too_many_classes(heads_only):
    rows = [",".join(f"c{n}" for n in range(1001)), *[",".join(["0.000999"] * 1001)] * 200]
    assert "classes is 1,001" in refusal({"a.csv": "\n".join(rows)})


def test_too_many_probabilities(heads_only):
    text = halves(600_000)
    assert "probabilities is 108,000,000" in refusal({f"{n}.csv": text for n in range(90)})


@pytest.mark.parametrize(
    ("shape", "what"),
    [
        ((101, 5, 2), "parties"),
        ((1_000_001, 2), "cases"),
        ((5, 1001), "classes"),
        ((11, 10**6, 10), "probabilities"),
    ],
)
def test_arrays_are_refused_from_their_headers(shape, what):
    assert f"number of {what}" in refusal({"a.npy": header_only(*shape)})
    assert f"number of {what}" in refusal({"a.npz": zipped({"p.npy": header_only(*shape)})})


@pytest.mark.slow
def test_the_limits_themselves_are_allowed():
    files = {f"{n}.npy": npy(np.eye(1000, dtype="f4")[n : n + 2]) for n in range(2)}
    assert len(read(files).classes) == 1000
    assert len(read({f"{n}.csv": halves(1) for n in range(100)}).parties) == 100
    assert (
        read({"a.csv": halves(10**6) + ",\n" * 50, "b.npy": npy(np.full(10**6, 0.5))}).cases
        == 10**6
    )


def test_a_large_file_is_refused_from_its_size(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="more than 500 MB"):
        read_predictions(tmp_path)


def declaring(size):
    content = bytearray(zipped({"a.csv": halves(1000)}))
    struct.pack_into("<I", content, content.index(b"PK\x01\x02") + 24, size)
    return bytes(content)


def test_a_zip_is_refused_from_the_size_that_it_declares_and_never_unpacked_past_it():
    with pytest.raises(InputError, match="unpacks to more than 500 MB"):
        read({"a.zip": declaring(limits.MAX_FILE_BYTES + 1)})
    assert "cannot be unpacked" in refusal({"a.zip": declaring(20)})


def test_a_gzip_that_hides_its_size(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10**6)
    assert "unpacks to more than 1 MB" in refusal({"a.csv.gz": gzip.compress(b"0" * 10**5) * 11})


def test_a_workbook_with_a_far_stray_cell():
    with zipfile.ZipFile(io.BytesIO(xlsx_bytes({"a": [["a", "b"], [0.5, 0.5]]}))) as book:
        parts = {
            name: book.read(name).replace(b"A1:B2", b"A1:XFD99999") for name in book.namelist()
        }
    assert "reaches to cell XFD99999" in refusal({"a.xlsx": zipped(parts)})


def test_zip_members_are_never_written_out(tmp_path):
    names = ["../ann.csv", str(tmp_path / "bob.csv"), "..\\cyd.csv"]
    folder = write_all(
        tmp_path / "in", {"a.zip": zipped(dict(zip(names, clean().values(), strict=True)))}
    )
    assert sorted(read_predictions(folder).parties) == ["ann", "bob", "cyd"]
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["a.zip"]
