"""When two spellings name the same class."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence

from bbshare_core.tables.cells import plain_name
from bbshare_core.tables.words import natural_key, short_names

_PAIRS = (
    ("0", "1"),
    ("-1", "1"),
    ("false", "true"),
    ("no", "yes"),
    ("n", "y"),
    ("negative", "positive"),
    ("neg", "pos"),
)


def folded(name: str) -> str:
    return plain_name(" ".join(unicodedata.normalize("NFKC", name).casefold().split()))


def match_names(
    names: Sequence[str], known: Sequence[str], distinct: bool = False
) -> dict[str, str]:
    """{name: known name} for those that match. With `distinct`, no two match the same one.

    Letter case and R's mangling of names are looked past, and then a word that all share.
    """
    found = _match(names, known, distinct)
    if found or not names:
        return found
    short, short_known = short_names(names), short_names(known)
    booleans = [{"false": "0", "true": "1"}.get(folded(name), name) for name in names]
    tries = [(short, known), (names, short_known), (booleans, known)]
    if all(map(str.isdecimal, short)) or len(names) == len(known):
        tries.append((short, short_known))
    for ours, theirs in tries:
        found = _match(ours, theirs, distinct)
        if len(found) == len(names):
            full = dict(zip(theirs, known, strict=True))
            return {name: full[found[alias]] for name, alias in zip(names, ours, strict=True)}
    return {}


def positive_class(pair: Sequence[str]) -> str:
    """Of two classes, the one that a lone probability is for: yes, or else the later in order."""
    for name in pair:
        if any(folded(name) == positive for _, positive in _PAIRS):
            return name
    for name, other in zip(pair, pair[::-1], strict=True):
        if any(folded(name) == no for no, _ in _PAIRS) or re.match(r"(?i)(no|not|non)[ _-]", name):
            return other
    return max(pair, key=natural_key)


def is_yes_or_no(name: str) -> bool:
    return any(folded(name) in pair for pair in _PAIRS)


def opposite(name: str) -> str | None:
    """'no' for 'yes', and so on."""
    for pair in _PAIRS:
        if folded(name) in pair:
            return pair[1 - pair.index(folded(name))]
    return None


def _match(names: Sequence[str], known: Sequence[str], distinct: bool) -> dict[str, str]:
    found: dict[str, str] = {}
    keys: tuple[Callable[[str], str], ...] = (str, folded, _mangled)
    for key in keys:
        waiting = [name for name in names if name not in found]
        if not waiting:
            break
        index, counts = {key(name): name for name in known}, Counter(map(key, known))
        claimed = set(found.values()) if distinct else set()
        for name in waiting:
            other = index.get(key(name))
            if other is None or counts[key(name)] > 1 or other in claimed:
                continue
            if key is not _mangled or any(re.fullmatch(r"[\w. ]+", n) for n in (name, other)):
                found[name] = other
                claimed |= {other} if distinct else set()
    return found


def _mangled(name: str) -> str:
    """As R's make.names writes it: `<=50K` is `X..50K`."""
    return re.sub(r"^x(?=[\d.])", "", re.sub(r"[\W_]", ".", folded(name)))


def counts_from_zero(names: Sequence[str]) -> bool:
    return all(name == str(number) for number, name in enumerate(names))
