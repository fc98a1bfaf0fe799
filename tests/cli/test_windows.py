"""What a Windows shell gives a command: output that is not Unicode, and unexpanded patterns."""

import errno
import io
import json
import pkgutil
import shutil
import sys
from pathlib import Path

import pytest

from bbshare_core import open_deal
from bbshare_core.cli import commands
from bbshare_core.cli.main import main
from bbshare_core.paths import SAMPLE_DATA

COMMANDS = [module.name for module in pkgutil.iter_modules(commands.__path__)]


@pytest.fixture
def redirected(monkeypatch):
    """Run a command with strict streams in these encodings; return its status and what it wrote."""

    def run(*arguments, out="cp1252", err="cp1252"):
        streams = [io.TextIOWrapper(io.BytesIO(), x, write_through=True) for x in (out, err)]
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as stop:
            patch.setattr(sys, "stdout", streams[0])
            patch.setattr(sys, "stderr", streams[1])
            main(list(arguments))
        return stop.value.code or 0, *(x.buffer.getvalue().decode(x.encoding) for x in streams)

    return run


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SAMPLE_DATA / "example_files", tmp_path / "files"))


def parties(outcome):
    return [party["name"] for party in outcome.json["parties"]]


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_prints_in_cp1252(redirected, command):
    code, out, _ = redirected(*command.split(), "--help")
    assert code == 0 and "Usage: bbshare" in out and "\\u" not in out


def test_symbols_are_spelled_out(redirected):
    assert "alpha*" in redirected("retrain", "--help")[1]
    terms = "--own-rows 116 --reward-rows 26 --vc-dim 20 --divergence 1.2 --ensemble-error 0"
    code, out, _ = redirected("bound", *terms.split())
    assert code == 0 and "epsilon" in out and "\\u" not in out


def test_names_that_the_encoding_lacks_are_escaped_and_exact_in_json(redirected):
    names = ["Zürich", "東京", "αε"]
    shares = [f"--share={name}=1" for name in names]
    code, out, _ = redirected("settle", *shares)
    assert code == 0 and "Zürich" in out and r"\u6771\u4eac" in out and r"\u03b1\u03b5" in out
    result = json.loads(redirected("settle", *shares, "--json")[1])
    assert [party["name"] for party in result["parties"]] == names


@pytest.mark.parametrize("mistake", [["--share", "東京"], ["--東京"]])
def test_errors_follow_the_encoding_of_their_own_stream(redirected, mistake):
    code, _, err = redirected("settle", *mistake)
    assert code == 2 and r"\u6771\u4eac" in err
    assert "東京" in redirected("settle", *mistake, err="utf-8")[2]


def test_a_pattern_gives_what_the_shell_would(cli, files):
    listed = cli("settle", "North.csv", "South.csv", "West.csv", "labels.csv", "--json")
    assert cli("settle", "*.csv", "--json").json == listed.json
    assert parties(listed) == ["North", "South", "West"]
    assert parties(cli("settle", "???th.csv", "Far=West.csv", "--json")) == [
        "North",
        "South",
        "Far",
    ]


def test_brackets_hidden_files_and_excels_locks_are_no_matches(cli, files):
    Path("North.csv").rename("[0] a.csv")
    Path("South.csv").rename("[0] b.csv")
    Path("West.csv").rename("0 c.csv")
    for name in ("~$labels.csv", "._labels.csv"):
        Path(name).write_bytes(b"\0\1")
    assert parties(cli("settle", "[0]*", "--json")) == ["[0] a", "[0] b"]
    assert parties(cli("settle", "*.csv", "--json")) == ["0 c", "[0] a", "[0] b"]


def test_a_tilde_is_the_home_folder(cli, files, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(Path.cwd().parent))
    assert parties(cli("settle", "~/files/*th.csv", "--json")) == ["North", "South"]


def test_options_stay_as_typed_and_verify_takes_patterns(cli, files):
    assert (
        cli("settle", "*.csv", "--rename", "West=*", "--host", "*", "--save", "d.bbshare").code == 0
    )
    assert "*" in open_deal(Path("d.bbshare")).predictions.parties
    assert cli("export", "d.bbshare", "--out", "out").code == 0
    checked = cli("verify", "*.bbshare", "out/*/*.zip")
    assert checked.code == 0 and checked.out.count(".zip:") >= 3


@pytest.mark.parametrize("pattern", ["*.xlsx", "A=*.csv"])
def test_a_pattern_without_a_match_is_bad_input(cli, files, pattern):
    outcome = cli("settle", pattern)
    assert outcome.code == 2 and f"{pattern}: no file or folder matches it" in outcome.err


def test_a_name_that_windows_refuses_is_bad_input(cli, monkeypatch):
    def refuse(path):
        raise OSError(errno.EINVAL, "The filename is incorrect", str(path))

    monkeypatch.setattr(Path, "is_dir", refuse)
    outcome = cli("settle", "a|b")
    assert outcome.code == 2 and "a|b: it cannot be used" in outcome.err
