"""Each common fault in a file gives the clean result, or a message that names the fault."""

import pickle

import numpy as np
import pandas as pd
import pytest

from bbshare_core.errors import InputError
from bbshare_core.importing.corrections import FileCorrections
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
    npz,
    parties,
    read,
    refusal,
    saved,
    warnings_text,
    zipped,
)

ANN, BOB = THREE["ann"], THREE["bob"]
CLEAN = read(clean())


def with_bob(frame, **options):
    return clean() | {"bob.csv": csv(frame, **options)}


def with_cell(row, column, cell):
    frame = BOB.frame().astype(object)
    frame.loc[row, column] = cell
    return with_bob(frame)


def unlabelled(made=THREE):
    return each(made, lambda x: csv(x.frame().drop(columns="label")))


def with_labels(labels, made=THREE):
    return unlabelled(made) | {"labels.csv": csv({"id": ANN.ids, "label": labels})}


def shuffled(frame):
    return frame.sample(frac=1, random_state=1)


@pytest.mark.parametrize("party", THREE)
def test_class_columns_and_rows_in_another_order(party):
    frame = shuffled(THREE[party].frame())[["dog", "label", "bird", "id", "cat"]]
    assert read(clean() | {f"{party}.csv": csv(frame)}).digest == CLEAN.digest


def test_rows_in_another_order_without_ids_are_refused_where_labels_disagree():
    files = each(THREE, lambda x: csv(x.frame().drop(columns="id")))
    message = refusal(files | {"bob.csv": csv(shuffled(BOB.frame()).drop(columns="id"))})
    assert "'bob' and 'ann' disagree" in message and "not in the same order" in message


def test_rows_in_another_order_without_ids_or_labels_are_warned_of():
    files = each(THREE, lambda x: csv(x.columns()))
    assert "chance" not in warnings_text(read(files))
    files["bob.csv"] = csv(shuffled(pd.DataFrame(BOB.columns())))
    assert [w[:5] for w in read(files).warnings if "only at chance" in w] == ["'bob'"]


def test_labels_in_another_order_are_warned_of():
    assert "agree with the labels only at chance" in warnings_text(
        read(with_labels(np.roll(ANN.truth, 1)))
    )


def test_missing_ids_are_named_and_common_cases_offered():
    files = with_bob(BOB.frame().drop([3, 7]))
    message = refusal(files)
    assert "'bob' lacks 2" in message and "'c003' and 'c007'" in message
    assert "--common-cases" in message
    kept = read(files, common_cases=True)
    np.testing.assert_array_equal(kept.probabilities, np.delete(CLEAN.probabilities, [3, 7], 1))
    assert "Left out: 'c003' and 'c007'" in warnings_text(kept)


def test_repeated_ids_are_named_and_common_cases_offered():
    files = with_bob(pd.concat([BOB.frame(), ANN.frame()[4:5]]))
    assert "rows 6 and 42: 'bob' repeats id 'c004'" in refusal(files)
    assert "c004" not in read(files, common_cases=True).case_ids


def test_ids_that_excel_or_a_path_respelled():
    files = each(THREE, lambda x: csv(x.frame().assign(id=[f"{i:04}" for i in range(5, 45)])))
    for ids in (range(5, 45), np.arange(5.0, 45), [f"test/{i:04}.png" for i in range(5, 45)]):
        assert_same(read(files | {"bob.csv": csv(shuffled(BOB.frame().assign(id=ids)))}), THREE)


def test_different_lengths_without_ids():
    files = each(THREE, lambda x: csv(x.columns())) | {"bob.csv": csv(BOB.p[1:], header=False)}
    assert "'bob' has 39 cases and 'ann' has 40" in refusal(files)


def test_a_file_without_ids_cannot_follow_files_in_different_orders():
    files = with_bob(shuffled(BOB.frame())) | {"cyd.csv": csv(THREE["cyd"].columns())}
    assert refusal(files).startswith("cyd.csv: it has no ids")


def test_a_class_that_a_party_lacks_gets_probability_0():
    predictions = read(with_bob({"id": BOB.ids, "dog": 0.25, "bird": 0.75}))
    assert predictions.probabilities[1, 0].tolist() == [0.75, 0, 0.25]
    assert "'bob': It has no column for class 'cat', which gets probability 0" in warnings_text(
        predictions
    )


@pytest.mark.parametrize("made", [THREE, BINARY, BITS])
def test_one_named_class_is_not_the_probability_of_class_1(made):
    first = made["bob"].classes[0]
    predictions = read(clean(made) | {"bob.csv": csv({"id": BOB.ids, first: 1.0})})
    assert (predictions.probabilities[1, :, 0] == 1).all()


def test_parties_that_each_know_their_own_classes():
    files = {
        "a.csv": csv({"0": np.ones(40)}, index=True),
        "b.csv": csv({"1": BITS["bob"].p[:, 0], "2": BITS["bob"].p[:, 1]}, index=True),
        "c.csv": csv(DIGITS["cyd"].columns(), index=True),
    }
    assert read(files).probabilities[:2, 0].tolist() == [[1, 0, 0], [0, *BITS["bob"].p[0]]]


def test_a_class_is_blank_for_one_party_of_a_long_table():
    bob = pd.DataFrame({"party": "bob", "id": BOB.ids, "dog": 0.25, "bird": 0.75})
    predictions = read({"all.csv": csv(pd.concat([ANN.frame().assign(party="ann"), bob]))})
    assert predictions.probabilities[1, 0].tolist() == [0.75, 0, 0.25]


@pytest.mark.parametrize(("column", "position"), [("score", 1), ("no", 0), ("prob_no", 0)])
def test_one_probability_column_is_binary_and_says_for_which_class(column, position):
    files = each(BINARY, lambda x: csv({"label": x.truth, column: x.p[:, position]}))
    assert_same(predictions := read(files), BINARY)
    assert f"probability of class '{('no', 'yes')[position]}'" in warnings_text(predictions)


def test_one_probability_column_cannot_cover_three_classes():
    assert "serves two classes, and there are 3" in refusal(with_bob(BOB.frame()[["id", "cat"]]))


@pytest.mark.parametrize("made", [THREE, DIGITS])
@pytest.mark.parametrize("header", [True, False])
def test_hard_labels_are_one_hot(made, header):
    files = each(made, lambda x: csv({"id": x.ids, "answer": x.top}, header=header))
    assert_same(predictions := read(files), made, labelled=False, hard=True)
    assert "one-hot" in warnings_text(predictions)


def test_hard_labels_as_numbers_beside_named_classes():
    predictions = read(with_bob({"id": BOB.ids, "pred": BOB.p.argmax(axis=1)}))
    np.testing.assert_array_equal(predictions.probabilities[1], np.eye(3)[BOB.p.argmax(axis=1)])


def test_hard_labels_from_0_and_true_labels_from_1():
    files = each(DIGITS, lambda x: csv({"truth": x.y + 1, "pred": x.top}))
    assert "1-based" in refusal(files)
    assert_same(read(files, label_map={"1": "0", "2": "1", "3": "2"}), DIGITS, hard=True)


def test_a_top_label_with_confidence_is_exact_for_two_classes_only():
    def write(x):
        return csv({"id": x.ids, "prediction": x.top, "confidence": x.p.max(axis=1)})

    assert_same(read(each(BINARY, write)), BINARY, labelled=False)
    assert "Ask for the full table" in refusal(each(THREE, write))
    assert_same(read(each(THREE, write), hard_labels=True), THREE, labelled=False, hard=True)


@pytest.mark.parametrize(
    ("word", "convert"),
    [
        ("logits", lambda p: np.log(p) + 3),
        ("logits", lambda p: np.log(p) - 3),
        ("log-probabilities", np.log),
        ("log-probabilities", np.log10),
        ("percent", lambda p: 100 * p),
    ],
)
def test_other_scales_are_converted(word, convert):
    predictions = read(
        with_bob({"id": BOB.ids, **{k: convert(v) for k, v in BOB.columns().items()}})
    )
    assert_same(predictions, THREE)
    assert f"'bob': The scores were read as {word}" in warnings_text(predictions)


def test_positive_scores_are_logits_only_on_request():
    files = with_bob({"id": BOB.ids, **{k: np.log(v) + 9 for k, v in BOB.columns().items()}})
    assert "--scale logits" in refusal(files, renormalize=True)
    assert_same(read(files, files={"bob": FileCorrections(scale="logits")}), THREE)


@pytest.mark.parametrize("decimals", [1, 2])
def test_rounding_is_renormalised(decimals):
    made = parties("abcdefghij")
    predictions = read(each(made, lambda x: csv(x.frame().round(decimals))))
    assert_same(predictions, made, tolerance=2.5 * 10**-decimals)
    assert "rounding" in warnings_text(predictions)


def test_a_few_rows_far_off_are_renormalised_only_on_request():
    frame = BOB.frame()
    frame.loc[[2, 9], list(BOB.classes)] *= 0.5
    message = refusal(with_bob(frame))
    assert message.startswith("bob.csv, rows 4 and 11:") and "--renormalize" in message
    assert_same(read(with_bob(frame), renormalize=True), THREE)


@pytest.mark.parametrize("flags", [False, True])
def test_multi_label_scores_are_never_renormalised(flags):
    scores = np.random.default_rng(0).random((40, 3))
    frame = pd.DataFrame((scores > 0.5) * 1 if flags else scores, BOB.ids, BOB.classes)
    assert "multi-label" in refusal(with_bob(frame, index=True), renormalize=True)


def test_a_transposed_table():
    assert "Transpose" in refusal(each(THREE, lambda x: npy(x.p.T), "npy"))


@pytest.mark.parametrize("cell", ["NaN", "inf", "-inf", "-0.2", "high", "", "#DIV/0!", "0.2.1"])
@pytest.mark.parametrize("row", [0, 5, 39])
def test_a_bad_cell_is_named(cell, row):
    message = refusal(with_cell(row, "cat", cell), renormalize=True)
    assert message.startswith(f"bob.csv, row {row + 2}, column 'cat': ")


def test_a_bad_cell_in_a_table_of_two_rows():
    files = {"a.csv": "cat,dog\n0.5,0.5\n0.2,0.8\n", "b.csv": "cat,dog\n1,0\nNaN,0.8\n"}
    assert refusal(files).startswith("b.csv, row 3, column 'cat'")


@pytest.mark.parametrize(("made", "label"), [(THREE, "cat"), (BITS, "1")])
def test_labels_of_one_class_only(made, label):
    predictions = read(with_labels(label, made))
    assert predictions.classes == made["ann"].classes and set(predictions.labels) == {1}
    assert "one class only" in warnings_text(predictions)


def test_numbers_index_named_columns_unless_their_orders_differ():
    files = with_labels(ANN.y)
    assert_same(predictions := read(files), THREE)
    assert "index the class columns in order" in warnings_text(predictions)
    files["bob.csv"] = csv(BOB.frame()[["id", "dog", "cat", "bird"]])
    assert "order their classes differently" in refusal(files)
    assert_same(read(files, label_map={"0": "bird", "1": "cat", "2": "dog"}), THREE)


@pytest.mark.parametrize("made", [THREE, DIGITS])
def test_labels_that_may_count_from_1_are_asked_about(made):
    assert "'1', '2' and '3' may count from 1" in refusal(with_labels(ANN.y + 1, made))
    mapping = dict(zip("123", made["ann"].classes, strict=True))
    assert_same(read(with_labels(ANN.y + 1, made), label_map=mapping), made)


def test_labels_1_and_2_with_one_column_are_asked_about():
    files = each(BITS, lambda x: csv({"target": x.y + 1, "prediction": x.p[:, 1]}))
    assert "may count from 1" in refusal(files)


def test_labels_that_match_no_class_are_listed():
    files = with_labels(["fish", "Hund", *ANN.truth[2:]])
    assert "no class matches the label 'Hund' and 'fish'" in refusal(files)
    assert read(files, label_map={"fish": "", "Hund": "dog"}).labels[:2].tolist() == [-1, 2]


def test_words_as_labels_for_unnamed_columns_are_asked_about():
    files = each(THREE, lambda x: npy(x.p), "npy") | {"labels.txt": "\n".join(ANN.truth)}
    assert "--classes" in refusal(files)
    assert_same(read(files, files={"": FileCorrections(classes=ANN.classes)}), THREE)


@pytest.mark.parametrize(
    "labels",
    [
        csv(shuffled(ANN.frame()[["id", "label"]].drop([0, 5, 39]))),
        csv({"id": ANN.ids, "label": pd.Series(ANN.y).drop([0, 5, 39]).reindex(range(40))}),
        csv({"label": pd.Series(ANN.truth).drop([0, 5, 39]).reindex(range(40))}),
        "".join("\n" if i in (0, 5, 39) else f"{y}\n" for i, y in enumerate(ANN.truth)),
        "".join("-1\n" if i in (0, 5, 39) else f"{y}\n" for i, y in enumerate(ANN.y)),
    ],
)
def test_labels_for_some_of_the_cases(labels):
    wanted = ANN.y.copy()
    wanted[[0, 5, 39]] = -1
    np.testing.assert_array_equal(read(unlabelled() | {"labels.csv": labels}).labels, wanted)


@pytest.mark.parametrize(
    "labels",
    [
        pd.Series(ANN.y).to_csv(index=False),
        pd.Series(ANN.y, np.arange(40)[::-1] * 7, name="species").to_csv(),
        csv({"species": ANN.truth}),
        csv({"length": np.linspace(1, 2, 40), "colour": ["red", "blue"] * 20, "kind": ANN.truth}),
        csv(pd.get_dummies(ANN.truth, dtype=int)),
        "\n".join(ANN.truth) + "\n\n\n",
    ],
)
def test_label_files_as_people_write_them(labels):
    assert_same(read(each(THREE, lambda x: csv(x.columns())) | {"y_test.csv": labels}), THREE)


def test_a_label_file_that_contradicts_a_party():
    files = clean() | {"labels.csv": csv({"id": ANN.ids, "label": np.roll(ANN.truth, 1)})}
    assert "disagree" in refusal(files)


def test_a_party_may_be_called_target():
    assert read(clean() | {"Target.csv": clean()["ann.csv"]}).parties[-1] == "Target"


def test_documents_and_hidden_files_are_skipped():
    extras = {"LICENSE": "MIT", "README.md": "# Hi", "Readme.txt": "Hello, you", ".DS_Store": "\0"}
    extras |= {"__MACOSX/._ann.csv": "\0", "~$bob.xlsx": "\0"}
    assert (predictions := read({"all.zip": zipped(clean() | extras)})).digest == CLEAN.digest
    assert predictions.warnings == ()


def test_by_products_of_training_are_skipped_and_named():
    files = {f"{name[:-4]}/predictions.csv": text for name, text in clean().items()}
    files |= {"ann/importance.csv": "feature,gain\nage,0.3\n", "bob/model.pkl": b"\x80\x04"}
    files |= {"leaderboard.csv": "name,loss\nann,0.3\n", "run.json": '{"depth": 3, "mode": "fast"}'}
    assert (predictions := read({"all.zip": zipped(files)})).digest == CLEAN.digest
    assert all(
        name in warnings_text(predictions)
        for name in ("importance", "model.pkl", "leaderboard", "run")
    )


def test_a_broken_file_in_a_folder_is_not_skipped():
    assert "all.zip/bob.csv" in refusal({"all.zip": zipped(clean() | {"bob.csv": ""})})


@pytest.mark.parametrize(
    "content",
    [
        pickle.dumps([1]),
        zipped({"archive/data.pkl": b""}),
        npy(np.array([{}], dtype=object)),
        npz(probabilities=np.array([{}], dtype=object)),
    ],
)
def test_pickles_are_never_opened(content):
    assert "never opened" in refusal(clean() | {"bob.csv": content})


def test_identical_parties_are_accepted_with_a_warning():
    assert "'ann' and 'bob' are copies" in warnings_text(read(with_bob(ANN.frame())))


def test_files_of_one_name_stay_distinct_in_any_order():
    files = {f"{name[:-4]}/out/preds.csv": text for name, text in clean().items()}
    assert read(files).digest == CLEAN.digest
    assert_same(read(dict(reversed(files.items()))), THREE)


ACCENTS = parties(("café", "größe", "niño"))
TEXT = csv(ACCENTS["bob"].frame())
SEMICOLONS = TEXT.replace(",", ";")
RESAVED = {
    "semicolons": SEMICOLONS,
    "decimal commas": SEMICOLONS.replace(".", ","),
    "quoted decimal commas": csv(ACCENTS["bob"].frame(), decimal=","),
    "BOM and CRLF": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": TEXT.replace(",", "\t").encode("utf-16"),
    "UTF-16 without a mark": TEXT.encode("utf-16-le"),
    "Latin-1": TEXT.encode("latin-1"),
    "decomposed accents": TEXT.replace("é", "e\u0301"),
    "title rows": f"Predictions, final\nExported: 2024-01-05\n\n{TEXT}",
    "padded title rows": f"Predictions;;;;\n;;;;\n{SEMICOLONS};;;;\n;;;;\n",
    "details above": f"Model,forest\nRows,40\n\n{TEXT}",
    "comments": f"# forest, depth 3\n{TEXT}# end\n",
    "separator line": f"sep=;\n{SEMICOLONS}",
    "blank rows": TEXT.replace("\n", "\n\n", 3).replace("\nc009", "\n  \nc009"),
    "stray spaces": TEXT.replace(",", " , "),
    "letter case": TEXT.upper(),
    "totals": f"{TEXT}Total,,13.1,12.9,14\n",
    "header again": TEXT.replace("\nc020", f"\n{TEXT.splitlines()[0]}\nc020"),
    "workbook": saved(lambda file: ACCENTS["bob"].frame().to_excel(file, index=False)),
}


@pytest.mark.parametrize("way", RESAVED)
def test_saved_again_by_excel_windows_or_another_locale(way):
    assert read(clean(ACCENTS) | {"bob.csv": RESAVED[way]}).digest == read(clean(ACCENTS)).digest


def test_decimal_commas_between_commas_are_refused():
    assert "bob.csv" in refusal(clean(ACCENTS) | {"bob.csv": TEXT.replace(".", ",")})


@pytest.mark.parametrize(
    ("encoding", "classes"),
    [("cp1251", ("кошка", "собака", "птица")), ("cp932", ("ねこ", "東京都", "いぬ"))],
)
def test_other_code_pages(encoding, classes):
    made = parties(classes)
    assert_same(read(each(made, lambda x: csv(x.frame()).encode(encoding))), made)


def test_the_parts_of_one_table_are_not_parties():
    files = {f"bob/part-0000{n}-c000.csv": text for n, text in enumerate(clean().values())}
    with pytest.raises(InputError, match="one of 3 parts"):
        read(files)


NOTED = "id,a,b,note\n" + "".join(f"case {number},0.25,0.75,ok\n" for number in range(100))


@pytest.mark.parametrize("below", ["ok", '"a, b"'])
@pytest.mark.parametrize(
    ("old", "new", "row"),
    [
        ("case 20,", '"case 20,', 22),
        ("case 20,0.25,", 'case 20,0.25,"', 22),
        ("ok\ncase 21,", '"check again\ncase 21,', 22),
        (",note", ',"note', 1),
    ],
)
def test_a_quotation_mark_that_is_not_closed_is_named_with_its_row(old, new, row, below):
    text = NOTED.replace(old, new).replace("ok\ncase 51,", f"{below}\ncase 51,")
    with pytest.raises(InputError, match=rf"row {row}: a quotation mark is not closed"):
        read({"one.csv": text.encode(), "two.csv": NOTED.encode()})


@pytest.mark.parametrize("note", ['a 5" disk', '"two\nlines"', '"so" it is 5"'])
def test_other_quotation_marks_lose_no_row(note):
    text = NOTED.replace("ok\ncase 21,", f"{note}\ncase 21,")
    assert read({"one.csv": text.encode(), "two.csv": NOTED.encode()}).cases == 100
