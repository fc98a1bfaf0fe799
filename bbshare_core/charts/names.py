"""Shortening names so that they fit a chart, and can still be told apart."""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import takewhile

_HEAD = 3  # the letters kept of a beginning that names share


def shortened(text: str, width: int) -> str:
    """Return `text` cut to `width` in the middle, as long names often differ only at the end."""
    tail = width // 3
    return text if len(text) <= width else f"{text[: width - tail - 1]}…{text[-tail:]}"


@lru_cache(maxsize=64)
def short_names(names: tuple[str, ...], width: int) -> dict[str, str]:
    """Return each name shortened to `width`. Those that would read alike show where they differ.

    If even that is not enough, they end in their position, counted from 1.
    """
    short = {name: shortened(name, width) for name in names}
    for group in _alike(short):
        short |= {name: _difference(name, group, width) for name in group}
    for group in _alike(short):
        for name in group:
            number = f" #{names.index(name) + 1}"
            short[name] = short[name][: width - len(number)] + number
    return short


def _alike(short: dict[str, str]) -> list[list[str]]:
    groups = defaultdict(list)
    for name, text in short.items():
        groups[text].append(name)
    return [group for group in groups.values() if len(group) > 1]


def _shared_start(texts: list[str]) -> str:
    same = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return "".join(letters[0] for letters in same)


def _difference(name: str, group: list[str], width: int) -> str:
    """Return the name's first letters, and the words that the rest of its `group` lacks."""
    shared, room = _shared_start(group), width - _HEAD - 1
    start = len(re.sub(r"[^\W_]{1,4}$", "", shared))  # back to the start of the word, if it is near
    ending = re.sub(r"^[^\W_]+", "", _shared_start([other[start:][::-1] for other in group])[::-1])
    own = name[start : len(name) - len(ending)]
    return f"{name[:_HEAD]}…{own if len(own) <= room else own[: room - 1] + '…'}"
