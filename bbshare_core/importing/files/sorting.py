"""Which of the files that were found matter, what each holds, and what its party is called."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from bbshare_core.deal.deal import MAX_NAME_LENGTH
from bbshare_core.errors import InputError, listing
from bbshare_core.tables.containers import TABLE_SUFFIXES, Found, stem_of
from bbshare_core.tables.words import vocabulary, words

Holds = Literal["predictions", "labels", "classes"]

_PAPERS = vocabulary("readme licence license licences licenses copying notice changelog citation")
_BY_PRODUCTS = vocabulary(
    "requirements leaderboard metrics params config hparams args metadata manifest notes "
    "instructions about info sample_submission log simulation"
)
_LABEL_WORDS = vocabulary(
    "label labels target targets truth groundtruth gt gold y true solution answers actual actuals"
)
_OUTPUT_WORDS = vocabulary(
    "pred preds predicted prediction predictions prob probs proba probabilities scores logits "
    "submission oof"
)
_FILLERS = vocabulary(
    "test val valid validation ground standard shared case cases output outputs results final"
)
_CLASS_LISTS = vocabulary("classes class_names classnames label_names")


@dataclass(frozen=True)
class InputFile:
    name: str  # its party's name, unless it names its own parties; no two are the same
    place: str  # its path, for messages
    size: int
    load: Callable[[], bytes]
    holds: Holds = "predictions"
    stated: bool = False  # the user said what it holds; else its name did
    folder: str = ""  # labels belong to the predictions beside them
    incidental: bool = False  # it was found in a folder or zip, and may be nobody's


def sort_out(
    found: Sequence[Found], taken: Collection[str] = ()
) -> tuple[list[InputFile], list[str]]:
    """Name the files that matter, avoiding the names `taken`, and say which were skipped."""
    kept = [file for file in found if not _is_paper(file)]
    with_outputs = {
        file.path[:-1] for file in kept if _is_output(file) and file.suffix in TABLE_SUFFIXES
    }
    skipped = [file for file in kept if file.depth and _is_by_product(file, with_outputs)]
    kept = [file for file in kept if file not in skipped]
    notes = []
    if skipped:
        names = dict.fromkeys(file.path[-1] for file in skipped)
        notes.append(f"Skipped, as they do not look like predictions: {listing(names)}.")
    _refuse_parts(kept)
    parties = [file for file in kept if holds_by_name(file.stem) == "predictions"]
    wanted = dict(zip(parties, _party_names(parties), strict=True))
    stems = Counter(file.stem for file in kept)
    files, used = [], set(taken)
    for file in kept:
        in_folder = stems[file.stem] > 1 and len(file.path) > 1
        name = wanted.get(file) or (f"{file.path[-2]}/{file.stem}" if in_folder else file.stem)
        used.add(name := free_name(name, used))
        holds = holds_by_name(file.stem)
        folder = "/".join(file.path[:-1])
        files.append(
            InputFile(name, file.place, file.size, file.load, holds, False, folder, file.depth > 0)
        )
    return files, notes


def holds_by_name(stem: str) -> Holds:
    found = {word for word in words(stem) if not word.isdecimal()}
    if "_".join(words(stem)) in _CLASS_LISTS:
        return "classes"
    plain = found & _LABEL_WORDS and found <= _LABEL_WORDS | _FILLERS
    return (
        "labels"
        if plain or (found & {"labels", "truth"} and not found & _OUTPUT_WORDS)
        else "predictions"
    )


def is_aside(stem: str) -> bool:
    """Whether a file or sheet with this name is there for people to read."""
    return any(glue.join(words(stem)) in _PAPERS | _BY_PRODUCTS for glue in ("_", ""))


def deal_name(given: Sequence[str]) -> str:
    """A name for a deal, from the names of the files or folders that it was given as."""
    name = stem_of(given[0]) if len(given) == 1 else ""
    return " ".join(name.split())[:MAX_NAME_LENGTH] or "Our deal"


def free_name(name: str, taken: Collection[str]) -> str:
    number, free = 1, name
    while free in taken:
        number += 1
        free = f"{name} ({number})"
    return free


def _is_paper(file: Found) -> bool:
    first = words(file.stem)[:1]
    return bool(first) and first[0] in _PAPERS and file.suffix in ("", "txt", "md", "rst", "cff")


def _is_output(file: Found) -> bool:
    return not _OUTPUT_WORDS.isdisjoint(words(file.stem))


def _is_by_product(file: Found, with_outputs: Collection[tuple[str, ...]]) -> bool:
    """What else a training run leaves in its folder."""
    if file.suffix not in TABLE_SUFFIXES or is_aside(file.stem):
        return True
    in_run_folder = file.depth > 1 and file.path[:-1] in with_outputs and len(with_outputs) > 1
    return in_run_folder and not _is_output(file) and holds_by_name(file.stem) == "predictions"


def _is_part(file: Found) -> bool:
    return bool(re.match(r"part-\d{5}", file.stem))


def _refuse_parts(files: Sequence[Found]) -> None:
    """Spark writes one model's rows as many files, which are not that many parties."""
    folders = Counter(file.path[:-1] for file in files if _is_part(file))
    for file in files:
        if _is_part(file) and folders[file.path[:-1]] > 1:
            raise InputError(
                file.place,
                f"it is one of {folders[file.path[:-1]]} parts of a table.",
                "Write the table as one file: coalesce(1) in Spark.",
            )


def _party_names(files: Sequence[Found]) -> Iterable[str]:
    """By file name; by folder where each party has one, or where file names tell nothing."""
    stems = Counter(file.stem.casefold() for file in files)
    folders = Counter(file.path[:-1] for file in files)
    one_each = len(folders) == len(files) > 1
    for file in files:
        generic = set(words(file.stem)) <= _OUTPUT_WORDS | _FILLERS | {
            "y",
            "ensemble",
        } and _is_output(file)
        repeated = stems[file.stem.casefold()] > 1
        folder = _own_folder(file.path[:-1], folders)
        alone = folders[file.path[:-1]] == 1
        if (
            folder
            and alone
            and (repeated or generic or _is_part(file) or (one_each and file.depth > 1))
        ):
            yield folder
        else:
            yield f"{folder}/{file.stem}" if folder and repeated and len(folders) > 1 else file.stem


def _own_folder(path: tuple[str, ...], folders: Collection[tuple[str, ...]]) -> str:
    """The innermost folder's name that no other path has at that level."""
    for level in range(1, len(path) + 1):
        if sum(other[-level:][:1] == path[-level:][:1] for other in folders) == 1:
            return stem_of(path[-level])
    return "/".join(map(stem_of, path[-2:]))
