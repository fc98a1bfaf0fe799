"""Containers and formats, as their own specifications have them. Nothing in them vanishes."""

import io
import json
import struct
import uuid
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from bbshare_core import new_deal, read_predictions
from bbshare_core.errors import InputError
from bbshare_core.importing.api import find_files
from bbshare_core.reports.documents import export_files
from bbshare_core.reports.export_verification import verify
from bbshare_core.reports.file_names import safe_file_name
from bbshare_core.tables import limits
from bbshare_core.tables.remarks import Remark
from tests.importing.samples import (
    BINARY,
    BITS,
    DIGITS,
    THREE,
    assert_same,
    clean,
    csv,
    each,
    npz,
    read,
    refusal,
    saved,
    warnings_text,
    write_all,
    zipped,
)

HERE = Path(__file__).parent
ANN, BOB = THREE["ann"], THREE["bob"]


def accuracies(report):
    return [round(party["accuracy"], 4) for file in report["files"] for party in file["parties"]]


@pytest.mark.parametrize(
    ("folder", "options", "cases", "wanted"),
    [
        ("parquet-range-index", [], 40, [0.95, 0.8]),
        ("orange-header-rows-as-cases", [], 30, [0.9667, 0.8667]),
        ("parallel-lists", [], 30, [0.9333, 0.8]),
        ("list-cells-with-spaces", [], 30, [0.7667, 0.8]),
        ("openml-arff", ["--column", "correct=label"], 30, [0.9333, 0.8667]),
    ],
)
def test_a_small_input(cli, folder, options, cases, wanted):
    report = cli("inspect", HERE / "inputs" / folder, *options, "--json").json
    assert (report["cases"], accuracies(report)) == (cases, wanted)


def test_a_backslash_byte_in_a_zip_members_name():
    assert len(read_predictions(HERE / "inputs/zip-code-page/files.zip").parties) == 3


def test_a_zip_members_name_in_the_unicode_path_field():
    member, name = zipfile.ZipInfo("_an.csv"), "Łan.csv".encode()
    member.extra = struct.pack("<2sHBI", b"up", 5 + len(name), 1, zlib.crc32(b"_an.csv")) + name
    assert "Łan" in read({"all.zip": zipped(clean() | {member: csv(BOB.frame())})}).parties


@pytest.fixture(params=["folder", "zip"])
def packed(request, tmp_path):
    """Return a function that puts files into a folder or a zip, and returns its path."""

    def pack(files):
        if request.param == "zip":
            return write_all(tmp_path, {"all.zip": zipped(files)}) / "all.zip"
        for name in files:
            (tmp_path / (name + "x")).parent.mkdir(parents=True, exist_ok=True)
        return write_all(tmp_path, {name: x for name, x in files.items() if name[-1] != "/"})

    return pack


@pytest.mark.parametrize("name", ["__dan.csv", "License Co.txt", "Notice.txt", "Notice.csv"])
def test_a_party_with_an_unlucky_name_is_read(packed, name):
    assert name[:-4] in read_predictions(packed(clean() | {name: csv(BOB.frame())})).parties


@pytest.mark.parametrize(
    ("name", "content", "named"),
    [
        (".dan.csv", csv(BOB.frame()), "hidden: '.dan.csv'"),
        (".old/dan.csv", csv(BOB.frame()), "hidden: '.old"),
        (".dan.zip", "not opened", "hidden: '.dan.zip'"),
        ("Notice.txt", "\n".join(BOB.top), "predictions: 'Notice.txt'"),
        ("dan/", "", "predictions: 'dan'"),
        ("dan.zip", zipped({}), "empty or nested too deeply: 'dan.zip'"),
        ("a.zip", zipped({"b.zip": zipped({"c.zip": zipped(clean())})}), "nested too deeply: 'a/"),
        ("train.arff", "@relation train", "predictions: 'train.arff'"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_may_be_a_party_is_named_in_a_warning(packed, name, content, named):
    files, notes = find_files([(None, packed(clean() | {name: content}))])
    assert len(files) == 3 and named in notes[0] and not isinstance(notes[0], Remark)


def test_documents_and_system_files_are_named_in_a_remark(packed):
    extras = ["LICENSE", "README.md", ".DS_Store", "__MACOSX/._ann.csv", "~$bob.xlsx"]
    files, (note,) = find_files([(None, packed(clean() | dict.fromkeys(extras, "Hello")))])
    assert len(files) == 3 and isinstance(note, Remark)
    assert all(name.partition("/")[0] in note for name in extras)


def test_every_skipped_table_is_named_by_its_path(packed):
    extras = {f"run{number}/metrics.csv": "loss\n0.3\n" for number in range(60)}
    text = warnings_text(read_predictions(packed(clean() | extras)))
    assert all(name in text for name in extras)


def test_a_refusal_names_the_files_that_were_skipped(packed):
    with pytest.raises(InputError, match=r"hidden: '\.ann\.csv'"):
        read_predictions(packed({".ann.csv": csv(ANN.frame())}))


def test_unused_arrays_and_keys_are_named():
    def arrays(x):
        return npz(probabilities=x.p, labels=x.y, seed=3, parties=["a"], maps=np.ones((40, 2, 2)))

    found = read(each(DIGITS, arrays, "npz"))
    assert_same(found, DIGITS)
    assert "Arrays not used: 'seed', 'maps' and 'parties'." in warnings_text(found)
    document = {name: x.frame().to_dict("records") for name, x in THREE.items()}
    found = read({"all.json": json.dumps(document | {"dan": [], "eve": {"c000": "cat"}})})
    assert "Keys not used: 'dan' and 'eve'." in warnings_text(found)


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_a_workbook_with_dates_booleans_and_percent_cells(suffix):
    ids = pd.date_range("2024-02-28", periods=4, freq="12h")
    other = {"id": ids, "label": [True, False] * 2, "False": 0.2, "True": 0.8}
    book = (HERE / f"workbooks/parties.{suffix}").read_bytes()
    found = read({f"parties.{suffix}": book, "cyd.csv": csv(other)})
    assert (found.parties, found.classes) == (("ann", "bob", "cyd"), ("False", "True"))
    assert found.probabilities[:2, :, 1].tolist() == [[0.9, 0.25, 0.5, 0], [0.625, 0.5, 1, 0.125]]
    assert found.labels.tolist() == [1, 0, 1, 0]
    assert "Hidden sheets were skipped: 'old'." in warnings_text(found)
    assert "without rows of data were skipped: 'Sheet4'." in warnings_text(found)


def as_parquet(columns):
    return saved(lambda file: parquet.write_table(pa.table(columns), file))


def beside_shuffled_csv(index, own):
    """Read Bob's file `own` beside CSV files that have the same ids in another order."""
    frames = {name: x.frame().drop(columns="id").set_axis(index) for name, x in THREE.items()}
    files = {"ann.csv": frames["ann"].to_csv(), "cyd.csv": frames["cyd"].to_csv()}
    return read(files | {"bob": own(frames["bob"].drop(columns="label").iloc[::-1])})


INDEXES = {
    "range": pd.RangeIndex(100, 140),
    "steps": pd.RangeIndex(7, 127, 3),
    "counting up": pd.RangeIndex(39, -1, -1),
    "days": pd.date_range("2024-01-01", periods=40),
    "hours": pd.date_range("2024-01-01", periods=40, freq="h", unit="ns"),
    "milliseconds": pd.date_range("2024-01-01", periods=40, freq="250ms"),
    "time zone": pd.date_range("2024-03-30", periods=40, freq="h", tz="Europe/Paris"),
    "dates": pd.Index(pd.date_range("2024-01-01", periods=40).date),
    "months": pd.period_range("2024-01", periods=40, freq="M"),
    "durations": pd.timedelta_range("1h", periods=40, freq="h"),
    "unsigned": pd.Index(np.arange(40, dtype=np.uint64) + 2**63 - 20),
    "uuids": pd.Index([uuid.UUID(int=7**n) for n in range(40)]),
}


@pytest.mark.parametrize(
    ("kind", "name"),
    [(kind, name) for kind in INDEXES for name in ("id", None) if name or kind != "counting up"],
)
def test_parquet_ids_match_the_same_ids_in_csv(kind, name):
    assert_same(beside_shuffled_csv(INDEXES[kind].rename(name), pd.DataFrame.to_parquet), THREE)


def test_a_range_of_ids_that_no_longer_fits_is_not_used():
    table = pa.table(pd.DataFrame(BOB.columns(), pd.RangeIndex(5, 45, name="id")))
    table = pa.concat_tables([table, table])
    content = saved(lambda file: parquet.write_table(table, file))
    assert "no ids" in warnings_text(read({"a.parquet": content, "b.parquet": content}))


@pytest.mark.parametrize("kind", ["unsigned", "days", "hours"])
def test_npz_ids_match_the_same_ids_in_csv(kind):
    def write(frame):
        return npz(probabilities=frame, classes=BOB.classes, case_ids=frame.index)

    assert_same(beside_shuffled_csv(INDEXES[kind].rename("id"), write), THREE)


@pytest.mark.parametrize("orient", ["split", "list"])
def test_large_ids_in_json_are_not_rounded(orient):
    def write(frame):
        return json.dumps(frame.reset_index().to_dict(orient))

    assert_same(beside_shuffled_csv(INDEXES["unsigned"].rename("id"), write), THREE)


def ranked(x):
    """Return each case's names and scores, from the highest score to the lowest."""
    names = [int(name) if name.isdigit() else name for name in x.classes]
    orders = np.argsort(-x.p)
    return [([names[i] for i in o], p[o].tolist()) for p, o in zip(x.p, orders, strict=True)]


def objects(names, scores, name="name", score="score"):
    return [{name: n, score: s} for n, s in zip(names, scores, strict=True)]


RECORDS = {
    "parallel": lambda n, s: {"labels": n, "scores": s},
    "scores first": lambda n, s: {"confidences": s[::-1], "displayNames": n[::-1]},
    "nested": lambda n, s: {"result": {"classes": n, "scores": s}},
    "names and values": lambda n, s: {"prediction": {"names": n, "values": s}},
    "nested twice": lambda n, s: {"response": {"top": {"labels": n, "probs": s}, "ms": 3}},
    "objects": lambda n, s: {"predictions": objects(n, s)},
    "other keys": lambda n, s: {"tags": objects(n, s, "tagName", "p")},
    "objects with ranks": lambda n, s: {
        "out": {"top": [{"rank": i, **x} for i, x in enumerate(objects(n, s, "class"))]}
    },
}
WRITERS = {
    "json": json.dumps,
    "jsonl": lambda rows: "\n".join(map(json.dumps, rows)),
    "columns.json": lambda rows: json.dumps(pd.DataFrame(rows).to_dict("list")),
    "parquet": lambda rows: pd.DataFrame(rows).to_parquet(),
    "csv": csv,
    "numpy.csv": lambda rows: csv(pd.read_parquet(io.BytesIO(pd.DataFrame(rows).to_parquet()))),
}


def records(x, form):
    cases = zip(x.ids, x.truth, ranked(x), strict=True)
    return [{"id": case, "truth": truth, **form(*lists)} for case, truth, lists in cases]


@pytest.mark.parametrize("made", [THREE, BINARY, DIGITS, BITS], ids=["3", "2", "012", "01"])
@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("form", RECORDS)
def test_each_records_names_go_with_its_scores(form, writer, made):
    own = WRITERS[writer](records(made["bob"], RECORDS[form]))
    assert_same(read(clean(made) | {"bob.csv": own}), made)


@pytest.mark.parametrize("made", [THREE, DIGITS], ids=["names", "numbers"])
def test_a_parquet_map_of_class_to_probability(made):
    x = made["bob"]
    pairs = [list(zip(*lists, strict=True)) for lists in ranked(x)]
    kind = pa.map_(pa.scalar(pairs[0][0][0]).type, pa.float64())
    content = as_parquet({"id": x.ids, "probabilities": pa.array(pairs, kind)})
    assert_same(read(clean(made) | {"bob.csv": content}), made)
    assert_same(read(clean(made) | {"bob.csv": csv(pd.read_parquet(io.BytesIO(content)))}), made)


@pytest.mark.parametrize("form", [objects, lambda n, s: {"names": n, "scores": s}])
def test_named_scores_keyed_by_case(form):
    document = {case: form(*lists) for case, lists in zip(BOB.ids, ranked(BOB), strict=True)}
    assert_same(read(clean() | {"bob.csv": json.dumps(document)}), THREE)


@pytest.mark.parametrize("writer", ["jsonl", "parquet", "csv"])
@pytest.mark.parametrize("is_nested", [True, False])
def test_each_models_scores_go_with_its_own_names(writer, is_nested):
    rows = [{"id": case, "truth": truth} for case, truth in zip(ANN.ids, ANN.truth, strict=True)]
    for name, x in THREE.items():
        for row, (names, scores) in zip(rows, ranked(x), strict=True):
            flat = {f"{name}_scores": scores, f"{name}_labels": names}
            row |= {name: {"labels": names, "scores": scores}} if is_nested else flat
    assert_same(read({"all": WRITERS[writer](rows)}), THREE)


def test_names_and_scores_printed_as_tuples():
    rows = records(BOB, lambda n, s: {"classes": tuple(n), "probs": tuple(s)})
    assert_same(read(clean() | {"bob.csv": csv(rows)}), THREE)


def test_a_list_of_words_does_not_name_the_classes():
    def write(x):
        return csv({"y": x.y, "tokens": [["the", i, "end"] for i in x.ids], "probs": x.p.tolist()})

    assert_same(read(each(DIGITS, write)), DIGITS)


def test_records_beside_one_list_of_classes():
    rows = [{"id": i, "probs": p[::-1].tolist()} for i, p in zip(BOB.ids, BOB.p, strict=True)]
    document = {"classes": BOB.classes[::-1], "predictions": rows}
    assert_same(read(clean() | {"bob.csv": json.dumps(document)}), THREE)


def test_a_nested_top_label_with_its_score():
    rows = records(BINARY["bob"], lambda n, s: {"result": {"label": n[0], "score": s[0]}})
    assert_same(read(clean(BINARY) | {"bob.csv": json.dumps(rows)}), BINARY)


def test_one_hot_labels_are_not_taken_for_names():
    def write(x):
        return csv({"labels": np.eye(2, dtype=int)[x.y].tolist(), "probs": x.p.tolist()})

    assert_same(read(each(BITS, write)), BITS)


@pytest.mark.parametrize("writer", ["jsonl", "parquet"])
@pytest.mark.parametrize(
    ("names", "cause"),
    [(["cat", "dog"], "it has 3 scores for 2 names"), (["cat"] * 3, "it names a class twice")],
)
def test_a_faulty_record_is_named(writer, names, cause):
    rows = records(BOB, RECORDS["parallel"])
    rows[4]["labels"] = names
    assert f"row 5, column 'scores': {cause}" in refusal(clean() | {"dan": WRITERS[writer](rows)})


def test_the_entries_of_parquet_lists_count_towards_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 1000)
    monkeypatch.setattr(parquet.ParquetFile, "iter_batches", None)
    assert "the limit is 1,000" in refusal({"a.parquet": as_parquet({"p": [[0.0] * 500] * 5})})


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    "printed", [str, lambda row: str(row.tolist()), lambda row: str(list(row))]
)
def test_many_list_cells_do_not_change_the_separator(separator, printed):
    def write(x):
        logits = {f"logits_{i}": [printed(row) for row in np.log(x.p) + i] for i in range(4)}
        return csv({"y": x.y, "probs": list(map(printed, x.p)), **logits}, sep=separator)

    assert_same(read(each(DIGITS, write)), DIGITS)


@pytest.mark.parametrize("made", [THREE, DIGITS], ids=["names", "numbers"])
@pytest.mark.parametrize("kind", ["discrete", "d", None])
def test_a_header_of_types_and_roles_above_hard_labels(made, kind):
    columns = {"Kind": made["ann"].truth, **{name: x.top for name, x in made.items()}}
    names, body = csv(columns).split("\n", 1)
    types = ",".join([kind or " ".join(made["ann"].classes)] * 4)
    assert_same(read({"all.csv": f"{names}\n{types}\nclass,meta,meta,\n{body}"}), made, hard=True)


def test_a_row_of_types_above_labels():
    labels = "id,label\nstring,category\n" + csv({"id": ANN.ids, "y": ANN.truth}, header=False)
    found = read(each(THREE, lambda x: csv(x.columns())) | {"labels.csv": labels})
    assert_same(found, THREE)


def arff(x, id_type="numeric"):
    lines = ["% A comment", "@relation 'a run'", f"@attribute id {id_type}"]
    lines += ["@attribute label {bird,cat,dog}", *(f"@attribute {c} real" for c in x.classes)]
    return "\n".join([*lines, "@data", csv(x.frame().assign(id=range(40)), header=False)])


def test_arff_is_read_or_refused_by_name():
    assert_same(read(each(THREE, arff, "arff")), THREE)
    message = refusal(each(THREE, lambda x: arff(x, "string"), "arff"))
    assert "ARFF" in message and "Save it as CSV" in message


@pytest.mark.parametrize("name", ["भारत", "தமிழ்", "น้ํา", "Zoë"])
def test_file_names_keep_combining_marks(name):
    assert safe_file_name(f"{name} / \u0301{name}") == f"{name}-{name}"


def test_an_export_with_combining_marks_verifies():
    deal = new_deal("d", read(clean(), rename={"ann": "भारत"}))
    files = {name: make() for name, make in export_files(deal).items()}
    assert "packages/01-भारत.zip" in files
    assert verify(deal, io.BytesIO(zipped(files)), "all.zip")[-1].passes
