"""Labels with the chance that each case had of being picked, and adding them to any deal."""

import csv as plain_csv
import io
from dataclasses import replace

import numpy as np
import pytest

from bbshare_core import InputError, read_predictions
from bbshare_core.deal.deal import new_deal
from bbshare_core.importing.changes import ListCorrection, RenameParty, ResetFile, SetCorrections
from bbshare_core.importing.corrections import FileCorrections
from bbshare_core.importing.labelling import AddLabels, with_label_file
from bbshare_core.importing.uploads import uploads_of
from bbshare_core.paths import SAMPLE_DATA
from bbshare_core.reports.spreadsheet import csv_bytes, xlsx_bytes
from bbshare_core.simulation.manifest import simulation_of
from bbshare_core.storage.file_store import FileStore
from bbshare_core.storage.npz import write_npz
from bbshare_core.storage.simulation_folder import read_simulation_folder
from bbshare_core.storage.workspace import Workspace
from bbshare_core.valuation.contributions import typed_shares
from bbshare_core.valuation.predictions import make_predictions
from tests.importing.samples import (
    BITS,
    DIGITS,
    THREE,
    as_bytes,
    clean,
    csv,
    each,
    npy,
    read,
    reading,
    refusal,
    saved,
    warnings_text,
    write_all,
    zipped,
)
from tests.support.deals import uploaded_deal

ANN, TRUTH = THREE["ann"], BITS["ann"].y
HEADER = ("id", "label", "chance")
IDS = ["=1+1", "-a", "@b", "+c", *(f"{number:03}" for number in range(4, 40))]
BARE = each(BITS, lambda x: csv({"id": IDS, **x.columns("p_{}")}))
PETS = each(THREE, lambda x: csv({"id": x.ids, **x.columns()}))
CHANCES = [None] * 3 + [0.0015, 0.007, 1, 0.125] * 3
ROWS = [(IDS[i], int(TRUTH[i]), chance) for i, chance in enumerate(CHANCES)]
ROWS += [(IDS[20], "", 0.5), (IDS[21], "", "junk")]
SHEET = csv_bytes([HEADER, *ROWS])


def sheet(cases, chance=0.25, labels=ANN.truth):
    return csv_bytes([HEADER, *((ANN.ids[case], labels[case], chance) for case in cases)])


def resaved(ids=str, labels=str, chances=str, **dialect):
    rows = list(plain_csv.reader(io.StringIO(SHEET.decode())))[1:]
    writer = plain_csv.writer(text := io.StringIO(), **dialect)
    writer.writerow(HEADER)
    for case, label, chance in rows:
        number = chances(float(chance)) if chance[:1].isdigit() else chance
        writer.writerow([ids(case), label and labels(label), number])
    return text.getvalue()


RESAVED = {
    "as written": SHEET,
    "xlsx": xlsx_bytes({"Sheet1": [HEADER, *ROWS]}),
    "semicolons": "\ufeff" + resaved(chances=lambda x: str(x).replace(".", ","), delimiter=";"),
    "exponents": resaved(chances="{:.2E}".format),
    "percent": resaved(chances="{:.2%}".format),
    "floats": resaved(labels="{}.0".format),
    "booleans": resaved(labels={"0": "FALSE", "1": "TRUE"}.get),
    "no leading zeros": resaved(ids=lambda text: text.lstrip("0")),
    "sorted": csv_bytes([HEADER, *ROWS[::-1]]),
    "other order": csv_bytes([("age", *HEADER[::-1]), *((0.5, *row[::-1]) for row in ROWS)]),
    "joined": csv_bytes([HEADER, (IDS[5], "", 0.9), *ROWS, (IDS[6], "", 0.9)]),
    "features": csv_bytes(
        [(*HEADER, "true_class", "p_a", "p_b"), *((*row, 7, 0.25, 0.75) for row in ROWS)]
    ),
}


@pytest.mark.parametrize("name", ["labels.csv", "to-label.csv"])
@pytest.mark.parametrize("form", RESAVED)
def test_a_sheet_gives_the_same_however_it_was_saved(form, name):
    bare = read(BARE)
    labels = np.r_[TRUTH[:15], [-1] * 25]
    wanted = bare.with_labels(labels, np.array(CHANCES + [None] * 25, float))
    assert read({"all.zip": zipped(BARE | {name: RESAVED[form]})}).digest == wanted.digest
    assert with_label_file(bare, name, as_bytes(RESAVED[form])).digest == wanted.digest


def test_the_chance_is_reported_as_used_and_weighs_the_scores():
    found = reading(BARE | {"labels.csv": SHEET})
    assert found.files[-1].column_for("chance") == "chance"
    assert "not used" not in " ".join(found.warnings)
    wrong = next(i for i in range(40) if ANN.top[i] != ANN.truth[i])
    right = [(ANN.ids[i], ANN.truth[i], 0.01) for i in range(40) if ANN.top[i] == ANN.truth[i]]
    rows = [HEADER, *right[:3], (ANN.ids[wrong], ANN.truth[wrong], 1)]
    assert reading(PETS | {"labels.csv": csv_bytes(rows)}).parties[0].accuracy > 0.9


@pytest.mark.parametrize("name", ["labels.csv", "sheet.csv"])
@pytest.mark.parametrize("files", [PETS, clean()])
def test_a_sheet_that_is_not_filled_in_is_no_labels(files, name):
    empty = csv_bytes([(*HEADER, "colour"), *((case, "", 0.1, "cat") for case in ANN.ids[:9])])
    for found in (read(files | {name: empty}), with_label_file(read(files), name, empty)):
        assert found.digest == read(files).digest
        assert "None of its labels is filled in yet" in warnings_text(found)


@pytest.mark.parametrize("chance", [0, -0.1, 1.5, "often", "inf"])
def test_an_impossible_chance_is_refused(chance):
    message = refusal(PETS | {"sheet.csv": sheet([0, 1], chance)})
    assert f"sheet.csv, row 2, column 'chance': '{chance}' is not a chance" in message


def test_a_column_called_chance_can_be_stated_to_be_a_score():
    files = each(BITS, lambda x: csv({"id": x.ids, "label": x.truth, "chance": x.p[:, 1]}))
    stated = {"": FileCorrections(columns={"chance": "class"})}
    assert read(files, files=stated).probabilities[0, :, 1].tolist() == list(BITS["ann"].p[:, 1])


def test_sheets_and_random_labels_combine():
    old = csv({"id": ANN.ids[:5], "label": ANN.truth[:5]})
    second = sheet(range(5, 10), 0.1235) + sheet(range(10, 12), 0.5).partition(b"\n")[2]
    found = read(PETS | {"labels.csv": old, "a.csv": sheet(range(5, 10), 0.12345), "b.csv": second})
    assert found.labels.tolist() == [*ANN.y[:12], *[-1] * 28]
    np.testing.assert_array_equal(found.chances[:12], [np.nan] * 5 + [0.12345] * 5 + [0.5] * 2)


def test_cases_without_ids_go_by_row_numbers_and_classes_by_their_numbers():
    files, truth = each(DIGITS, lambda x: npy(x.p), "npy"), DIGITS["ann"].y
    cases = np.flatnonzero(truth > 0)[::-3]
    content = csv_bytes([HEADER, *((case, truth[case], 0.2) for case in cases)])
    found = read(files | {"sheet.csv": content})
    assert found.labels[cases].tolist() == truth[cases].tolist()
    assert found.chosen_count == found.label_count == len(cases)
    assert with_label_file(read(files), "sheet.csv", content).digest == found.digest


def test_labels_without_ids_keep_their_chances():
    found = read(PETS | {"labels.csv": csv({"label": ANN.truth, "chance": np.arange(1, 41) / 40})})
    assert found.chances.tolist() == [number / 40 for number in range(1, 41)]


def test_an_npz_keeps_its_chances(tmp_path):
    made = read(clean()).with_labels(np.r_[ANN.y[:30], [-1] * 10], np.r_[np.nan, [1 / 3] * 39])
    write_all(tmp_path, {"all.npz": saved(lambda file: write_npz(file, made))})
    assert read_predictions(tmp_path).digest == made.digest


def test_a_file_wins_over_earlier_labels_but_does_not_take_their_chances():
    first = with_label_file(read(PETS), "sheet.csv", sheet([0, 1, 2], labels=["cat"] * 3))
    assert "one class only" in warnings_text(first)
    second = with_label_file(first, "more.csv", b"id,label\nc001,dog\nc002,\nc003,bird\n")
    assert second.labels[:5].tolist() == [1, 2, 1, 0, -1]
    np.testing.assert_array_equal(second.chances[:4], [0.25, 0.25, 0.25, np.nan])
    assert "one class only" not in warnings_text(second)


def test_ids_that_a_program_padded_still_match():
    made = make_predictions(np.full((2, 2, 2), 0.5), case_ids=[" =a", "b "])
    content = csv_bytes([HEADER, *zip(made.case_ids, (1, 0), (0.5, 0.5), strict=True)])
    assert with_label_file(made, "sheet.csv", content).labels.tolist() == [1, 0]


def test_a_simulation_takes_labels_and_stays_one(cli, tmp_path):
    folder = SAMPLE_DATA / "digits"
    deal = read_simulation_folder(folder)
    source = deal.predictions
    other = (source.labels[0] + 1) % 10
    content = csv_bytes([HEADER, (source.case_ids[0], other, 0.5)])
    change = AddLabels(FileStore(tmp_path), ("sheet.csv", content))
    assert change.describe(deal) == "Change 1 label"
    assert change.apply(deal).predictions.labels[0] == other
    assert simulation_of(change.apply(deal)) == simulation_of(deal) is not None
    write_all(tmp_path, {"sheet.csv": content})
    before, after = (
        sum(p["accuracy"] for p in cli("inspect", folder, *more).json["files"][0]["parties"])
        for more in (["--json"], ["--json", "--labels", tmp_path / "sheet.csv"])
    )
    assert after < before


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (sheet([0]), "no label that the deal lacks"),
        (sheet([7], labels=[""] * 8), "no label that the deal lacks"),
        (sheet([7], labels=["cow"] * 8), "Write each label as one of the classes"),
        (b"id,label\nother,cat\n", "none of its ids"),
        (b"", "no rows of data"),
    ],
)
def test_a_file_that_adds_nothing_is_refused(tmp_path, content, message):
    deal = new_deal("Pets", with_label_file(read(PETS), "first.csv", sheet([0])))
    with pytest.raises(InputError, match=message) as refused:
        AddLabels(FileStore(tmp_path), ("sheet.csv", content)).apply(deal)
    assert not refused.value.remedies
    with pytest.raises(InputError, match="typed shares"):
        typed = replace(deal, source=typed_shares({"a": 1, "b": 1}))
        AddLabels(FileStore(tmp_path), ("sheet.csv", content)).apply(typed)


@pytest.fixture
def uploaded(home):
    """Upload files, and return a function that applies a change to the deal."""
    workspace = Workspace(home)

    def upload(files):
        deal_id = uploaded_deal(workspace, {k: as_bytes(v) for k, v in files.items()}).id

        def change(kind, *fields):
            own = () if kind is AddLabels else (True,)
            return workspace.apply(deal_id, kind(workspace.files(deal_id), *own, *fields)).deal

        return change

    return upload


FEW = [*ANN.truth[:5], *[""] * 35]


@pytest.mark.parametrize("where", ["a file", "a stated file", "the parties' files"])
def test_added_labels_displace_none_and_outlast_corrections(uploaded, where):
    if where == "the parties' files":
        change = uploaded(each(THREE, lambda x: csv(x.frame().assign(label=FEW))))
    else:
        change = uploaded(PETS | {"labels.csv": csv({"id": ANN.ids, "label": FEW})})
    if where == "a stated file":
        change(ResetFile, "labels", "labels")
    deal = change(AddLabels, ("labels.csv", sheet(range(5, 10))))
    other = ANN.classes[ANN.y[0] - 1]
    second = ("labels.csv", sheet([0, 10, 11], 0.5, [other, *ANN.truth[1:]]))
    assert AddLabels(None, second).describe(deal) == "Add 2 labels and change 1"
    assert change(AddLabels, second).source.digest == with_label_file(deal.source, *second).digest
    change(RenameParty, "ann", "Anna")
    found = change(ListCorrection, "drop", "bob", True).predictions
    assert found.labels.tolist() == [ANN.classes.index(other), *ANN.y[1:12], *[-1] * 28]
    assert (found.parties, found.chosen_count) == (("Anna", "cyd"), 8)


def test_added_labels_are_not_mapped_like_the_first_ones(uploaded):
    truth = DIGITS["ann"].y
    files = each(DIGITS, lambda x: csv({"id": x.ids, **x.columns("p_{}")}))
    change = uploaded(files | {"labels.csv": csv({"id": ANN.ids[:9], "label": truth[:9] + 1})})
    change(SetCorrections, {"label_map": {"1": "0", "2": "1", "3": "2"}})
    deal = change(AddLabels, ("sheet.csv", sheet(range(20), labels=truth)))
    assert deal.predictions.labels[:20].tolist() == truth[:20].tolist()


def test_added_labels_that_contradict_a_guess_are_taken_with_a_warning(uploaded):
    files = each(BITS, lambda x: csv({"id": x.ids, "score": x.p[:, 1]}))
    change = uploaded(files | {"bob.csv": csv({"id": ANN.ids, "score": BITS["bob"].p[:, 0]})})
    deal = change(AddLabels, ("sheet.csv", sheet(range(40), labels=TRUTH)))
    assert deal.predictions.label_count == 40 and uploads_of(deal).applied
    assert "'bob' is right on" in warnings_text(deal.predictions)


def test_labels_wait_until_refused_files_are_corrected(uploaded):
    change = uploaded(PETS)
    assert not uploads_of(change(SetCorrections, {"label_map": {"a": "b"}})).applied
    with pytest.raises(InputError, match="one of the deal's files is refused"):
        change(AddLabels, ("sheet.csv", sheet([0])))


@pytest.mark.parametrize("others", [{}, BARE], ids=["alone", "beside other parties"])
def test_a_party_may_call_its_score_chance(others):
    def scores(name):
        chances = [0, *BITS[name].p[1:, 1].round(4)]
        return csv({"id": IDS, "label": TRUTH, "chance": chances})

    found = read({"dee.csv": scores("ann"), "eve.csv": scores("bob")} | others)
    assert {"dee", "eve"} <= set(found.parties)
    assert found.chances is None
