"""Parties that answer only some of the cases."""

import json

import numpy as np
import pandas as pd
import pytest

from bbshare_core import InputError, read_predictions
from bbshare_core.assurance.copies import label_copies
from bbshare_core.importing.corrections import Corrections
from bbshare_core.importing.proposals import added, proposals_in
from bbshare_core.storage.npz import write_npz
from tests.importing.samples import (
    BINARY,
    BITS,
    THREE,
    clean,
    csv,
    each,
    npy,
    npz,
    parties,
    read,
    reading,
    refusal,
    saved,
    warnings_text,
    write_all,
)

ANN, BOB = THREE["ann"], THREE["bob"]
# bob and cyd answer different cases, and cyd the fewer.
ANSWERED = {"ann": np.full(40, True), "bob": np.arange(40) % 4 > 0, "cyd": np.arange(40) % 4 == 0}


def gapped(made, name):
    return np.where(ANSWERED[name][:, None], made[name].p, np.nan)


def scores(made, name, pattern="{}"):
    return dict(zip(map(pattern.format, made[name].classes), gapped(made, name).T, strict=True))


def frame(made, name, **more):
    return pd.DataFrame({"id": made[name].ids, **more, **scores(made, name)})


def lists(made, name):
    return [None if np.isnan(row[0]) else row.tolist() for row in gapped(made, name)]


def votes(made, name, blank=""):
    return np.where(ANSWERED[name], made[name].top, blank)


def apart(write, suffix="csv"):
    return lambda made: {f"{name}.{suffix}": write(made, name) for name in made}


def wide(pattern):
    def write(made):
        columns = {k: v for name in made for k, v in scores(made, name, name + pattern).items()}
        return {"all.csv": csv({"id": ANN.ids, **columns})}

    return write


def long(made):
    return pd.concat([frame(made, name, party=name) for name in made])


def stack(made):
    return np.array([gapped(made, name) for name in made])


LAYOUTS = {
    "missing rows": apart(lambda m, n: csv(frame(m, n).dropna()[:: 1 if n == "ann" else -1])),
    "blank cells": apart(lambda m, n: csv(frame(m, n))),
    "NA beside features": apart(
        lambda m, n: csv(frame(m, n, bmi=np.arange(40) / 41, age=7), na_rep="NA")
    ),
    "a header of two rows": apart(
        lambda m, n: "Case,Scores,\n" + csv({"id": ANN.ids, **scores(m, n, "p_{}")})
    ),
    "semicolons": apart(lambda m, n: csv(frame(m, n), sep=";", decimal=",")),
    "a filtered index": apart(lambda m, n: csv(pd.DataFrame(scores(m, n)).dropna(), index=True)),
    "blank lines": apart(lambda m, n: csv(scores(m, n))),
    "own predicted labels": apart(lambda m, n: csv(frame(m, n, pred=votes(m, n)))),
    "logits": apart(lambda m, n: csv({k: np.log(v) + 1 for k, v in scores(m, n).items()})),
    "percent": apart(
        lambda m, n: csv({"id": ANN.ids} | {k: 100 * v for k, v in scores(m, n).items()})
    ),
    "lists in cells": apart(lambda m, n: csv({"id": ANN.ids, "probs": lists(m, n)})),
    "xlsx": apart(lambda m, n: saved(lambda f: frame(m, n).to_excel(f, index=False)), "xlsx"),
    "parquet": apart(lambda m, n: frame(m, n).to_parquet(), "parquet"),
    "parquet lists": apart(
        lambda m, n: pd.DataFrame({"id": ANN.ids, "probs": lists(m, n)}).to_parquet(), "parquet"
    ),
    "records": apart(lambda m, n: frame(m, n).to_json(orient="records"), "json"),
    "JSON lists": apart(lambda m, n: json.dumps({"id": ANN.ids, "probs": lists(m, n)}), "json"),
    "npy": apart(lambda m, n: npy(gapped(m, n)), "npy"),
    "npz": lambda m: {"all.npz": npz(probabilities=stack(m), parties=list(m))},
    "wide": wide("_prob_{}"),
    "wide without output words": wide("_{}"),
    "long": lambda m: {"all.csv": csv(long(m))},
    "long with missing rows": lambda m: {"all.csv": csv(long(m).dropna())},
}
BINARY_LAYOUTS = {
    "one column": apart(lambda m, n: csv({"id": ANN.ids, "score": gapped(m, n)[:, 1]})),
    "one column, no ids": apart(lambda m, n: csv({"score": gapped(m, n)[:, 1]})),
    "one column beside its label": apart(
        lambda m, n: csv({"id": ANN.ids, "pred": votes(m, n), "score": gapped(m, n)[:, 1]})
    ),
    "a label and its confidence": apart(
        lambda m, n: csv({"id": ANN.ids, "pred": votes(m, n), "conf": gapped(m, n).max(axis=1)})
    ),
    "one column each": lambda m: {
        "all.csv": csv({"id": ANN.ids, "y": m["ann"].y} | {n: gapped(m, n)[:, 1] for n in m})
    },
}
CASES = {name: (write, THREE) for name, write in LAYOUTS.items()}
CASES |= {f"two classes, {k}": (write, BITS) for k, write in (LAYOUTS | BINARY_LAYOUTS).items()}


@pytest.mark.parametrize("layout", CASES)
def test_gaps_are_refused_with_an_offer_that_reads_them(layout):
    write, made = CASES[layout]
    files = write(made) | {"labels.csv": csv({"id": ANN.ids, "label": made["ann"].y})}
    if layout.endswith(("index", "lines", "logits", "npy", "npz", "no ids")):
        files["labels.csv"] = csv({"id": range(40), "label": made["ann"].y})
    (offer,) = proposals_in(reading(files).problem)
    assert offer.corrections == Corrections(partial=True)
    assert "Coverage: bob 75.0%, cyd 25.0%." in offer.outcome and not offer.is_doubtful
    found = read(files, partial=True)
    assert found.parties == tuple(made) and found.labels.tolist() == made["ann"].y.tolist()
    np.testing.assert_allclose(found.sent(), stack(made), atol=1e-9)
    assert "copies" not in warnings_text(found)


@pytest.mark.parametrize("blank", ["", "NA", "-1", "unsure"])
@pytest.mark.parametrize("made", [THREE, BITS])
def test_a_vote_may_mean_no_answer(made, blank):
    files = {f"{n}.csv": csv({"id": ANN.ids, "pred": votes(made, n, blank)}) for n in made}
    files["labels.csv"] = csv({"id": ANN.ids, "label": made["ann"].truth})
    offer = next(x for x in proposals_in(reading(files).problem) if x.corrections.partial)
    found = read(files, **vars(offer.corrections))
    assert found.classes == made["ann"].classes
    np.testing.assert_array_equal(found.answered, list(ANSWERED.values()))


def test_minus_one_is_no_label_and_no_answer_at_once(cli, tmp_path):
    files = {f"{n}.csv": csv({"id": ANN.ids, "pred": votes(BITS, n, "-1")}) for n in BITS}
    files["labels.csv"] = csv({"id": ANN.ids, "label": [-1, *BITS["ann"].y[1:]]})
    arguments = ("inspect", write_all(tmp_path, files), "--label-map=-1=", "--partial")
    found = cli(*arguments, "--json").json
    assert (found["classes"], found["labelled_cases"]) == (["0", "1"], 39)
    assert [p["coverage"] for f in found["files"] for p in f["parties"]] == [1, 0.75, 0.25]
    assert "10 of 40 cases matched; coverage 25.0%" in cli(*arguments).out


@pytest.mark.parametrize(
    "files",
    [
        clean(),
        each(THREE, lambda x: csv({"id": x.ids, "pred": x.top})),
        each(BINARY, lambda x: csv(x.columns())) | {"bob.csv": "\n" + csv(BINARY["bob"].columns())},
        each(THREE, lambda x: csv(x.columns()))
        | {"bob.csv": csv(BOB.columns()).replace("\n", "\n\n")},
        clean() | {"bob.csv": csv(BOB.frame()[::-1])},
    ],
)
def test_complete_files_are_read_as_without_the_switch(files):
    with_switch, without = read(files, partial=True), read(files)
    assert (with_switch.digest, with_switch.warnings) == (without.digest, without.warnings)


def test_the_deal_has_every_case_that_someone_answered_in_any_order_of_files():
    files = {"ann.csv": csv(ANN.frame()[:30][::-1]), "bob.csv": csv(BOB.frame()[10:39])}
    files["cyd.csv"] = csv(THREE["cyd"].frame()[20:].assign(bird=np.nan, cat=np.nan, dog=np.nan))
    assert "NaN or blank" in refusal(files, partial=True)
    files["cyd.csv"] = csv(THREE["cyd"].frame()[20:39]) + "c039,cat,,,\n"
    found = read(files, partial=True)
    assert list(found.case_ids) == ANN.ids[:39] and found.labels.tolist() == ANN.y[:39].tolist()
    assert "Left out 1 case that no party answered: 'c039'." in found.warnings
    assert "'ann': It answered 30 of the 39 cases." in found.warnings
    assert read(dict(reversed(files.items())), partial=True).case_ids == found.case_ids


def test_an_npz_with_gaps_and_chances_keeps_its_digest(tmp_path):
    made = read(LAYOUTS["long"](THREE), partial=True).with_labels(ANN.y, np.arange(1, 41) / 43)
    write_all(tmp_path, {"all.npz": saved(lambda file: write_npz(file, made))})
    assert read_predictions(tmp_path, partial=True).digest == made.digest


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("c000,cat,0.5,,0.5", "row 41, column 'cat': the cell is empty"),
        ("c000,cat,x,x,x", "'x' is not a number"),
        (csv(BOB.frame()[1:2], header=False), "repeats id 'c001'"),
    ],
)
def test_other_faults_are_still_refused(row, message):
    assert message in refusal(clean() | {"bob.csv": csv(BOB.frame()[1:]) + row}, partial=True)


def test_a_predicted_label_needs_its_confidence():
    files = BINARY_LAYOUTS["a label and its confidence"](BITS)
    files["bob.csv"] = files["bob.csv"].replace("c000,,", "c000,1,")
    assert "row 2: the predicted label has no confidence" in refusal(files, partial=True)


def test_the_two_ways_exclude_each_other_and_each_takes_the_others_place(cli, tmp_path):
    files = clean() | {"bob.csv": csv(frame(THREE, "bob"))}
    partial, common = (x.corrections for x in proposals_in(reading(files).problem))
    assert added(partial, common) == common and added(common, partial) == partial
    assert (read(files, partial=True).cases, read(files, common_cases=True).cases) == (40, 30)
    with pytest.raises(InputError, match="Choose one of the two"):
        read_predictions(write_all(tmp_path, files), common_cases=True, partial=True)
    assert "only one of the two" in cli("inspect", tmp_path, "--partial", "--common-cases").err


def with_ids(name, shared):
    ids = [case if i < shared else f"x{case}" for i, case in enumerate(ANN.ids)]
    return {f"{name}.csv": csv(THREE[name].frame().assign(id=ids))}


def test_ids_that_hardly_match_are_refused_or_doubted():
    assert "share no id with the rest" in refusal(clean() | with_ids("bob", 0), partial=True)
    assert "--partial" not in refusal(clean() | with_ids("bob", 0))
    pairs = clean() | with_ids("bob", 0) | {"dan.csv": with_ids("cyd", 0)["cyd.csv"]}
    assert "share no id with the rest" in refusal(pairs, partial=True)
    few = clean() | with_ids("bob", 3)
    (offer,) = (x for x in proposals_in(reading(few).problem) if x.corrections.partial)
    assert offer.is_doubtful and "'bob' has 37 ids that no other party has" in offer.outcome
    most = read(clean() | with_ids("bob", 38), partial=True)
    assert "such as 'xc038', and lacks 2, such as 'c038'" in warnings_text(most)


def test_gaps_at_random_cast_no_doubt_on_the_ids():
    files = {
        f"{name}.csv": csv(party.frame().sample(400, random_state=seed))
        for seed, (name, party) in enumerate(parties(cases=600).items())
    }
    assert all("It answered 400 of" in note for note in read(files, partial=True).warnings)


def test_row_numbers_that_were_counted_anew_are_doubted():
    files = LAYOUTS["a filtered index"](THREE)
    files["bob.csv"] = csv(
        frame(THREE, "bob").dropna().iloc[:, 1:].reset_index(drop=True), index=True
    )
    del files["cyd.csv"]
    assert "only count its rows" in warnings_text(read(files, partial=True))


def test_scores_and_checks_use_only_the_answered_cases():
    made = parties(("no", "yes"), cases=600)
    ann, bob, _ = (party.frame() for party in made.values())
    files = {"ann.csv": csv(ann), "bob.csv": csv(bob[:150])}
    found = reading(files, partial=True)
    assert found.warnings == ("'bob': It answered 150 of the 600 cases.",)
    assert found.parties[1].accuracy == np.mean(bob.label[:150] == made["bob"].top[:150])

    def warned(other):
        return warnings_text(read(files | {"cyd.csv": csv(other)}, partial=True))

    assert "'ann' and 'cyd' are copies" in warned(ann[300:])
    assert "'cyd' is right on" in warned(bob[500:].rename(columns={"no": "yes", "yes": "no"}))
    truth = (bob.label == "yes") * 1.0
    assert "'cyd' is certain and right" in warned(bob.assign(no=1 - truth, yes=truth)[300:])
    shuffled = bob[300:].assign(id=bob.id[:299:-1].to_numpy()).drop(columns="label")
    assert "'cyd' agrees with the other parties only at chance" in warned(shuffled)


def test_a_few_lucky_answers_do_not_hide_a_party_that_sends_the_labels():
    made = parties(("no", "yes"), cases=600)
    ann, bob, _ = (party.frame() for party in made.values())
    truth = (bob.label == "yes") * 1.0
    lucky = bob[bob.label == made["bob"].top][:5]
    copier = bob.assign(no=1 - truth, yes=truth)[300:]
    files = {"ann.csv": csv(ann), "bob.csv": csv(lucky), "cyd.csv": csv(copier)}
    found = read(files, partial=True)
    assert "'cyd' is certain and right" in warnings_text(found)
    assert [*label_copies(found.sent(), found.labels, found.parties)] == [2]  # as the audit asks
