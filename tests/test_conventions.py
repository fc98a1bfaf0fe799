"""Rules about the source itself that no single feature's tests would notice."""

import ast
import re

from bbshare_core.paths import APP_ROOT

CORE = APP_ROOT / "bbshare_core"


def parsed(*folders):
    paths = sorted(path for folder in folders for path in folder.rglob("*.py"))
    assert paths
    return {path: ast.parse(path.read_text("utf-8")) for path in paths}


def imports(tree):
    """Each (module, name) that is imported with `from`."""
    nodes = (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom))
    return [(node.module, alias.name) for node in nodes for alias in node.names]


def test_no_message_outside_the_command_line_names_a_flag():
    found = []
    for path, tree in parsed(CORE, APP_ROOT / "pages").items():
        docstrings = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        for node in ast.walk(tree):
            is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
            if is_text and id(node) not in docstrings and CORE / "cli" not in path.parents:
                text = re.sub("`bbshare [^`]*`", "", node.value)  # a whole command may be quoted
                found += [(path.name, flag) for flag in re.findall(r"(?<!\w)--[a-z]{2}\S*", text)]
    assert found == []


def test_functions_that_other_packages_use_have_docstrings():
    trees, missing = parsed(CORE, APP_ROOT / "pages"), set()
    for path, tree in trees.items():
        for module, name in imports(tree):
            home = APP_ROOT.joinpath(*module.split("."), name).with_suffix(".py")
            is_module = home in trees  # then any of its public functions may be called
            home = home if is_module else home.parent.with_suffix(".py")
            if home in trees and home.parent != path.parent:
                missing |= {
                    f"{module}.{node.name}"
                    for node in trees[home].body
                    if isinstance(node, ast.FunctionDef)
                    and (node.name == name or (is_module and node.name[0] != "_"))
                    and not ast.get_docstring(node)
                }
    assert missing == set()


def test_tests_use_neither_benchmarks_nor_private_names():
    for path, tree in parsed(APP_ROOT / "tests").items():
        for module, name in imports(tree):
            assert not module.startswith("benchmarks"), path
            assert not (module.startswith("bbshare_core") and re.match("_[^_]", name)), path
        assert not re.search(r"""setattr\([^)]*[."]_[A-Za-z]""", path.read_text("utf-8")), path
