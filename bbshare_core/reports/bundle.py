"""A folder or a zip file whose files are read one at a time, each up to a limit."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from bbshare_core.reports.documents import PACKAGES
from bbshare_core.storage.npz import check_member_size, open_zip, read_member

_ADDED_BY_SYSTEMS = {"__MACOSX", "Thumbs.db", "desktop.ini"}
_MAX_ZIP_BYTES = 10**12  # each file has its own limit, and only the expected ones are read


@dataclass(frozen=True)
class Bundle:
    """Files by their paths, without hidden ones. Errors refer to the whole as `place`."""

    place: str
    readers: Mapping[str, Callable[[int], bytes]]

    def __contains__(self, name: str) -> bool:
        return name in self.readers

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self.readers))

    def read(self, name: str, most_bytes: int) -> bytes:
        """Return a file, or report damage if it is larger than it can need to be."""
        return self.readers[name](most_bytes)


@contextmanager
def open_bundle(source: Path | IO[bytes], place: str) -> Iterator[Bundle]:
    """Open a folder, to one level of subfolders, or a zip, even one of a whole folder."""
    if isinstance(source, Path) and source.is_dir():
        paths = filter(Path.is_file, [*source.glob("*"), *source.glob("*/*")])
        files = {path.relative_to(source).as_posix(): path for path in paths}
        yield Bundle(place, {n: partial(_read, files[n], place) for n in filter(_is_shown, files)})
        return
    with open_zip(source, place, "a package", _MAX_ZIP_BYTES) as archive:
        names = list(filter(_is_shown, archive.namelist()))
        tops = {name.partition("/")[0] for name in names}
        is_wrapped = len(tops) == 1 and not tops & {*names, PACKAGES}
        start = len(tops.pop()) + 1 if is_wrapped else 0
        readers = {name[start:]: partial(read_member, archive, name, place=place) for name in names}
        yield Bundle(place, readers)


def _is_shown(name: str) -> bool:
    parts = name.split("/")
    return not any(part[:1] in ("", ".") or part in _ADDED_BY_SYSTEMS for part in parts)


def _read(path: Path, place: str, most_bytes: int) -> bytes:
    check_member_size(path.name, path.stat().st_size, most_bytes, place)
    return path.read_bytes()
