"""Finding the names of classes and models within the headers of score columns."""

import re
from collections.abc import Sequence
from functools import lru_cache
from os.path import commonprefix

from bbshare_core.tables.vocabulary import OUTPUT_WORDS, names_output, words

_SEPARATORS = "_ .:=/|([-"
_UNITS = {  # how a header writes a unit: how many of it make a probability of 1
    r"%|percent(age)?|pct": 100,
    r"‰|per[ _]?mille|per[ _]?1,?000": 1_000,
    r"bps|basis[ _]points|per[ _]?10,?000": 10_000,
    r"per[ _]?100,?000": 100_000,
}


@lru_cache(4096)
def split_unit(header: str) -> tuple[str, int]:
    """Return ('risk', 100) for `risk (%)`. A header without a unit comes back whole, with 1."""
    for unit, count in _UNITS.items():
        pattern = rf"(?i)[\s_(\[]*(in )?(?<![^\W_])({unit})(?![^\W_])[)\]]?"
        rest, found = re.subn(pattern, "", header.replace("%", " %"))
        if found:
            return rest.strip(" _"), count
    return header, 1


@lru_cache(4096)
def split_header(header: str) -> tuple[str, str] | None:
    """Return ('prob', 'cat') for `prob_cat`, `cat_prob` or `prob (cat)`, and None for `cat`."""
    if match := re.fullmatch(r"(P) ?\([^=]+=(.+)\)(.*)", header):
        return match[1] + match[3], match[2]
    match = re.fullmatch(r"(.+?) ?[(\[](.+)[)\]]", header)
    if match and not _split_after_output_words(match[1]):
        return match[1], match[2]
    if match := re.fullmatch(r"(?i)(p|pred|proba?|score|logit)(\d+)", header):
        return match[1], match[2]
    if found := _split_after_output_words(header):
        return found
    match = re.fullmatch(r"(.+?)[_ .-]([^\W\d_]+)", header)
    return (match[2], match[1]) if match and match[2].casefold() in OUTPUT_WORDS else None


def _split_after_output_words(header: str) -> tuple[str, str] | None:
    """Split a header after its first run of words such as `predict_proba`."""
    cut = None
    for match in re.finditer(r"([^\W_]+)([_ .:=]+|-)(?=.)", header):
        if OUTPUT_WORDS.issuperset(words(match[1])[-1:]):
            cut = match
        elif cut:
            break
    if cut is None or header[cut.end() :].casefold() in OUTPUT_WORDS:
        return None
    return header[: cut.end(1)], header[cut.end() :]


def classes_in_headers(headers: Sequence[str]) -> tuple[str, ...] | None:
    """Return the classes that these headers name, or None if they only number the columns."""
    numbered = [re.fullmatch(r"(?i)(?:V|X|_c|col|column|var)[ _]?(\d+)", h) for h in headers]
    numbers, count = [int(match[1]) for match in numbered if match], len(headers)
    if not all(headers) or numbers in (list(range(count)), list(range(1, count + 1))):
        return None
    splits = [split_header(header) for header in headers]
    stems = {split[0].casefold() if split else "" for split in splits}
    are_bracketed = count > 1 and all(header.endswith(")") for header in headers)
    if len(stems) == 1 and (stem := stems.pop()) and (are_bracketed or names_output(stem)):
        names = tuple(split[1] for split in splits if split)
        bare = tuple(re.sub(r"(?i)^(class|label)[_ ]?(?=\d+$)", "", name) for name in names)
        return bare if all(map(str.isdecimal, bare)) else names
    return tuple(headers)


def short_names(names: Sequence[str]) -> tuple[str, ...]:
    """Return the names without the words that all begin or end with: `class_1` becomes `1`."""
    numbers = [re.fullmatch(r"([^\W\d_]+[_ ]?)(\d+)", name) for name in names]
    if all(numbers) and len({match[1] for match in numbers if match}) == 1:
        return tuple(match[2] for match in numbers if match)
    prefix, suffix = shared_affixes(names)
    short = tuple(name[len(prefix) : len(name) - len(suffix)] for name in names)
    return short if all(short) else tuple(names)


def shared_affixes(names: Sequence[str]) -> tuple[str, str]:
    """Return the whole words, with their separators, that all the names begin and end with."""
    if len(names) < 2:
        return "", ""
    prefix, reversed_suffix = map(commonprefix, (names, [name[::-1] for name in names]))
    start = max(prefix.rfind(mark) for mark in _SEPARATORS) + 1
    end = max(reversed_suffix.rfind(mark) for mark in _SEPARATORS + ")]") + 1
    return prefix[:start], reversed_suffix[:end][::-1]


def model_name(affix: str) -> str:
    """Return the model's name in a header or a part of one: 'forest' for `forest_prob_`."""
    pieces = re.split(r"([_ .]+)", affix.strip(_SEPARATORS + ")]"))
    kept = "".join(piece for piece in pieces if piece.casefold() not in OUTPUT_WORDS)
    return kept.strip(_SEPARATORS) or "".join(pieces)
