"""Deciding when two spellings name the same class."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from bbshare_core.importing.columns.headers import short_names
from bbshare_core.tables.cells import folded
from bbshare_core.tables.vocabulary import natural_key

_POSITIVE_OF = {
    "0": "1",
    "-1": "1",
    "false": "true",
    "no": "yes",
    "n": "y",
    "negative": "positive",
    "neg": "pos",
}
# The opposite of 1 is 0, not -1, so the earlier pair has the last word.
OPPOSITES = _POSITIVE_OF | {yes: no for no, yes in reversed(_POSITIVE_OF.items())}


def distinct_names(names: Iterable[str]) -> list[str]:
    """Return the names with only one spelling of each."""
    return list({folded(name): name for name in names}.values())


def match_names(
    names: Sequence[str], known: Sequence[str], distinct: bool = False
) -> dict[str, str]:
    """Return {name: known name} for the names that match. With `distinct`, each matches its own.

    Letter case and R's mangling of names are ignored. If nothing matches then, a word that all
    the names share is ignored too, provided that this makes all of them match.
    """
    found = _match_spellings(names, known, distinct)
    if found or not names:
        return found
    short, short_known = short_names(names), short_names(known)
    booleans = [{"false": "0", "true": "1"}.get(folded(name), name) for name in names]
    attempts = [(short, known), (names, short_known), (booleans, known)]
    if all(map(str.isdecimal, short)) or len(names) == len(known):
        attempts.append((short, short_known))
    for ours, theirs in attempts:
        found = _match_spellings(ours, theirs, distinct)
        if len(found) == len(names):
            full = dict(zip(theirs, known, strict=True))
            return {name: full[found[alias]] for name, alias in zip(names, ours, strict=True)}
    return {}


def positive_class(pair: Sequence[str]) -> str:
    """Return the class that a single probability is for: the "yes" class, or else the later one."""
    for name in pair:
        if folded(name) in _POSITIVE_OF.values():
            return name
    for name, other in zip(pair, pair[::-1], strict=True):
        if folded(name) in _POSITIVE_OF or re.match(r"(?i)(no|not|non)[ _-]", name):
            return other
    return max(pair, key=natural_key)


def counts_from_zero(names: Sequence[str]) -> bool:
    """Return whether the names are 0, 1, 2 and so on, in order."""
    return all(name == str(number) for number, name in enumerate(names))


def _match_spellings(names: Sequence[str], known: Sequence[str], distinct: bool) -> dict[str, str]:
    """Match exactly, then folded, then as R mangles names. An ambiguous name matches nothing."""
    found: dict[str, str] = {}
    keys: tuple[Callable[[str], str], ...] = (str, folded, _mangled)
    for key in keys:
        waiting = [name for name in names if name not in found]
        if not waiting:
            break
        index, counts = {key(name): name for name in known}, Counter(map(key, known))
        claimed = set(found.values())
        for name in waiting:
            other = index.get(key(name))
            if other is None or counts[key(name)] > 1 or (distinct and other in claimed):
                continue
            if key is not _mangled or any(re.fullmatch(r"[\w. ]+", n) for n in (name, other)):
                found[name] = other
                claimed.add(other)
    return found


def _mangled(name: str) -> str:
    """Return a name as R's make.names writes it, where `<=50K` becomes `X..50K`."""
    return re.sub(r"^x(?=[\d.])", "", re.sub(r"[\W_]", ".", folded(name))).rstrip(".")
