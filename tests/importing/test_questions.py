"""A doubtful reading is a question, and its first answer, followed literally, is the right one."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings

from bbshare_core import InputError, read_predictions
from bbshare_core.cli.inputs import Inputs
from bbshare_core.cli.proposals import options_for
from bbshare_core.importing import pipeline
from bbshare_core.importing.proposals import proposals_in
from tests.importing.samples import (
    BINARY,
    BITS,
    DIGITS,
    THREE,
    assert_same,
    clean,
    csv,
    each,
    npy,
    parties,
    read,
    reading,
    refusal,
    warnings_text,
    write_all,
)
from tests.strategies import seeds

INPUTS = Path(__file__).with_name("inputs")
ANN, BOB = THREE["ann"], THREE["bob"]


def offered(error):
    """Return the options of each answer that a terminal shows, as a shell would split them."""
    return [shlex.split(line) for line in re.findall(r"(?m)^    Use (.*)$", error)]


def answered(cli, *paths):
    """Inspect the files, taking the first answer if there is a question. Every answer must work."""
    result = cli("inspect", *paths, "--json")
    if result.code == 0:
        return result.json
    answers = [cli("inspect", *paths, *options, "--json") for options in offered(result.err)]
    assert answers and all(answer.code == 0 for answer in answers), result.err
    return answers[0].json


@pytest.mark.parametrize(
    ("folder", "accuracies", "cause"),
    [
        ("spark-frequency-order", [0.95, 0.85], None),
        ("repeated-id-unrecognised", [0.9667, 0.8167], "'STUDENTID' looks like a key"),
        ("percent-header-below-1", [0.98, 0.98], None),
        ("headerless-label-confidence", [0.925, 0.875], "may be the confidence"),
        ("one-column-rare-class-first", [0.9667, 0.9333], "the probability of 'fraud'"),
        ("code-page", [0.95, 0.8, 0.725], "no label and no other party has"),
        ("openml-correct-column", [0.9333, 0.8667], None),
        ("oof-named-target", [0.95, 1.0], None),
        ("isic-truth-weights", [0.9333, 0.8], None),
        ("crowd-task-worker-label", [0.9333, 0.8, 0.8333], "'task' looks like a key"),
        ("glue-index-labels", [0.9333, 0.95], "which number is which"),
    ],
)
def test_a_small_input(cli, folder, accuracies, cause):
    asked = cli("inspect", INPUTS / folder)
    assert cause in asked.err if cause else asked.code == 0
    report = answered(cli, INPUTS / folder)
    found = [party["accuracy"] for file in report["files"] for party in file["parties"]]
    assert found == pytest.approx(accuracies, abs=1e-4)


def test_arff_files_with_the_truth_under_correct(cli):
    report = answered(cli, *sorted((INPUTS / "openml-arff").iterdir()))
    found = [file["parties"][0]["accuracy"] for file in report["files"]]
    assert found == pytest.approx([0.9333, 0.8667], abs=1e-4)


def test_a_vote_that_is_never_a_label_may_mean_no_answer(cli):
    assert "It may mean no answer" in cli("inspect", INPUTS / "abstain-minus-one").err
    assert answered(cli, INPUTS / "abstain-minus-one")["classes"] == ["0", "1"]


def test_a_file_that_is_given_as_a_party_holds_predictions(cli):
    folder = INPUTS / "named-party-stays-labels"
    report = cli("inspect", *(f"{x}={folder / f'{x}_preds.txt'}" for x in "AB"), "--json").json
    assert [file["parties"][0]["scale"] for file in report["files"]] == ["hard labels"] * 2


def with_bob(columns, made=THREE, **options):
    return clean(made) | {"bob.csv": csv(columns, **options)}


def apart(made, write, suffix="csv"):
    return each(made, write, suffix) | {"labels.csv": csv({"label": made["ann"].truth})}


def visits(x, shuffle=False):
    keys = {"pupil": np.arange(40) // 2 + 700, "term": ["spring", "autumn"] * 20}
    frame = pd.DataFrame(keys | x.columns())
    return frame.sample(frac=1, random_state=0) if shuffle else frame


def stores(x):
    return pd.DataFrame({"store": np.arange(40) // 8 + 5, "week": np.arange(40) % 8} | x.columns())


DATES = pd.date_range("2024-01-01", periods=40)
ROLLED = [1, 2, 0]
# {what happened: (the files, the parties that they hold, words of the question)}
QUESTIONS = {
    "bare columns in another order": (
        apart(DIGITS, lambda x: npy(x.p), "npy") | {"bob.npy": npy(DIGITS["bob"].p[:, ROLLED])},
        DIGITS,
        "'bob' is right on",
    ),
    "pandas numbered columns in another order": (
        apart(DIGITS, lambda x: csv(x.p)) | {"bob.csv": csv(DIGITS["bob"].p[:, ROLLED])},
        DIGITS,
        "if its columns were '1', '2' and '0'",
    ),
    "one column for the other class": (
        with_bob({"id": BOB.ids, "score": BINARY["bob"].p[:, 0]}, BINARY),
        BINARY,
        "the probability of 'no'",
    ),
    "numbers as labels, in another order than the columns": (
        each(THREE, lambda x: csv(x.columns()))
        | {"labels.csv": csv({"label": np.array(ROLLED)[ANN.y]})},
        THREE,
        "do not seem to count the class columns",
    ),
    "labels from 1": (
        each(THREE, lambda x: csv(x.columns())) | {"labels.csv": csv({"label": ANN.y + 1})},
        THREE,
        "may count from 1",
    ),
    "labels in another language": (
        each(THREE, lambda x: csv(x.columns()))
        | {"labels.csv": csv({"label": np.array(["Vogel", "Katze", "Hund"])[ANN.y]})},
        THREE,
        "no class matches",
    ),
    "one class misspelled": (
        with_bob(BOB.frame().rename(columns={"cat": "kat"})),
        THREE,
        "'bob' has class 'kat'",
    ),
    "classes in another language": (
        with_bob({"id": BOB.ids, "Hund": BOB.p[:, 2], "Vogel": BOB.p[:, 0], "Katze": BOB.p[:, 1]}),
        THREE,
        "no label and no other party has",
    ),
    "headers that the predicted label contradicts": (
        with_bob(BOB.frame().rename(columns={"cat": "dog", "dog": "cat"}).assign(pred=BOB.top)),
        THREE,
        "its predicted label, 'pred'",
    ),
    "a key of two columns, in another order": (
        each(THREE, lambda x: csv(visits(x).assign(label=x.truth)))
        | {"bob.csv": csv(visits(BOB, shuffle=True))},
        THREE,
        "looks like a key",
    ),
    "an id that is unique only with another column": (
        each(THREE, lambda x: csv(visits(x).assign(label=x.truth)).replace("pupil", "id")),
        THREE,
        "repeats id",
    ),
    "dates as the key, in another order": (
        each(THREE, lambda x: csv(x.frame().drop(columns="id").assign(date=DATES)))
        | {"bob.csv": csv(pd.DataFrame(BOB.columns() | {"date": DATES})[::-1])},
        THREE,
        "'date' looks like a key",
    ),
    "a feature between the classes": (
        with_bob(
            BOB.frame().assign(bmi=np.linspace(0.1, 0.9, 40))[["id", "bird", "bmi", "cat", "dog"]]
        ),
        THREE,
        "Its other columns: 'id' (id)",
    ),
    "logits against a reference class": (
        with_bob({"id": BOB.ids} | {k: np.log(v / BOB.p[:, 0]) for k, v in BOB.columns().items()}),
        THREE,
        "'bird' is named after a class",
    ),
    "an id of the party's own, beside the shared one": (
        with_bob(BOB.frame().assign(id=range(500, 540), record=BOB.ids)[::-1]),
        THREE,
        "no case is in every file",
    ),
    "labels with an id of the host's own": (
        each(THREE, lambda x: csv(x.frame().drop(columns="label")))
        | {"labels.csv": csv({"id": range(500, 540), "code": ANN.ids, "label": ANN.truth})},
        THREE,
        "none of its ids",
    ),
    "two sets of columns that sum to 1": (
        with_bob(BOB.frame().assign(low=(low := np.linspace(0.1, 0.9, 40)), high=1 - low)),
        THREE,
        "several sets of columns",
    ),
    "a key of two columns of few numbers": (
        each(THREE, lambda x: csv(stores(x).assign(label=x.truth)))
        | {"bob.csv": csv(stores(BOB)[::-1])},
        THREE,
        "'week' and 'store' look like a key",
    ),
    "an id that only counts the rows, beside the key": (
        each(THREE, lambda x: csv(x.frame().assign(specimen=x.ids, id=range(40))))
        | {"bob.csv": csv(BOB.frame()[::-1].assign(specimen=BOB.ids[::-1], id=range(40)))},
        THREE,
        "'specimen' looks like a key",
    ),
    "the truth, a predicted label and its confidence, under unknown names": (
        apart(BINARY, lambda x: csv({"churn": x.truth, "R": x.top, "RC": x.p.max(axis=1)})),
        BINARY,
        "may be the confidence in the class that 'R' names",
    ),
    "a score with its interval": (
        apart(
            BITS, lambda x: csv({"risk": (p := x.p[:, 1]), "risk_low": p / 2, "risk_top": p**0.5})
        ),
        BITS,
        "do not sum to 1",
    ),
    "a summary among the parties": (
        clean() | {"Summary.csv": csv({"id": ["ann", "bob"], "score": [0.91, 0.85]})},
        THREE,
        "may be no party",
    ),
    "positive logits": (
        with_bob({"id": BOB.ids, **{k: np.log(v) + 9 for k, v in BOB.columns().items()}}),
        THREE,
        "do not sum to 1",
    ),
    "a predicted number and its confidence, without a header": (
        apart(BITS, lambda x: csv({"top": x.top, "sure": x.p.max(axis=1)}, header=False)),
        BITS,
        "disagree",
    ),
    "fractions under a header that says percent": (
        apart(BITS, lambda x: csv({"risk (%)": x.p[:, 1]})),
        BITS,
        "its header says percent",
    ),
    "models side by side, with two columns that could be the target": (
        {
            "all.csv": csv(
                {"late": BITS["ann"].y, "member": [0, 1] * 20, "paid": 1 - BITS["ann"].y}
                | {name: x.p[:, 1] for name, x in BITS.items()}
            )
        },
        BITS,
        "'late' (not used)",
    ),
    "a table of features among the predictions": (
        clean() | {"features.csv": csv(np.random.default_rng(0).normal(size=(40, 5)))},
        THREE,
        "Leave out 'features'",
    ),
    "labels among features": (
        each(DIGITS, lambda x: csv(x.p))
        | {"labels.csv": csv({"kind": DIGITS["ann"].y, "rooms": [0, 1] * 20})},
        DIGITS,
        "which of 'kind' and 'rooms'",
    ),
}


@pytest.mark.parametrize("name", QUESTIONS)
def test_the_first_answer_gives_the_right_reading(cli, tmp_path, monkeypatch, name):
    files, made, words = QUESTIONS[name]
    folder = write_all(tmp_path / "files", files)
    asked = cli("settle", folder)
    assert asked.code == 2 and words in asked.err and offered(asked.err)
    results, read_files = [], Inputs.read

    def recorded(*arguments, **options):
        results.append(read_files(*arguments, **options))
        return results[-1]

    monkeypatch.setattr(Inputs, "read", recorded)
    assert all(cli("settle", folder, *options).code == 0 for options in offered(asked.err))
    assert_same(results[0].result(), made)


def test_a_bare_array_that_lacks_a_class_is_offered_the_classes_that_fit():
    two = BOB.p[:, [0, 2]] / BOB.p[:, [0, 2]].sum(axis=1, keepdims=True)
    files = each(THREE, lambda x: csv(x.columns())) | {"bob.csv": csv(two, header=False)}
    assert offered(refusal(files)) == [["--classes", "bob=bird,dog"]]


def test_columns_that_one_party_counts_from_0_are_offered_the_others_numbers():
    files = each(parties(("1", "2", "3")), lambda x: csv(x.columns())) | {"bob.csv": csv(BOB.p)}
    assert offered(refusal(files)) == [["--classes", "bob=1,2,3"]]


@pytest.mark.parametrize(
    ("files", "made"),
    [
        (apart(BITS, lambda x: csv({"pred": 1 - 2 * x.p.argmax(axis=1)})), BITS),
        ({"all.csv": csv({"species": ANN.truth} | {k: x.top for k, x in THREE.items()})}, THREE),
    ],
)
def test_the_first_answer_for_hard_labels(files, made):
    first = proposals_in(reading(files).problem)[0]
    assert_same(read(files, **vars(first.corrections)), made, hard=True)


def test_an_unknown_predicted_label_may_mean_no_answer():
    files = with_bob({"id": BOB.ids, "pred": ["unsure", "unsure", *BOB.top[2:]]})
    ways = [["--label-map", "unsure=", way] for way in ("--common-cases", "--partial")]
    assert offered(refusal(files)) == ways
    assert list(read(files, label_map={"unsure": ""}, common_cases=True).case_ids) == BOB.ids[2:]


def test_an_answer_that_contradicts_the_evidence_says_so():
    keep = proposals_in(reading(QUESTIONS["a key of two columns, in another order"][0]).problem)[-1]
    assert keep.is_doubtful and "'bob' agrees with the other parties only at chance" in keep.outcome


def test_large_files_get_the_answers_untried(monkeypatch):
    monkeypatch.setattr(pipeline, "TRIAL_BYTES", 0)
    first, keep = proposals_in(reading(QUESTIONS["one column for the other class"][0]).problem)
    assert (list(options_for(first.corrections)), first.outcome) == (
        ["--classes", "bob=yes,no"],
        "",
    )
    assert keep.keeps


def test_named_columns_that_the_labels_contradict_are_kept_with_a_warning_and_an_offer():
    found = reading(with_bob(BOB.frame().rename(columns={"cat": "dog", "dog": "cat"})))
    np.testing.assert_allclose(found.result().probabilities[1], BOB.p[:, [0, 2, 1]])
    assert "if its columns were 'bird', 'cat' and 'dog'" in warnings_text(found.result())
    assert [list(options_for(x.corrections)) for x in found.proposals] == [
        ["--classes", "bob=bird,cat,dog"]
    ]


@pytest.mark.parametrize("header", ["p{}", "V{}", "{}"])
@pytest.mark.parametrize("labelled", [False, True])
def test_each_files_own_predicted_labels_name_its_columns(header, labelled):
    def write(x):
        order = np.roll([0, 1, 2], int(x.p[0, 0] * 1000))
        cells = list(map(str, x.p[:, order].tolist())) if header == "p{}" else None
        numbered = {header.format(i): x.p[:, k] for i, k in enumerate(order)}
        truth = {"label": x.truth} if labelled else {}
        return csv({"predicted": x.top} | truth | ({"probability": cells} if cells else numbered))

    assert_same(read(each(THREE, write)), THREE, labelled=labelled)


@pytest.mark.parametrize(("header", "respell"), [("VERDICT", str), ("pred", str.upper)])
def test_a_predicted_label_under_another_name_or_spelling_names_the_columns(header, respell):
    said = [respell(name) if row % 3 else name for row, name in enumerate(BOB.top)]
    bob = {header: said, "probability": list(map(str, BOB.p[:, ROLLED].tolist()))}
    assert_same(read(with_bob(bob)), THREE)


def test_labels_beside_blank_scores_do_not_become_predictions():
    bob = {"id": BOB.ids, "label": BITS["bob"].y, "risk (%)": np.nan}
    assert "every value in 'risk (%)' is NaN or blank" in refusal(with_bob(bob, BITS))


def test_a_predicted_label_that_has_nothing_to_do_with_the_scores():
    unrelated = BOB.frame().assign(pred=np.random.default_rng(0).permutation(BOB.top))
    assert "is its top class in only" in refusal(with_bob(unrelated.rename(columns=str.upper)))


def test_a_predicted_label_may_have_another_threshold():
    x = BINARY["bob"]
    eager = np.where(x.p[:, 1] > 0.05, "yes", "no")
    assert_same(read(with_bob(x.frame().assign(pred=eager), BINARY)), BINARY)


def test_folds_and_percentiles_that_differ_between_files_are_no_keys():
    def write(x):
        ranks = x.p[:, 1].argsort().argsort()
        return csv({"part": (ranks * 7) % 8, "percentile": ranks // 2, "score": x.p[:, 1]})

    assert_same(read(apart(BITS, write)), BITS)


def test_minus_1_is_a_class_where_the_labels_have_it():
    made = parties(("-1", "0", "1"))
    assert_same(read(apart(made, lambda x: csv({"pred": x.top}))), made, hard=True)


def test_weak_and_constant_models_beside_a_target_of_any_name():
    y, rng = BITS["ann"].y, np.random.default_rng(0)
    scores = {"good": BITS["ann"].p[:, 1], "noise": rng.random(40), "prior": np.full(40, 0.3)}
    found = read({"oof.csv": csv({"churned": y} | scores)})
    assert found.parties == tuple(scores) and found.labels.tolist() == y.tolist()


def test_percentages_under_1_without_a_unit_are_warned_of():
    low = np.random.default_rng(0).random((3, 200)) / 100
    files = {f"{i}.csv": csv({"score": p * (100 if i == 1 else 1)}) for i, p in enumerate(low)}
    assert [w[:3] for w in read(files).warnings if "are percentages" in w] == ["'1'"]


def test_every_unused_column_is_listed():
    extra = {f"x{number}": np.arange(40) % 7 for number in range(30)}
    labels = csv({"id": ANN.ids, "label": ANN.truth, "remark": "fine"})
    text = warnings_text(read(with_bob(BOB.frame().assign(**extra)) | {"labels.csv": labels}))
    assert all(f"'{name}'" in text for name in [*extra, "remark"])


def test_a_final_full_stop_makes_no_class():
    assert_same(read(clean() | {"labels.csv": csv({"label": [f"{y}." for y in ANN.truth]})}), THREE)


def test_the_python_function_raises_the_question(tmp_path):
    with pytest.raises(InputError, match="name the columns after their classes"):
        read_predictions(write_all(tmp_path, QUESTIONS["one column for the other class"][0]))


def disturbed(seed):
    """Return files in which bob's classes, rows or scale are not the others', and the truth."""
    rng = np.random.default_rng(seed)
    count = int(rng.choice([2, 2, 3, 5, 10]))
    names = list(map(str, range(count))) if rng.integers(2) else [f"k{c}" for c in "abcdefghij"]
    made = parties(names[:count], cases=int(rng.choice([100, 300])), seed=seed)
    layout = rng.choice(["named", "bare", "predicted", "ids", "key", "single"][: 5 + (count == 2)])
    fault = rng.choice(["classes", "rows", "scale"])

    def write(x, fault=None):
        p, rows = x.p, np.arange(len(x.y))
        if fault == "classes":
            moved = rng.permutation(count)[: rng.integers(2, count + 1)]
            p = p.copy()
            p[:, moved] = p[:, np.roll(moved, 1)]
        elif fault == "rows":
            rows = rng.permutation(rows)
        elif fault == "scale":
            offsets = -np.log(p[:, :1]) if layout == "single" else rng.normal(size=(len(p), 1))
            logits = np.log(p) + offsets
            p = [100 * p, np.log(p), logits][rng.integers(3)]
        columns = dict(zip(x.classes, p.T, strict=True))
        columns = {
            "predicted": {"predicted": x.top, "probability": list(map(str, p.tolist()))},
            "ids": {"id": x.ids} | columns,
            "key": {"ward": np.arange(len(p)) // 2 + 100, "bed": ["A", "B"] * (len(p) // 2)}
            | columns,
            "single": {"score": p[:, 1]},
        }.get(layout, columns)
        return csv(pd.DataFrame(columns).iloc[rows], header=layout != "bare")

    files = each(made, write) | {"bob.csv": write(made["bob"], fault)}
    if layout == "bare":
        files["classes.txt"] = "\n".join(made["ann"].classes)
    return files | {"labels.csv": csv({"id": made["ann"].ids, "label": made["ann"].truth})
                    if layout == "ids" else csv({"label": made["ann"].truth})}, made  # fmt: skip


@pytest.mark.slow
@settings(max_examples=150)
@given(seeds)
@example(70439)  # two of ten classes are swapped, which leaves their columns just above chance
def test_a_disturbed_party_is_read_rightly_or_named(seed):
    files, made = disturbed(seed)
    found = reading(files)
    if found.problem:
        assert "bob" in str(found.problem)
    elif not any(re.match("'bob' (agrees|is right|ranks|gives)", w) for w in found.warnings):
        assert_same(found.result(), made)
