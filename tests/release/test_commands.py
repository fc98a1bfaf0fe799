"""Every command still accepts the release's options, and prints its JSON keys and numbers."""

import json
import re
import shlex
import zipfile
from pathlib import Path

import pytest

STORED = Path(__file__).parent / "stored_v1"
COMMANDS = json.loads((STORED / "commands.json").read_text("utf-8"))
OPTIONS = json.loads((STORED / "options.json").read_text("utf-8"))

# The release sent 300.01 from a budget of 300, or a cent to a party whose net payoff was 0.
for wrong in ("--reinvest", "--scheme baseline --currency eur"):
    COMMANDS[f"settle inputs/pilot.bbshare {wrong}"]["transfers"] = [
        {"from": "South", "to": "West", "amount": 300.0}
    ]

SENTENCES = {"warnings", "message", "reason"}  # these may be reworded
# Another processor rounds differently during training, which can flip one of the 60 test rows.
TRAINED = re.compile(r"(test_)?accuracy.*|gain.*|error_.*|divergence")


def assert_same(now, then, path, trains):
    """`now` may have more keys than `then`."""
    key = next((part for part in reversed(path) if isinstance(part, str)), "")
    if isinstance(then, dict):
        for name, value in then.items():
            assert name in now, (*path, name)
            assert_same(now[name], value, (*path, name), trains)
    elif isinstance(then, list):
        assert len(now) == len(then), path
        for position, pair in enumerate(zip(now, then, strict=True)):
            assert_same(*pair, (*path, position), trains)
    elif isinstance(then, float):
        slack = 0.04 if trains and TRAINED.fullmatch(key) else 1e-7
        assert now == pytest.approx(then, rel=1e-3 if trains else 1e-6, abs=slack), path
    elif key in SENTENCES:
        assert isinstance(now, str) and now, path
    else:
        assert now == then, path


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_prints_the_released_json(command, cli, released_files):
    trains = command.startswith(("simulate", "retrain", "gain"))
    assert_same(cli(*shlex.split(command), "--json").json, COMMANDS[command], (), trains)


@pytest.mark.parametrize("command", OPTIONS)
def test_a_command_has_the_released_options(command, cli, monkeypatch):
    monkeypatch.setattr("typer.rich_utils.MAX_WIDTH", 300)
    listed = re.findall(r"--[a-z-]+", cli(*filter(None, [command]), "--help").out)
    assert set(OPTIONS[command]) | {"--help"} <= set(listed)


def test_export_writes_the_released_ledger_and_statements(cli, released_files):
    assert cli("export", "inputs/pilot.bbshare", "--out", "now").code == 0
    then, now = released_files / "export", Path("now")
    for name in ("ledger.csv", "transfers.csv"):
        assert (now / name).read_bytes() == (then / name).read_bytes()
    packages = sorted(path.relative_to(then) for path in then.glob("packages/*.zip"))
    assert len(packages) == 3
    for package in packages:
        new, old = (
            json.loads(zipfile.Path(folder / package, "statement.json").read_bytes())
            for folder in (now, then)
        )
        del old["written_by"], old["version"]
        assert_same(new, old, (), trains=False)


def test_the_released_packages_verify(cli, released_files):
    outcome = cli("verify", "inputs/pilot.bbshare", "inputs/export")
    assert outcome.code == 0
    assert outcome.out.count("belongs to this deal") == 3
