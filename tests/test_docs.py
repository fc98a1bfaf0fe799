"""The manual's commands and examples run, and its links lead somewhere."""

import re
import shlex
import shutil

import pytest

from bbshare_core.paths import APP_ROOT, SAMPLE_DATA

PAGES = [APP_ROOT / "README.md", *sorted((APP_ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(console|python)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda p: p.name)
def test_examples_run(page, cli, tmp_path, monkeypatch):
    shutil.copytree(SAMPLE_DATA, tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    for language, code in blocks(page):
        if language == "python":
            exec(code, {})
            continue
        commands = re.findall(r"^\$ (.*)", code.replace("\\\n", " "), re.M)
        assert commands
        for command in commands:
            program, *arguments = shlex.split(command, comments=True)
            assert program == "bbshare"
            outcome = cli(*arguments)
            assert outcome.code == 0, f"{command}\n{outcome.err}"


def test_commands_that_cannot_run_here_use_real_options(cli, monkeypatch):
    """They need the reader's own files, a data set or a network."""
    monkeypatch.setattr("typer.rich_utils.MAX_WIDTH", 300)
    text = "\n".join(page.read_text("utf-8") for page in PAGES)
    code = "\n".join(re.findall(r"^```sh\n(.*?)^```", text, re.M | re.S))
    commands = re.findall(r"^(?:\w+=\S+ )*bbshare ?([a-z]*)([^#\n]*)", code, re.M)
    assert commands
    for name, rest in commands:
        known = cli(*filter(None, [name]), "--help")
        assert known.code == 0
        assert [flag for flag in re.findall(r"--[a-z-]+", rest) if flag not in known.out] == [], (
            name
        )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_architecture_page_names_every_package():
    text = (APP_ROOT / "docs" / "architecture.md").read_text("utf-8")
    packages = {path.parent.name for path in (APP_ROOT / "bbshare_core").glob("*/__init__.py")}
    assert set(re.findall(r"^  (\w+)/ ", text, re.M)) == packages
