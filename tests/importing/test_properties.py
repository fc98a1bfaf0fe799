"""What bbshare writes it reads back, and a mangled file only ever raises InputError."""

import contextlib
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bbshare_core import make_predictions, read_predictions
from bbshare_core.errors import InputError
from bbshare_core.importing.corrections import ROLES, SCALES, FileCorrections
from bbshare_core.paths import SAMPLE_DATA
from bbshare_core.reports.spreadsheet import csv_bytes, xlsx_bytes
from bbshare_core.storage.npz import write_npz
from bbshare_core.tables.features import open_user_table
from bbshare_core.ui.upload.panel import TEMPLATES
from tests.importing.samples import (
    THREE,
    as_bytes,
    clean,
    csv,
    npy,
    read,
    reading,
    write_all,
    zipped,
)
from tests.importing.test_layouts import CONTAINERS, JSON, LABELLED, UNLABELLED, long_table, orange
from tests.strategies import HOSTILE_NAMES, coarse_predictions, seeds

NAMES = [*HOSTILE_NAMES, "a, b", 'say "x"', "a;b", "-1", "Cat", "cat", "None", "p (x)", "3", "été"]


@st.composite
def predictions(draw):
    def names(count):
        return draw(st.permutations(NAMES))[:count]

    parties, cases, classes = (draw(st.integers(2, most)) for most in (4, 12, 5))
    made = coarse_predictions(draw(seeds), parties, cases, classes)
    ids = draw(st.sampled_from([range(cases), names(cases), range(100, 100 - cases, -1)]))
    return make_predictions(
        made.probabilities,
        made.labels,
        parties=names(parties),
        classes=names(classes),
        case_ids=ids,
    )


def long_rows(made):
    yield ["party", "id", "label", *made.classes]
    for party, table in zip(made.parties, made.probabilities.tolist(), strict=True):
        for case, label, row in zip(made.case_ids, made.labels, table, strict=True):
            yield [party, case, made.classes[label] if label >= 0 else "", *row]


@given(predictions())
def test_our_npz_is_read_back(made):
    write_npz(file := io.BytesIO(), made)
    assert read({"deal.npz": file.getvalue()}).digest == made.digest


@given(predictions())
def test_our_csv_is_read_back(made):
    assert read({"deal.csv": csv_bytes(long_rows(made))}).digest == made.digest


@settings(max_examples=20)
@given(predictions())
def test_our_workbook_is_read_back(made):
    found = read({"deal.xlsx": xlsx_bytes({"Deal": list(long_rows(made))})})
    assert (found.parties, found.classes, found.case_ids) == (
        made.parties,
        made.classes,
        made.case_ids,
    )
    np.testing.assert_allclose(found.probabilities, made.probabilities, atol=1e-14)


def test_a_saved_ensemble_is_read_back_as_a_party(cli, tmp_path):
    folder = write_all(tmp_path / "files", clean())
    assert (
        cli("settle", folder, "--method", "average", "--save-ensemble", folder / "mean.csv").code
        == 0
    )
    found = read_predictions(folder).probabilities
    np.testing.assert_allclose(found[3], found[:3].mean(axis=0), atol=1e-6)


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_template_is_read_without_a_warning(name):
    found = read_predictions(SAMPLE_DATA / "templates" / name)
    assert (found.digest, found.warnings) == (
        read_predictions(SAMPLE_DATA / "example_files").digest,
        (),
    )


BOB = THREE["bob"]
VALID = [
    *(("bob.csv", write(made["bob"])) for made, write in (LABELLED | UNLABELLED).values()),
    *((f"bob.{suffix}", write(BOB)) for suffix, write in CONTAINERS.items()),
    *(("bob.json", write(BOB)) for write in JSON.values()),
    ("bob.npy", npy(BOB.p)),
    ("bob.tab", orange()),
    ("long.csv", csv(long_table())),
    ("all.zip", zipped(clean())),
    ("labels.csv", csv(BOB.frame()[["id", "label"]])),
    ("labels.txt", "\n".join(BOB.truth)),
    ("classes.txt", "bird\ncat\ndog\n"),
]
JUNK = [*(bytes([b]) for b in b'\0\n\r,;"[]{}:-.e9 \xff\x80'), b"nan", b"1e999", b"null", b"9" * 30]


def mangled(content, rng):
    data = bytearray(as_bytes(content))
    for _ in range(rng.integers(1, 5)):
        start = int(rng.integers(len(data) + 1) * rng.choice([1, 0.05]))
        end = start + int(rng.choice([0, 1, 3, 40, len(data)]))
        match rng.integers(4):
            case 0:
                data[start:end] = JUNK[rng.integers(len(JUNK))]
            case 1:
                data[start : start + 1] = rng.bytes(1)
            case 2:
                data[start:start] = data[start:end]
            case _:
                data = data.replace(data[start : start + 1] or b"?", JUNK[rng.integers(len(JUNK))])
    return bytes(data)


def read_mangled(seed):
    rng = np.random.default_rng(seed)
    name, content = VALID[rng.integers(len(VALID))]
    content = mangled(content, rng)
    others = clean() if rng.integers(2) else {f"other {name}": content}
    with contextlib.suppress(InputError):
        open_user_table(name, content)
    with contextlib.suppress(InputError):
        lenient = dict.fromkeys(["renormalize", "common_cases", "hard_labels"], rng.random() < 0.5)
        return reading(others | {name: content}, **lenient).result()
    return None


@pytest.mark.slow
@settings(max_examples=250)
@given(seeds)
def test_a_mangled_file_is_read_or_raises_input_error(seed):
    if found := read_mangled(seed):
        np.testing.assert_allclose(found.probabilities.sum(axis=2), 1)


HEADERS = [
    "id",
    "label",
    "party",
    "pred",
    "score",
    "confidence",
    "prob_a",
    "prob_b",
    "a",
    "b",
    "0",
    "1",
    "",
    "actual",
]
CELLS = [
    ["0", "1"],
    ["0.5", "0.25", "1.0"],
    ["a", "b"],
    ["1", "2", "3"],
    ["", "NaN", "-1", "inf"],
    ["[0.5,0.5]", "[1]"],
]


def read_nonsense(seed):
    rng = np.random.default_rng(seed)

    def table():
        rows, columns = rng.integers(1, 5, size=2)
        cells = [rng.choice(CELLS[rng.integers(len(CELLS))], rows) for _ in range(columns)]
        header = list(rng.choice(HEADERS, columns)) if rng.random() < 0.8 else False
        return csv(np.column_stack(cells), header=header)

    first = table()
    files = {"a.csv": first, "b.csv": first if rng.random() < 0.6 else table()}
    files |= {rng.choice(["labels.csv", "classes.txt"]): table()} if rng.random() < 0.3 else {}
    stated = FileCorrections(
        {rng.choice(HEADERS): rng.choice([*ROLES, "class:a"])} if rng.random() < 0.3 else {},
        ("a", "b") if rng.random() < 0.1 else None,
        rng.choice(SCALES) if rng.random() < 0.1 else None,
        bool(rng.integers(2)) if rng.random() < 0.1 else None,
    )
    return reading(files, files={"": stated}, common_cases=rng.random() < 0.5)


@pytest.mark.slow
@settings(max_examples=300)
@given(seeds)
def test_any_small_table_with_any_correction_is_read_or_refused(seed):
    found = read_nonsense(seed)
    assert (found.predictions is None) != (found.problem is None)
