import csv
import json

import pytest

from bbshare_core.rates.presets import example_table
from bbshare_core.reports.spreadsheet import csv_bytes
from bbshare_core.tables.features import open_user_table
from tests.reference import reference

CASES = reference("bayes")
EYE = [[1, 0], [0, 1]]


@pytest.fixture
def write(tmp_path):
    def write_(name, content):
        as_bytes = csv_bytes(content) if name.endswith(".csv") else json.dumps(content).encode()
        (tmp_path / name).write_bytes(as_bytes)
        return tmp_path / name

    return write_


def column(result, key):
    return [party[key] for party in result["parties"]]


@pytest.mark.parametrize("case", CASES["limiting_game_and_rates"], ids=lambda case: case["name"])
def test_rates_from_fisher_information(cli, write, case):
    result = cli("rates", write("fisher.json", case["input"]), "--json").json
    for key in ("determinant_rule_rates", "equalising_rates"):
        assert result[key] == pytest.approx(case["expected"][key], abs=1e-7)
        assert sum(result[key]) == pytest.approx(1)
    assert result["warnings"] == []


def test_the_printed_rates_are_under_their_own_headings(cli, write):
    lines = cli("rates", write("f.json", CASES["limiting_game_and_rates"][2]["input"])).out.split(
        "\n"
    )
    heading, third = (next(line for line in lines if word in line) for word in ("rule", "Party 3"))
    assert heading.index("Determinant") < heading.index("Equalising")
    assert third.split()[2:] == ["33.3%", "14.5%"]


def test_a_plan_from_fisher_information_and_counts(cli, write, tmp_path):
    fisher = CASES["smallest_top_up"][0]["input"]["fisher"]
    file = write(
        "f.json", {"fisher": fisher, "counts": [200, 100, 300], "parties": ["=1+1", "b", "c"]}
    )
    result = cli("rates", file, "--json", "--save-plan", tmp_path / "plan.csv").json
    assert column(result, "extra_rows") == [158, 1180, 0]
    saved = list(csv.DictReader((tmp_path / "plan.csv").read_text().splitlines()))
    assert [(row["name"], row["extra_rows"]) for row in saved[:2]] == [
        ("'=1+1", "158"),
        ("b", "1180"),
    ]


def test_chosen_shares_at_a_total(cli, write):
    shares = ("--share", "Party 1=60", "--share", "Party 2=40", "--total", 1000)
    result = cli("rates", write("f.json", {"fisher": [EYE, EYE]}), *shares, "--json").json
    assert column(result, "rows_after") == [800, 201]


def test_singular_information_has_no_rates_and_says_why(cli, write):
    result = cli("rates", write("f.json", {"fisher": [[[1, 0], [0, 0]], EYE]}), "--json").json
    assert result["equalising_rates"] is result["determinant_rule_rates"] is None
    assert "'Party 1' ('parameter 2')" in result["warnings"][0]


def test_rates_are_given_when_equal_shares_are_out_of_reach(cli, write):
    file = write("f.json", {"fisher": [[[1, 0], [0, 0]], EYE], "counts": [5, 10**9]})
    assert "no plan for equal shares" in cli("rates", file, "--json").json["warnings"][1]
    assert cli("rates", file, "--share", "Party 1=1", "--share", "Party 2=1").code == 2


def test_tables_give_the_reference_values(cli, write):
    (case,) = CASES["linear_regression"]
    arguments = ["--prior", write("prior.json", case["input"]), "--no-intercept"]
    for name, party in zip("ABC", case["input"]["parties"], strict=True):
        rows = [["one", "x", "y"], *([*x, y] for x, y in zip(party["X"], party["y"], strict=True))]
        arguments += [f"{name}={write(f'{name}-rows.csv', rows)}"]
        arguments += ["--noise-sd", f"{name}={party['noise_variance'] ** 0.5}"]
    result = cli("rates", *arguments, "--feature", "one", "--feature", "x", "--json").json
    assert column(result, "name") == ["A", "B", "C"]
    assert column(result, "shapley_value") == pytest.approx(case["expected"]["shapley"])
    assert result["information_gains"] == pytest.approx(case["expected"]["value_by_bitmask"])


def test_one_table_with_a_party_column(cli, write):
    outcome = cli("rates", write("farms.csv", example_table()), "--target", "Yield")
    assert outcome.out.startswith("For equal shares, ask Co-operative for ")
    assert (outcome.code, outcome.err) == (0, "")


@pytest.mark.parametrize(
    ("header", "options", "remedy"),
    [
        (["Party", "a", "b"], [], "Use --target COLUMN or --model mean."),
        (["Site", "a", "y"], [], "Use --party-column COLUMN."),
        (["Party", "id", "y"], ["--no-intercept"], "Use --feature COLUMN."),
    ],
)
def test_an_error_about_columns_ends_with_the_options_that_fix_it(
    cli, write, header, options, remedy
):
    rows = [["AB"[row % 2], row, row**2] for row in range(20)]
    assert cli("rates", write("t.csv", [header, *rows]), *options).err.strip().endswith(remedy)


def test_tables_with_the_same_name_must_be_named(cli, write):
    file = write("farms.csv", example_table())
    assert "Write NAME=PATH" in cli("rates", file, file, "--target", "Yield").err


def test_an_encoding_applies_to_one_party_or_to_all_others(cli, write, monkeypatch):
    seen = {}

    def recording(name, content, encoding):
        seen[name] = encoding
        return open_user_table(name, content, encoding)

    monkeypatch.setattr("bbshare_core.rates.tables.open_user_table", recording)
    files = [write(f"{name}.csv", example_table()) for name in "abc"]
    arguments = [*files[:2], f"C=1={files[2]}", "--target", "Yield", "--encoding", "cp1250"]
    assert cli("rates", *arguments, "--encoding", "b=utf-8", "--encoding", "C=1=ascii").code == 0
    assert seen == {"a.csv": "cp1250", "b.csv": "utf-8", "c.csv": "ascii"}
    assert "there is no party 'c'" in cli("rates", *arguments, "--encoding", "c=utf-8").err


def test_json_lines_are_a_table_and_not_a_fisher_file(cli, tmp_path):
    header, *rows = example_table()
    file = tmp_path / "farms.jsonl"
    file.write_text("\n".join(json.dumps(dict(zip(header, row, strict=True))) for row in rows))
    assert sum(column(cli("rates", file, "--target", "Yield", "--json").json, "rows")) == len(rows)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"fischer": []}, 'it has no "fisher"'),
        ({"fisher": 3}, "not a list"),
        ({"fisher": [EYE]}, "there is 1 party"),
        ({"fisher": [EYE] * 13}, "there are 13 parties"),
        ({"fisher": [EYE, [[1]]]}, "have 2 and 1 rows"),
        ({"fisher": [EYE, [[1, 2], [2, 1]]]}, "matrix 2: it has a negative eigenvalue"),
        ({"fisher": [EYE, [[1, 2], [0, 1]]]}, "matrix 2: it is not symmetric"),
        ({"fisher": [EYE, [["a"]]]}, "matrix 2: it is not a square matrix"),
        ({"fisher": [EYE, EYE], "counts": [1.5, 2]}, "not 2 whole numbers"),
        ({"fisher": [EYE, EYE], "prior_cov": [[1, 2], [2, 1]]}, "not positive definite"),
        ({"fisher": [EYE, EYE], "prior_cov": [[1]]}, "the prior has 1 parameters"),
    ],
)
def test_a_bad_fisher_file_exits_with_2(cli, write, content, message):
    outcome = cli("rates", write("f.json", content))
    assert outcome.code == 2
    assert message in outcome.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "none was given"),
        (("missing.csv",), "no such file"),
        (("--preset", "moon"), "none called 'moon'"),
        (("--preset", "farms", "--target", "y"), "no columns"),
        (("--preset", "farms", "--encoding", "cp1250"), "no columns"),
        (("--preset", "farms", "--noise-sd", "Nobody=1"), "no party 'Nobody'"),
        (("--preset", "farms", "--noise-sd", "Hill farm=0"), "above 0"),
        (("--preset", "lenders", "--noise-sd", "Card issuer=1"), "none to declare"),
        (("--preset", "farms", "--share", "Hill farm=max"), "not a number"),
    ],
)
def test_bad_options_exit_with_2(cli, arguments, message):
    outcome = cli("rates", *arguments)
    assert outcome.code == 2
    assert message in outcome.err
