"""Real virtual environments that hold only some of the installed packages, as links to them."""

import os
import sysconfig
import venv
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement


def python_with(folder: Path, *distributions: str) -> Path:
    """Return a Python that has only `distributions`, and what they require."""
    wanted, waiting = {}, list(distributions)
    while waiting:
        found = metadata.distribution(waiting.pop())
        if found.name not in wanted:
            wanted[found.name] = found
            needs = map(Requirement, found.requires or ())
            waiting += [n.name for n in needs if not n.marker or n.marker.evaluate({"extra": ""})]
    return _linked(folder, wanted.values())


def python_without(folder: Path, name: str) -> Path:
    """Return a Python that has every installed distribution except `name`."""
    return _linked(folder, (found for found in metadata.distributions() if found.name != name))


def _linked(folder: Path, distributions: Iterable[metadata.Distribution]) -> Path:
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": str(folder), "platbase": str(folder)})
    for found in distributions:
        for top in {file.parts[0] for file in found.files or ()} - {"..", "__pycache__"}:
            link = Path(paths["purelib"], top)
            if not link.is_symlink():
                link.symlink_to(str(found.locate_file(top)))
    return Path(paths["scripts"], "python")
