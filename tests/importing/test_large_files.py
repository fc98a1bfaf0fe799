"""The short cuts for large files give what the plain way gives."""

import hashlib
import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbshare_core.importing import file_contents, read_ahead
from bbshare_core.importing.alignment import fit
from bbshare_core.importing.alignment.cases import find_ids
from bbshare_core.importing.alignment.id_codes import coded_ids, sorted_order
from bbshare_core.importing.api import find_files
from bbshare_core.importing.corrections import Corrections
from bbshare_core.importing.pipeline import read_files
from bbshare_core.importing.report import Notes
from bbshare_core.tables import formats
from bbshare_core.valuation import predictions
from tests.importing.samples import THREE, clean, csv, npz, read, write_all

MOST_CASES = 30_000
ROW = "0.25000,0.75000"


def files_in(folder, contents):
    return find_files([(None, write_all(folder, contents))])[0]


def outcome(reading):
    digest = reading.predictions and reading.predictions.digest
    return digest, str(reading.problem), reading.warnings


@pytest.fixture
def all_large(monkeypatch):
    """Count every file's lines before it is loaded, in many pieces, against a low limit."""
    monkeypatch.setattr(file_contents, "LARGE_BYTES", 0)
    monkeypatch.setattr(formats, "SAMPLE_BYTES", 400_000)
    monkeypatch.setattr(formats, "PIECE_BYTES", 1_001)
    monkeypatch.setattr(predictions, "MAX_CASES", MOST_CASES)


TEXTS = {
    "plain": lambda rows: "a,b\n" + f"{ROW}\n" * rows,
    "no last line end": lambda rows: "a,b" + f"\n{ROW}" * rows,
    "windows": lambda rows: "\ufeffa,b\r\n" + f"{ROW}\r\n" * rows + "\x1a",
    "blank lines": lambda rows: "a,b\n" + f"{ROW}\r\r\n\n" * rows,
    "bare separators": lambda rows: "a,b\n" + f"{ROW}\n" * rows + ",\n" * 2_000,
    "spaces": lambda rows: "a b\n" + " 0.25000   0.75000\n  \n" * rows,
    "code page": lambda rows: ("été,hiver\n" + f"{ROW}\n" * rows).encode("cp1252"),
}


@pytest.mark.parametrize("form", TEXTS)
def test_too_many_lines_are_refused_without_loading_the_file(tmp_path, all_large, form):
    [file] = files_in(tmp_path, {"a.csv": TEXTS[form](MOST_CASES + 1)})
    unloadable = replace(file, load=lambda: pytest.fail("the file was loaded"))
    problem = read_files([unloadable], Corrections(), details="digests").problem
    assert "cases is 30,001" in str(problem)
    assert str(problem) == str(read_files([file], Corrections()).problem)


@pytest.mark.parametrize("form", TEXTS)
def test_counting_first_allows_the_limit_itself(tmp_path, all_large, form):
    files = files_in(tmp_path, {"a.csv": TEXTS[form](MOST_CASES)})
    assert read_files(files, Corrections(), alone=True, details="none").cases == MOST_CASES


@pytest.mark.parametrize(
    "content",
    [
        "[\n" + ",\n".join(["[\n0.25,\n0.75\n]"] * MOST_CASES) + "\n]\n",
        TEXTS["plain"](MOST_CASES).encode("utf-16"),
        TEXTS["plain"](MOST_CASES).replace("\n", "\r"),
    ],
    ids=["JSON on many lines", "UTF-16", "old Mac"],
)
def test_lines_that_cannot_be_counted_are_left_to_the_reader(tmp_path, all_large, content):
    files = files_in(tmp_path, {"a.txt": content})
    assert read_files(files, Corrections(), alone=True, details="none").cases == MOST_CASES


def test_fewer_details_change_only_the_reports(tmp_path):
    files = files_in(tmp_path, clean())
    whole, digests, bare = (
        read_files(files, Corrections(), details=x) for x in ("all", "digests", "none")
    )
    assert outcome(whole) == outcome(digests) == outcome(bare)
    sent = (hashlib.sha256((tmp_path / "ann.csv").read_bytes()).hexdigest(),)
    assert whole.sent_files["ann"] == digests.sent_files["ann"] == sent
    assert whole.parties[0].accuracy > 0.5
    assert digests.parties[0].accuracy is None


ANN = THREE["ann"]
SHEET = csv({"id": ANN.ids[:9], "label": ANN.truth[:9], "chance": 0.5})


@pytest.mark.parametrize(
    "more",
    [{}, {"picked.csv": SHEET}, {"bea.csv": "id,a,b\n1,0.5,x\n", "dan.csv": 'a,b\n"1'}],
    ids=["parties", "a sheet of labels", "two faults"],
)
def test_reading_ahead_gives_the_same_reading(tmp_path, monkeypatch, more):
    files, threads = files_in(tmp_path, clean() | more), set()
    in_turn = read_files(files, Corrections())

    def load():
        threads.add(threading.current_thread())
        return files[0].load()

    monkeypatch.setattr(read_ahead, "SIZES", range(10**6))
    ahead = read_files([replace(files[0], load=load), *files[1:]], Corrections())
    assert threads - {threading.current_thread()}
    assert outcome(ahead) == outcome(in_turn)
    assert [(f.name, f.holds, f.columns) for f in ahead.files] == [
        (f.name, f.holds, f.columns) for f in in_turn.files
    ]


@pytest.mark.parametrize(
    ("among", "wanted", "positions"),
    [
        (["10", "0", "9"], ["9", "0", "8"], [2, 1, -1]),
        (["7", "07", "007"], ["007", "7"], [2, 0]),
        (["9" * 19, "9" * 18 + "8"], ["9" * 18 + "8"], [1]),
        (["1", "+1"], ["+1"], [1]),
    ],
)
def test_ids_of_digits_keep_their_spelling(among, wanted, positions):
    assert find_ids(pa.array(wanted), pa.array(among), Notes()).tolist() == positions


@given(
    st.lists(st.integers(0, 12).map(str), min_size=1)
    | st.lists(st.integers(0, 10**19).map(str), min_size=1)
    | st.lists(st.text("01a", min_size=1), min_size=1)
)
def test_ids_are_numbered_and_sorted_alike_whatever_their_kind(ids):
    codes, names = coded_ids(pa.chunked_array([ids[:3], ids[3:]], pa.string()))
    assert names.to_pylist() == list(dict.fromkeys(ids))
    assert names.take(codes).to_pylist() == ids
    in_order = sorted(set(ids), key=lambda text: (len(text), text))
    assert names.take(sorted_order(names)).to_pylist() == in_order


def test_half_a_surrogate_pair_in_an_array_is_replaced():
    cube, ids = np.full((2, 2, 2), 0.5), np.array(["a\ud800", "b"])
    assert read({"a.npz": npz(probabilities=cube, case_ids=ids)}).case_ids == ("a?", "b")


def test_other_orders_of_many_classes_are_searched_only_if_one_could_gain(monkeypatch):
    rng = np.random.default_rng(0)
    labels = rng.integers(300, size=20)
    table = rng.dirichlet(np.ones(300), size=20) + 0.5 * np.eye(300)[labels]
    shifted = fit.better_order(np.eye(300)[(np.arange(6000) + 1) % 300], np.arange(6000) % 300)
    assert shifted == [299, *range(299)]
    monkeypatch.setattr(fit, "best_pairs", lambda _: pytest.fail("the orders were searched"))
    assert fit.better_order(table, labels) is None
    assert fit.better_order(np.tile(table, (2, 1)), np.tile(labels, 2)) is None


@pytest.mark.parametrize(("classes", "cases"), [(100, 100), (100, 300), (300, 600), (1000, 100)])
def test_a_party_without_skill_on_many_classes_is_not_told_to_reorder_them(classes, cases):
    rng = np.random.default_rng(0)
    table = np.eye(classes)[rng.integers(classes, size=cases)]
    assert fit.better_order(table, rng.integers(classes, size=cases)) is None


def test_a_modest_party_with_many_shifted_classes_is_found():
    rng = np.random.default_rng(0)
    labels = np.arange(500) % 100
    said = np.where(rng.random(500) < 0.6, (labels + 1) % 100, rng.integers(100, size=500))
    order = np.array(fit.better_order(np.eye(100)[said], labels))
    assert (order == (np.arange(100) - 1) % 100).mean() > 0.9


@pytest.mark.parametrize(("labelled_classes", "is_guess"), [(30, False), (20, True)])
def test_an_order_that_too_few_labels_fix_is_called_a_guess(labelled_classes, is_guess):
    labels, names = np.arange(300) % labelled_classes, [f"kind {k}" for k in range(30)]
    cube = np.eye(30)[[labels, labels, (labels + 1) % 30]] * 0.7 + 0.01
    warnings = read({"a.npz": npz(probabilities=cube, labels=labels, classes=names)}).warnings
    (finding,) = (warning for warning in warnings if "would be on 100%" in warning)
    assert ("10 classes that have fewer than 3 labels" in finding) == is_guess


def test_reading_loads_no_slow_library_that_it_does_not_use(tmp_path):
    code = "import sys, bbshare_core as b; b.read_predictions(sys.argv[1]); print(*sys.modules)"
    command = [sys.executable, "-c", code, write_all(tmp_path, clean())]
    loaded = set(subprocess.check_output(command, text=True).split())
    assert loaded & {"pyarrow", "pydantic", "scipy", "sklearn"} == {"pyarrow"}
