"""Files of two or three rows, where the values give the rules little to go on."""

import pytest

from tests.importing.samples import read, refusal

WEKA = "inst#,actual,predicted,error,"


@pytest.mark.parametrize(
    ("text", "first_case", "labels"),
    [
        ("id,cat,dog\n1,0.9,0.1\n", {"cat": 0.9, "dog": 0.1}, [-1]),
        ("0,1\n1,0\n0,1\n", {"0": 0, "1": 1}, [-1] * 3),
        ("0.0,1.0\n0.2,0.8\n", {"0": 0, "1": 1}, [-1] * 2),
        ("1,2\n0.2,0.8\n0.5,0.5\n", {"1": 0.2, "2": 0.8}, [-1] * 2),
        ("cat\ndog\nbird\n", {"bird": 0, "cat": 1, "dog": 0}, [-1] * 3),
        ("cat,dog\n90,10\n20,80\n", {"cat": 0.9, "dog": 0.1}, [-1] * 2),
        ("cat,dog\n2,2\n0,3\n-1,0\n", {"cat": 0.5, "dog": 0.5}, [-1] * 3),
        ("id,cat,dog,total\n1,0.9,0.1,1\n2,0.2,0.8,1\n", {"cat": 0.9, "dog": 0.1}, [-1] * 2),
        ("y,score\n-1,0.2\n1,0.9\n", {"-1": 0.8, "1": 0.2}, [0, 1]),
        (".pred_no,class\n0.9,no\n0.2,yes\n", {"no": 0.9, "yes": 0.1}, [0, 1]),
        ("Predictions 2024\nid,prob\n1,0.2\n2,0.8\n", {"0": 0.8, "1": 0.2}, [-1] * 2),
        ("Scores, model A\n\ncat,dog\n0.2,0.8\n0.6,0.4\n", {"cat": 0.2, "dog": 0.8}, [-1] * 2),
        ("Scores, model A\ncat,dog\n0.2,0.8\n0.6,0.4\n", {"cat": 0.2, "dog": 0.8}, [-1] * 2),
        ("id,cat,dog\n,-,-\n1,0.2,0.8\n2,0.6,0.4\n", {"cat": 0.2, "dog": 0.8}, [-1] * 2),
        ("id,kind,confidence\n1,b,0.9\n2,a,0.6\n3,b,0.7\n", {"a": 0.1, "b": 0.9}, [-1] * 3),
        ("pred,max_prob\na,0.9\nb,0.6\n", {"a": 0.9, "b": 0.1}, [-1] * 2),
        ("pred,prob_b\nb,0.9\na,0.6\n", {"a": 0.1, "b": 0.9}, [-1] * 2),
        ("top1_label,top1_prob\na,0.9\nb,0.6\n", {"a": 0.9, "b": 0.1}, [-1] * 2),
        (f"{WEKA}prediction\n1,1:y,1:y,,0.9\n2,1:y,2:n,+,0.7\n", {"n": 0.1, "y": 0.9}, [1, 1]),
        (f"{WEKA}distribution,\n1,1:a,1:a,,*1,0\n2,2:b,2:b,,0,*1\n", {"a": 1, "b": 0}, [0, 1]),
        (
            "P (x=0),P (x=1),Prediction (x),x\n0.9,0.1,0,0\n0.2,0.8,1,1\n",
            {"0": 0.9, "1": 0.1},
            [0, 1],
        ),
        ("Tree,Tree (a),Tree (b)\na,0.9,0.1\nb,0.4,0.6\n", {"a": 0.9, "b": 0.1}, [-1] * 2),
        ('```json\n[{"a": 0.9, "b": 0.1}]\n```\n', {"a": 0.9, "b": 0.1}, [-1]),
    ],
)
def test_a_small_file(text, first_case, labels):
    found = read({"one.csv": text, "two.csv": text})
    assert dict(zip(found.classes, found.probabilities[0, 0], strict=True)) == pytest.approx(
        first_case
    )
    assert found.labels.tolist() == labels


def test_each_party_puts_its_own_name_before_the_classes():
    found = read({"a.csv": "rf_cat,rf_dog\n0.9,0.1\n", "b.csv": "lr_dog,lr_cat\n0.3,0.7\n"})
    assert found.probabilities[:, 0].tolist() == [[0.9, 0.1], [0.7, 0.3]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,cat,dog\n1,1.2,-0.2\n2,0.5,0.5\n", "row 2, column 'dog': '-0.2' is negative"),
        ("id,cat,dog\n1,0.9,0.1\n2,0.7,0.7\n", "row 3: the probabilities sum to 1.4"),
        ("abc,0.1\n0.2,0.8\n0.5,0.5\n", "row 1, column 'column 1': 'abc' is not a number"),
        ("id,cat,cat,dog\n1,0.5,0.4,0.1\n", "class 'cat' has several columns"),
        ("y_true,confidence\n" + "0,0.6\n1,0.9\n" * 10, "needs the label"),
    ],
)
def test_a_small_file_that_is_refused(text, cause):
    assert cause in refusal({"one.csv": text, "two.csv": text})
