"""Expanding `*.csv` in a command's paths, which Windows' shells leave to the program.

Typer's own expansion would also rewrite the values of options, such as `--clause "50%?"`, and
read the name of a file such as `[0].csv` as a pattern.
"""

import glob
import os
from pathlib import Path
from typing import Any

from typer.core import TyperCommand

from bbshare_core.errors import InputError

_EXCEL_LOCK = "~$"  # begins the name of the hidden file that lies beside an open workbook


class CommandWithWildcards(TyperCommand):
    """A command whose list of paths may hold patterns."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Parse the arguments as usual, and then expand each path of the list."""
        rest = super().parse_args(ctx, args)
        for parameter in self.params:
            if parameter.nargs == -1 and (given := ctx.params.get(parameter.name)):
                kind = type(given[0])  # str or Path, as the command declares
                ctx.params[parameter.name] = [kind(x) for y in given for x in _expanded(str(y))]
        return rest


def _expanded(text: str) -> list[str]:
    """Return the paths that `~`, `*` and `?` in `text` match, in order, or else `text` itself."""
    from bbshare_core.cli.options import named_path  # it loads NumPy, which serving defers

    name, path = named_path(text)
    if os.path.lexists(path):
        return [text]
    pattern = os.path.expanduser(text).replace("[", "[[]")  # noqa: PTH111 (Path's would raise)
    found = sorted(glob.glob(pattern))  # noqa: PTH207 (Path's includes hidden files)
    matches = [match for match in found if not Path(match).name.startswith(_EXCEL_LOCK)]
    if not matches and {"*", "?"} & set(path.name):
        fix = "A pattern cannot follow NAME=." if name else "Check the pattern."
        raise InputError(text, "no file or folder matches it.", fix)
    return matches or [text]
