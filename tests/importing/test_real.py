"""Other people's files, read as their sources say that they should be."""

import shutil

import pytest


def accuracies(settlement):
    return {party["name"]: round(party["accuracy"], 4) for party in settlement["parties"]}


@pytest.mark.parametrize("zipped", [False, True])
def test_mljar_income(cli, real, tmp_path, zipped):
    path = real / "mljar_income"
    path = shutil.make_archive(tmp_path / "income", "zip", path) if zipped else path
    settlement = cli("settle", path, "--method", "average", "--json").json
    assert accuracies(settlement) == {
        "1_Baseline": 0.7592,
        "2_DecisionTree": 0.8447,
        "3_Linear": 0.8254,
        "4_Default_RandomForest": 0.8646,
        "5_Default_Xgboost": 0.8755,
        "6_Default_NeuralNetwork": 0.8538,
        "Ensemble": 0.8755,
    }
    copies = [text.partition(":")[0] for text in settlement["warnings"] if "copies" in text]
    assert copies == ["'5_Default_Xgboost' and 'Ensemble' are copies"]


def test_mljar_iris(cli, real):
    report = cli("inspect", real / "mljar_iris", "--json").json
    assert (report["cases"], report["classes"]) == (27, ["setosa", "versicolor", "virginica"])
    assert report["files"][0]["parties"][0]["accuracy"] == pytest.approx(1 / 3)
    assert any("index the class columns in order" in text for text in report["warnings"])


def test_covid_ct(cli, real):
    refused = cli("settle", real / "covid_ct")
    assert refused.code == 2 and "vgg11.csv, rows 71, 127, 130 and 511" in refused.err
    settlement = cli("settle", real / "covid_ct", "--renormalize", "--json").json
    assert settlement["cases"] == 745
    assert accuracies(settlement) == {"inception": 0.9477, "vgg11": 0.9852, "wideresnet": 0.9839}


def test_cifar10_shuffled_differently(cli, real):
    folder = real / "cifar10_logits_misaligned"
    refused = cli("settle", folder)
    assert refused.code == 2 and "not in the same order" in refused.err
    warnings = cli("inspect", *folder.glob("*/scores.npy"), "--json").json["warnings"]
    assert sum("only at chance" in text for text in warnings) == 3


def test_ecg_multilabel(cli, real):
    refused = cli("settle", real / "ecg_multilabel", "--renormalize")
    assert refused.code == 2 and "multi-label" in refused.err
