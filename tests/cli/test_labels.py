import csv
import io

import pytest

from bbshare_core import make_predictions, new_deal, read_predictions, save_deal, typed_shares
from bbshare_core.paths import SAMPLE_DATA
from tests.strategies import HOSTILE_NAMES, coarse_predictions

INSURERS = SAMPLE_DATA / "insurers"


def rows_of(path):
    return list(csv.reader(io.StringIO(path.read_text("utf-8-sig"))))


def fill(path, label, most):
    rows = rows_of(path)
    for row in [row for row in rows if not row[1]][:most]:
        row[1] = label
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def test_a_sheet_keeps_the_labels_so_far_and_drops_rows_that_were_left_empty(cli, tmp_path):
    sheet = tmp_path / "sheet.csv"
    assert cli("labels", INSURERS, "--count", 40, "--out", sheet).code == 0
    header, *rows = rows_of(sheet)
    assert header == ["id", "label", "chance"]
    assert [(bool(label), bool(chance)) for _, label, chance in rows] == (
        [(True, False)] * 300 + [(False, True)] * 40
    )
    assert read_predictions(INSURERS, labels=sheet).digest == read_predictions(INSURERS).digest

    fill(sheet, "died", 25)
    earlier = {tuple(row) for row in rows_of(sheet) if row[1]}
    assert cli("labels", INSURERS, "--labels", sheet, "--count", 30, "--out", sheet).code == 0
    assert {tuple(row) for row in rows_of(sheet)[:-30]} == earlier
    assert len({row[0] for row in rows_of(sheet)}) == 1 + 325 + 30
    assert cli("settle", INSURERS, "--labels", sheet, "--json").json["chosen_labels"] == 25


def test_labels_are_never_overwritten(cli, tmp_path):
    sheet, other = tmp_path / "sheet.csv", tmp_path / "budget.csv"
    cli("labels", INSURERS, "--count", 40, "--out", sheet)
    assert cli("labels", INSURERS, "--count", 20, "--seed", 1, "--out", sheet).code == 0
    fill(sheet, "died", 3)
    other.write_text("item,cost\npaper,12\n")
    for path, cause in ((sheet, "3 labels that the new sheet would lose"), (other, "is no sheet")):
        before = path.read_bytes()
        assert cause in cli("labels", INSURERS, "--count", 5, "--out", path).err
        assert path.read_bytes() == before


def test_a_saved_deal_with_hostile_names_takes_its_sheet_back(cli, tmp_path):
    ids, saved, sheet = [*HOSTILE_NAMES, "-1", "@a, b"], tmp_path / "a.bbshare", tmp_path / "s.csv"
    tables = coarse_predictions(0, cases=len(ids), classes=2).probabilities
    save_deal(new_deal("A", make_predictions(tables, case_ids=ids, classes=["=no", "yes"])), saved)
    cli("labels", saved, "--count", len(ids) - 1, "--out", sheet)
    fill(sheet, "'=no", len(ids))
    assert cli("labels", saved, "--labels", sheet, "--count", 1, "--out", sheet).code == 0
    assert [row[1] for row in rows_of(sheet)[1:]] == ["'=no"] * (len(ids) - 1) + [""]
    assert "'=1+1" in [row[0] for row in rows_of(sheet)]


@pytest.mark.parametrize(
    ("count", "name", "words"),
    [(0, "s.csv", "from 1 to 2,700"), (2_701, "s.csv", "from 1 to 2,700"), (5, "s.xlsx", "CSV")],
)
def test_a_bad_request_writes_nothing(cli, tmp_path, count, name, words):
    outcome = cli("labels", INSURERS, "--count", count, "--out", tmp_path / name)
    assert (outcome.code, words in outcome.err) == (2, True)
    assert not (tmp_path / name).exists()


def test_typed_shares_have_no_cases_to_label(cli, tmp_path):
    save_deal(new_deal("Typed", typed_shares({"a": 1, "b": 2})), saved := tmp_path / "t.bbshare")
    assert "typed shares" in cli("labels", saved, "--count", 5, "--out", tmp_path / "s.csv").err


def test_several_files_of_labels_combine_and_a_changed_label_is_named(cli, tmp_path):
    first, second, saved = tmp_path / "a.csv", tmp_path / "b.csv", tmp_path / "d.bbshare"
    first.write_text("id,label\n1,died\n2,survived\n")
    second.write_text("id,label\n3,survived\n")
    both = "--labels", first, "--labels", second
    files = sorted(set(INSURERS.iterdir()) - {INSURERS / "labels.csv"})
    assert (
        "3 labels so far"
        in cli("labels", *files, *both, "--count", 5, "--out", tmp_path / "s.csv").out
    )
    cli("settle", *files, *both, "--save", saved)
    second.write_text("id,label\n1,survived\n")
    changed = "changed 1 label: case '1' from 'died' to 'survived'"
    assert changed in cli("settle", saved, "--labels", second).err
    second.write_text("id,label,chance\n4,survived,0.1\n5,dide,0.1\n")
    for source in (files, [saved]):
        assert "id '5': no class matches" in cli("settle", *source, "--labels", second).err


def test_the_command_says_how_much_money_is_uncertain(cli, tmp_path):
    out = cli("labels", INSURERS, "--count", 5, "--out", tmp_path / "s.csv").out
    assert "Under 'skill', the missing labels leave about" in " ".join(out.split())
