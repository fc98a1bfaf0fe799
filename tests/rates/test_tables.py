import numpy as np
import pandas as pd
import pytest

from bbshare_core.errors import InputError
from bbshare_core.rates.bayes.plan import make_plan
from bbshare_core.rates.columns import suggest_columns
from bbshare_core.rates.generator import generate, resized
from bbshare_core.rates.presets import FARMS, PRESETS, preset_study
from bbshare_core.rates.setup import ColumnChoice
from bbshare_core.rates.tables import INTERCEPT, study_from_tables
from bbshare_core.tables.features import UserTable


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 120))
    y = 3 + 2 * a - b + rng.normal(size=120) * np.repeat([1, 2], 60)
    return pd.DataFrame({"party": np.repeat(["North", "South"], 60), "a": a, "b": b, "y": y})


def study_of(frame, **columns):
    return study_from_tables([UserTable("all.csv", frame)], ColumnChoice(**columns))


def apart(frame):
    return [
        UserTable(f"{n}.csv", rows.drop(columns="party"), party=n)
        for n, rows in frame.groupby("party")
    ]


def test_one_table_and_one_per_party_give_the_same_study(frame):
    together, separate = study_of(frame), study_from_tables(apart(frame), ColumnChoice())
    assert together.parameters == separate.parameters == (INTERCEPT, "a", "b")
    assert together.parties == separate.parties == ("North", "South")
    assert together.valuation.gains == pytest.approx(separate.valuation.gains)
    assert together.valuation.joint_posterior.mean[1:] == pytest.approx([2, -1], abs=0.3)
    assert together.warnings == together.notes == ()


def test_capitals_in_headers_and_odd_spaces_in_names_do_not_matter(frame):
    north, south = apart(frame)
    capitals = UserTable(south.name, south.frame.rename(columns=str.upper), party=south.party)
    study = study_from_tables([north, capitals], ColumnChoice(target="Y"))
    assert study.valuation.gains == pytest.approx(study_of(frame).valuation.gains)
    frame["party"] = ["North\xa0lab", *["North lab "] * 59, *["South"] * 60]
    assert study_of(frame).parties == ("North lab", "South")


@pytest.mark.parametrize("model", ["mean", "linear", "logistic"])
def test_units_and_offsets_change_nothing(frame, model):
    other = frame.assign(a=frame.a * 1e5 + 1.7e9, b=frame.b * 1e-9, y=frame.y * 1e6 + 5e8)
    if model == "logistic":
        frame["y"] = other["y"] = np.where(frame.y > 3, "yes", "no")
    first, second = study_of(frame, model=model), study_of(other, model=model)
    assert second.valuation.shapley == pytest.approx(first.valuation.shapley, rel=1e-6)
    assert (make_plan(second.standing).extra == make_plan(first.standing).extra).all()


def test_notes_report_what_is_left_out(frame):
    frame = frame.assign(patient_id=range(120), remark="fine", year=2024)
    frame.loc[[0, 1], "a"], frame.loc[70, "party"] = np.nan, None
    study = study_of(frame)
    assert study.standing.counts.tolist() == [58, 59]
    assert study.notes == (
        "Not used as features (named like an id): 'patient_id'.",
        "Not used as features (not numbers): 'remark'.",
        "Not used as features (constant): 'year'.",
        "Rows with an empty cell are left out: 2 of 'North', 1 of no party.",
    )


def test_categories_become_indicators_and_numbered_parties_stay_whole(frame):
    frame = frame.assign(soil=["clay", "sand", "loam"] * 40, party=np.repeat([1.0, 2.0], 60))
    study = study_of(frame, features=("a", "soil"))
    assert study.parameters == (INTERCEPT, "a", "soil = loam", "soil = sand")
    assert study.parties == ("1", "2")


def test_a_feature_that_one_party_never_varies_has_no_limit(frame):
    frame.loc[:59, "b"] = 0.7
    study = study_of(frame)
    assert f"'North' ('{INTERCEPT}' and 'b') cannot determine" in study.warnings[0]
    assert not make_plan(study.standing).lasting


@pytest.mark.parametrize(
    ("change", "columns", "message"),
    [
        (lambda f: f.assign(b=5), {"features": ("a", "b")}, "feature 'b': it is constant"),
        (lambda f: f.assign(c=1 - 2 * f.a), {}, "features 'a' and 'c': they are collinear"),
        (lambda f: f.assign(y=1), {}, "target 'y': it is constant"),
        (lambda f: f.iloc[57:], {}, r"party 'North': it has too few rows \(3\)"),
        (lambda f: f.iloc[59:61], {}, "2 rows in all are too few"),
        (lambda f: f.iloc[:60], {}, "there is 1 party"),
        (lambda f: f.assign(party=np.arange(120) % 13), {}, "there are 13 parties"),
        (lambda f: f.assign(a=["ten", *f.a[1:]]), {}, "column 'a', row 1 .*'ten' is not a number"),
        (lambda f: f.assign(a=[np.inf, *f.a[1:]]), {}, "'inf' is not a number"),
        (lambda f: f.assign(a=f.a.where(f.party == "North")), {}, "'South': every one of its"),
        (lambda f: f, {"model": "logistic"}, "needs two different values"),
        (lambda f: f, {"target": "z"}, "all.csv: it has no column 'z'"),
        (lambda f: f, {"features": ("a", "y")}, "column 'y': it is chosen twice"),
        (lambda f: f, {"features": (), "intercept": False}, "0 parameters"),
        (lambda f: f.rename(columns={"party": "site"}), {}, "is the only table"),
        (lambda f: f.rename(columns={"y": "price"}), {}, "no column is chosen as the one"),
    ],
)
def test_bad_tables_get_a_clear_message(frame, change, columns, message):
    with pytest.raises(InputError, match=message):
        _ = study_of(change(frame), **columns).standing


def test_the_form_guesses_columns_and_drops_a_guessed_party_when_tables_are_added(frame):
    frame = frame.rename(columns={"party": "site", "y": "price"})
    one = UserTable("one.csv", frame)
    guess = suggest_columns([one], ColumnChoice())
    assert guess == ColumnChoice(model="linear", target="price", party="site")
    assert suggest_columns([one, UserTable("two.csv", frame)], guess) == guess.edited(party=None)


@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_has_a_clean_plan_with_something_to_do(name):
    study = preset_study(name)
    plan = make_plan(study.standing)
    assert plan.extra.sum() > 0
    assert study.warnings == plan.warnings == ()


def test_generated_information_follows_noise_and_design():
    large = [party.edited(rows=10_000) for party in FARMS.parties]
    fisher = generate(FARMS.edited(parties=large)).standing.fisher
    for party, matrix in zip(large, fisher, strict=True):
        assert np.diag(matrix) == pytest.approx(np.square(party.design) / party.noise**2, rel=0.08)


def test_resizing_keeps_the_other_parties_rows():
    before, after = generate(FARMS), generate(resized(FARMS, 7, 3))
    assert after.parties == (*before.parties, "Party 6", "Party 7")
    assert (after.samples[0].y == before.samples[0].y).all()


def test_one_table_under_two_names_is_warned_of(frame):
    copy = frame[frame.party == "South"][::-1].assign(party="West")
    warnings = study_of(pd.concat([frame, copy])).warnings
    assert warnings[0].startswith("'South' and 'West' have the same rows.")
