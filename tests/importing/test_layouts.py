"""The same predictions, as each tool writes them."""

import gzip
import json
from csv import QUOTE_NONNUMERIC

import numpy as np
import pandas as pd
import pytest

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

LEVELS = parties(("3", "4", "5"))


def r_csv(columns, **options):
    frame = pd.DataFrame(columns)
    frame.index = [str(row + 1) for row in frame.index]
    return frame.to_csv(quoting=QUOTE_NONNUMERIC, **options)


def weka(x, header="inst#,actual,predicted,error,distribution,,"):
    lines = ["", "=== Predictions on test data ===", "", header]
    for row, (p, y) in enumerate(zip(x.p, x.y, strict=True), 1):
        top = p.argmax()
        cells = [f"{'*' * int(i == top)}{value:g}" for i, value in enumerate(p)]
        names = [f"{i + 1}:{x.classes[i]}" for i in (y, top)]
        lines.append(",".join([str(row), *names, "+" * int(top != y), *cells]))
    return "\n".join(lines) + "\n\n"


def features(x):
    rng = np.random.default_rng(1)
    count = len(x.y)
    return {
        "age": rng.integers(18, 40, count),
        "ratio": rng.random(count).round(3),
        "member": rng.integers(0, 2, count),
        "income": rng.normal(5e4, 1e4, count).round(2),
    }


def savetxt(array, **options):
    return saved(lambda file: np.savetxt(file, array, **options))


def records(x):
    return x.frame().to_dict("records")


def ranked(x, count=3):
    columns = {}
    for rank, order in enumerate(np.argsort(-x.p).T[:count], 1):
        columns[f"top{rank}_label"] = np.array(x.classes)[order]
        columns[f"top{rank}_prob"] = x.p[np.arange(len(order)), order]
    return columns


def logits(x):
    return np.log(x.p) + np.linspace(-1, 4, len(x.p))[:, None]


LABELLED = {
    "own": (THREE, lambda x: csv(x.frame())),
    "R, id first": (THREE, lambda x: r_csv(x.frame())),
    "R, id last": (THREE, lambda x: r_csv({**x.columns(), "label": x.truth, "id": x.ids})),
    "R write.table": (THREE, lambda x: r_csv(x.frame(), sep=" ", index_label=False)),
    "R write.csv2": (THREE, lambda x: r_csv(x.frame(), sep=";").replace(".", ",")),
    "caret": (
        THREE,
        lambda x: r_csv({"pred": x.top, "obs": x.truth, **x.columns(), "rowIndex": range(1, 41)}
                        | {"mtry": 2, "Resample": "Fold1"}),
    ),
    "tidymodels": (
        THREE,
        lambda x: csv({".pred_class": x.top, **x.columns(".pred_{}"), "species": x.truth}),
    ),
    "mlr3": (
        THREE,
        lambda x: csv({"row_ids": range(1, 41), "truth": x.truth, "response": x.top}
                      | x.columns("prob.{}")),
    ),
    "MLJAR, binary": (BITS, lambda x: csv({"target": x.y, "prediction": x.p[:, 1]})),
    "MLJAR": (THREE, lambda x: csv({"target": x.y, **x.columns("prediction_{}")})),
    "PyCaret": (
        BINARY,
        lambda x: csv({**features(x), "Purchase": x.truth, "prediction_label": x.top}
                      | {"prediction_score": x.p.max(axis=1)}),
    ),
    "PyCaret, 0 and 1": (
        BITS,
        lambda x: csv({**features(x), "Outcome variable": x.y, "prediction_label": x.top}
                      | {"prediction_score": x.p.max(axis=1)}, index=True),
    ),
    "PyCaret 2": (
        BITS,
        lambda x: csv({**features(x), "target": x.y, "Label": x.top, "Score": x.p.max(axis=1)}),
    ),
    "PyCaret, raw scores": (
        THREE,
        lambda x: csv({**features(x), "kind": x.truth, "prediction_label": x.top}
                      | x.columns("prediction_score_{}")),
    ),
    "Weka": (THREE, weka),
    "Weka, short header": (BINARY, lambda x: weka(x, "inst#,actual,predicted,error,distribution")),
    "KNIME": (
        THREE,
        lambda x: csv({"row ID": [f"Row{i}" for i in range(40)], **features(x), "kind": x.truth}
                      | x.columns("P (kind={})") | {"Prediction (kind)": x.top}),
    ),
    "RapidMiner": (
        BINARY,
        lambda x: csv({"sale": x.truth, **x.columns("confidence({})"), "prediction(sale)": x.top}),
    ),
    "Spark": (
        DIGITS,
        lambda x: csv({"label": x.y * 1.0, "features": "(4,[0,2],[1.0,3.5])"}
                      | {"rawPrediction": [str(row) for row in (20 * x.p).tolist()]}
                      | {"probability": [str(row).replace(" ", "") for row in x.p.tolist()]}
                      | {"prediction": x.p.argmax(axis=1) * 1.0}),
    ),
    "lists without quotes": (
        DIGITS,
        lambda x: "label,probability\n"
        + "".join(f"{y},{p}\n" for y, p in zip(x.y, x.p.tolist(), strict=True)),
    ),
    "printed arrays": (DIGITS, lambda x: csv({"y_true": x.y, "y_prob": list(map(str, x.p))})),
    "printed dicts": (
        THREE,
        lambda x: csv({"label": x.truth, "scores": pd.DataFrame(x.columns()).to_dict("records")}),
    ),
    "printed tensors": (
        BITS,
        lambda x: csv({"label": [f"tensor({y})" for y in x.y]}
                      | {"prob": [f"tensor({p}, device='cuda:0')" for p in x.p[:, 1]]}),
    ),
    "P(1) beside the hard label": (
        BITS,
        lambda x: csv({"y_true": x.y, "y_pred": x.p.argmax(axis=1), "y_prob": x.p[:, 1]}),
    ),
    "P(no) beside the hard label": (
        BINARY,
        lambda x: csv({"actual": x.truth, "predicted": x.top, "probability": x.p[:, 0]}),
    ),
    "Azure": (
        BINARY,
        lambda x: csv({**features(x), "income band": x.truth, "Scored Labels": x.top}
                      | {"Scored Probabilities": x.p[:, 1]}),
    ),
    "suffixes": (THREE, lambda x: csv({"true_label": x.truth, **x.columns("{}_probability")})),
    "prob_class_0": (DIGITS, lambda x: csv({"y": x.y, **x.columns("prob_class_{}")})),
    "logits beside probabilities": (
        THREE,
        lambda x: csv({"label": x.truth, **x.columns("p_{}"), "confidence": x.p.max(axis=1)}
                      | dict(zip(x.columns("logit_{}"), logits(x).T, strict=True))),
    ),
    "features around the classes": (
        THREE,
        lambda x: csv({"label": x.truth, **features(x), **x.columns(), "risk": x.p[:, 0] / 50}),
    ),
    "one-hot truth": (
        THREE,
        lambda x: csv(dict(zip(x.columns("true_{}"), np.eye(3, dtype=int)[x.y].T, strict=True))
                      | x.columns("pred_{}")),
    ),
    "one-hot truth as true and false": (
        THREE,
        lambda x: csv({f"true_{c}": np.array(x.truth) == c for c in x.classes} | x.columns("p_{}")),
    ),
    "basis points": (
        BITS,
        lambda x: csv({"label": x.y, "PD (bps)": np.rint(10_000 * x.p[:, 1]).astype(int)}),
    ),
    "per mille": (BITS, lambda x: csv({"label": x.y, "risk per 1000": 1000 * x.p[:, 1]})),
    "ranked classes": (THREE, lambda x: csv({"label": x.truth} | ranked(x))),
    "label number and name": (
        THREE,
        lambda x: csv({"label": 2 - x.y, "label_name": x.truth, **x.columns()}),
    ),
    "one row per case and class": (
        THREE,
        lambda x: csv(x.frame().melt(["id", "label"], var_name="class", value_name="probability")),
    ),
    "no header, label first": (DIGITS, lambda x: csv({"y": x.y, **x.columns()}, header=False)),
    "no header, id and label": (DIGITS, lambda x: csv(x.frame(), header=False)),
    "no header, label and P(1)": (BITS, lambda x: savetxt(np.column_stack([x.y, x.p[:, 1]]))),
    "True and False": (parties(("False", "True")), lambda x: csv(x.frame())),
    "classes named like roles": (parties(("error", "model", "target")), lambda x: csv(x.frame())),
    "Markdown": (
        THREE,
        lambda x: "".join(f"| {line.replace(',', ' | ')} |\n" for line in
                          csv(x.frame()).replace("\n", "\n---,---,---,---,---\n", 1).splitlines()),
    ),
}  # fmt: skip

UNLABELLED = {
    "pandas": (BITS, lambda x: pd.DataFrame(x.p).to_csv()),
    "pandas without its index": (BITS, lambda x: csv(x.p)),
    "pandas, three classes": (DIGITS, lambda x: csv(x.p)),
    "pandas, one column": (BITS, lambda x: pd.DataFrame(x.p[:, 1]).to_csv()),
    "savetxt": (DIGITS, lambda x: savetxt(x.p)),
    "savetxt, commas": (BITS, lambda x: savetxt(x.p, delimiter=",")),
    "savetxt, one column": (BITS, lambda x: savetxt(x.p[:, 1])),
    "savetxt, header": (THREE, lambda x: savetxt(x.p, header="bird cat dog")),
    "savetxt, header and commas": (
        THREE,
        lambda x: savetxt(x.p, fmt="%.3f", delimiter=",", header="bird,cat,dog"),
    ),
    "aligned text": (THREE, lambda x: pd.DataFrame(x.columns()).to_string()),
    "R matrix": (DIGITS, lambda x: r_csv(dict(zip(("V1", "V2", "V3"), x.p.T, strict=True)))),
    "H2O": (THREE, lambda x: csv({"predict": x.top, **x.columns()})),
    "H2O, numeric levels": (LEVELS, lambda x: csv({"predict": x.top, **x.columns("p{}")})),
    "libsvm": (
        DIGITS,
        lambda x: csv({"labels": x.top, **x.columns()}, sep=" "),
    ),
    "Kaggle": (THREE, lambda x: csv({"PassengerId": range(892, 932), **x.columns()})),
    "Kaggle, binary": (BITS, lambda x: csv({"id": x.ids, "target": x.p[:, 1]})),
    "Kaggle, named target": (BITS, lambda x: csv({"TransactionID": x.ids, "isFraud": x.p[:, 1]})),
    "MedMNIST": (DIGITS, lambda x: pd.DataFrame(x.p).to_csv(header=False)),
    "Hugging Face": (BINARY, lambda x: csv({"label": x.top, "score": x.p.max(axis=1)})),
    "one column, decimal commas": (BITS, lambda x: csv({"p": x.p[:, 1]}).replace(".", ",")),
    "one logit": (BITS, lambda x: csv({"id": x.ids, "output": np.log(x.p[:, 1] / x.p[:, 0])})),
    "percent signs": (THREE, lambda x: csv(pd.DataFrame(x.columns()).map("{:.1%}".format))),
}  # fmt: skip

CONTAINERS = {
    "tsv": lambda x: csv(x.frame(), sep="\t"),
    "txt": lambda x: csv(x.frame(), sep=" "),
    "csv.gz": lambda x: gzip.compress(csv(x.frame()).encode()),
    "xlsx": lambda x: saved(lambda file: x.frame().to_excel(file, startrow=2, startcol=1)),
    "parquet": lambda x: x.frame().astype({"label": "category"}).set_index("id").to_parquet(),
    "jsonl": lambda x: x.frame().to_json(orient="records", lines=True),
    "npz": lambda x: npz(probabilities=x.p, labels=x.y, classes=x.classes, case_ids=x.ids),
    "zip": lambda x: zipped({"out/predictions.csv": csv(x.frame())}),
}

JSON = {
    **{
        orient: lambda x, orient=orient: x.frame().to_json(orient=orient)
        for orient in ("records", "columns", "index", "split", "table")
    },
    "lists": lambda x: json.dumps(x.frame().to_dict("list")),
    "wrapped": lambda x: json.dumps({"model": "forest", "predictions": records(x)}, indent=2),
    "our keys": lambda x: json.dumps(
        {"classes": x.classes, "probabilities": x.p.tolist(), "labels": x.y.tolist()}
    ),
    "nested": lambda x: json.dumps(
        [{"id": r.pop("id"), "label": r.pop("label"), "probs": r} for r in records(x)]
    ),
}


@pytest.mark.parametrize("tool", LABELLED)
def test_a_layout_with_labels(tool):
    made, write = LABELLED[tool]
    assert_same(read(each(made, write)), made)


@pytest.mark.parametrize("tool", UNLABELLED)
def test_a_layout_without_labels(tool):
    made, write = UNLABELLED[tool]
    assert_same(read(each(made, write)), made, labelled=False)


@pytest.mark.parametrize("tool", [*LABELLED, *UNLABELLED])
def test_a_layout_beside_clean_files(tool):
    made, write = (LABELLED | UNLABELLED)[tool]
    plain = each(made, lambda x: csv({"label": x.truth, **x.columns()}))
    assert_same(read(plain | {"bob.csv": write(made["bob"])}), made)


@pytest.mark.parametrize("suffix", CONTAINERS)
def test_a_container(suffix):
    predictions = read(each(THREE, CONTAINERS[suffix], suffix))
    assert_same(predictions, THREE)
    assert list(predictions.case_ids) == THREE["ann"].ids


@pytest.mark.parametrize("form", JSON)
def test_a_form_of_json(form):
    assert_same(read(each(THREE, JSON[form], "json")), THREE)


@pytest.mark.parametrize(
    "write",
    [
        lambda x: x.p.tolist(),
        lambda x: dict(zip(x.ids, x.p.tolist(), strict=True)),
        lambda x: {"predictions": x.p.tolist()},
        lambda x: [[{"label": str(i), "score": p[i]} for i in np.argsort(-p)] for p in x.p],
    ],
)
def test_json_without_labels(write):
    files = each(DIGITS, lambda x: json.dumps(write(x)), "json")
    assert_same(read(files), DIGITS, labelled=False)


def test_clean_files_need_no_warning():
    assert read(clean()).warnings == ()


def test_bare_arrays_and_their_labels():
    files = each(DIGITS, lambda x: npy(x.p), "npy") | {"y_test.npy": npy(DIGITS["ann"].y)}
    assert_same(read(files), DIGITS)


def test_arrays_under_other_keys():
    files = each(DIGITS, lambda x: npz(logits=logits(x), y_true=np.eye(3)[x.y]), "npz")
    assert_same(read(files), DIGITS)


def test_spark_vectors_in_parquet():
    def write(x):
        vectors = [{"type": 1, "values": row} for row in x.p.tolist()]
        return pd.DataFrame({"label": x.y * 1.0, "probability": vectors}).to_parquet()

    assert_same(read(each(DIGITS, write, "parquet")), DIGITS)


def test_a_file_of_class_names_names_bare_columns():
    files = each(THREE, lambda x: npy(x.p), "npy")
    files |= {"classes.txt": "bird\ncat\ndog\n", "labels.txt": "\n".join(THREE["ann"].truth)}
    assert_same(read(files), THREE)


def test_scikit_learn_leaves_out_a_class_that_it_never_saw():
    files = each(DIGITS, lambda x: npy(x.p), "npy") | {"bob.npy": npy(BITS["bob"].p)}
    assert "'bob' has 2 class columns without names" in refusal(files)


def test_a_bare_array_in_sorted_order_beside_named_columns_in_another():
    files = each(THREE, lambda x: csv(x.frame()[["label", "dog", "bird", "cat"]]))
    predictions = read(files | {"bob.csv": savetxt(THREE["bob"].p)})
    assert_same(predictions, THREE)
    assert "were taken for 'bird', 'cat' and 'dog', in order" in warnings_text(predictions)


def test_r_quotes_ids_in_one_file_and_mangles_class_names():
    made = parties(("<=50K", ">50K"))
    files = each(made, lambda x: csv(x.frame().assign(id=range(99_990, 100_030))))
    x = made["bob"]
    ids = [str(number).replace("100000", "1e+05") for number in range(99_990, 100_030)]
    files["bob.csv"] = r_csv({"X..50K": x.p[::-1, 0], "X.50K": x.p[::-1, 1], "id": ids[::-1]})
    assert_same(read(files), made)


def test_row_numbers_from_0_and_from_1_are_not_ids():
    files = each(THREE, lambda x: csv(x.columns(), index=True))
    assert_same(read(files | {"bob.csv": r_csv(THREE["bob"].columns())}), THREE, labelled=False)


def test_a_shuffled_pandas_index_is_an_id():
    files = each(THREE, lambda x: csv(x.columns(), index=True))
    files["ann.csv"] = pd.DataFrame(THREE["ann"].columns()).sample(frac=1, random_state=0).to_csv()
    assert_same(read(files), THREE, labelled=False)


@pytest.mark.parametrize("column", ["Survived", "label", "Category", "target", "prediction"])
def test_kaggle_names_the_prediction_like_the_truth(column):
    files = each(BITS, lambda x: csv({"PassengerId": range(892, 932), column: x.top}))
    assert_same(read(files), BITS, labelled=False, hard=True)
    truth = {"PassengerId": range(892, 932), column: BITS["ann"].y, "Usage": "Public"}
    assert_same(read(files | {"solution.csv": csv(truth)}), BITS, hard=True)


def long_table(made=THREE):
    return pd.concat([x.frame().assign(party=name) for name, x in made.items()])


def side_by_side(pattern):
    return {k: v for name, x in THREE.items() for k, v in x.columns(pattern(name)).items()}


def orange():
    columns = {"kind": THREE["ann"].truth}
    for name, x in THREE.items():
        columns |= {name: x.top, **x.columns(name + " ({})")}
    header, body = csv(columns, sep="\t").split("\n", 1)
    types = ["bird cat dog", *["bird cat dog", *["continuous"] * 3] * 3]
    return "\n".join([header, "\t".join(types), "\t".join(["class", *["meta"] * 12]), body])


def workbook(file):
    with pd.ExcelWriter(file) as book:
        pd.DataFrame({"Read me": ["One sheet per party"]}).to_excel(book, sheet_name="Notes")
        for name, x in THREE.items():
            x.frame().drop(columns="label").to_excel(book, sheet_name=name, index=False)
        x.frame()[["id", "label"]].to_excel(book, sheet_name="Labels", index=False)


@pytest.mark.parametrize(
    "write",
    [
        lambda: csv(long_table()),
        lambda: csv(long_table().sort_values("id", kind="stable")),
        lambda: csv(long_table().rename(columns={"party": "model"}).drop(columns="id")),
        orange,
        lambda: csv({"y": THREE["ann"].truth, **side_by_side(lambda name: name + "_{}")}),
        lambda: csv({"y": THREE["ann"].truth, **side_by_side(lambda name: name + "_prob_{}")}),
        lambda: saved(workbook),
        lambda: json.dumps({name: records(x) for name, x in THREE.items()}),
        lambda: npz(
            probabilities=[x.p for x in THREE.values()],
            labels=THREE["ann"].y,
            parties=list(THREE),
            classes=THREE["ann"].classes,
        ),
    ],
)
def test_all_parties_in_one_file(write):
    assert_same(read({"all": write()}), THREE)


def test_two_header_rows_of_model_and_class():
    frame = pd.concat({name: pd.DataFrame(x.columns()) for name, x in THREE.items()}, axis=1)
    assert_same(read({"all.csv": frame.to_csv()}), THREE, labelled=False)


def test_one_column_per_model():
    scores = {name: x.p[:, 1] for name, x in BITS.items()}
    assert_same(read({"oof.csv": csv({"y": BITS["ann"].y, **scores})}), BITS)
    tops = {name: x.top for name, x in THREE.items()}
    assert_same(read({"all.csv": csv({"label": THREE["ann"].truth, **tops})}), THREE, hard=True)


def test_a_ranking_that_omits_classes_gives_only_the_top_label():
    files = each(THREE, lambda x: csv(ranked(x, 2)))
    assert "--hard-labels" in refusal(files)
    assert_same(read(files, hard_labels=True), THREE, labelled=False, hard=True)
