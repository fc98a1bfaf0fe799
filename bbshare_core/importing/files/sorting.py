"""Deciding which files matter, what each of them holds, and what its party is called."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from bbshare_core.deal.deal import MAX_NAME_LENGTH, unused_name
from bbshare_core.errors import InputError, listing
from bbshare_core.importing.files.containers import TABLE_SUFFIXES, Found, file_stem
from bbshare_core.tables.remarks import Remark
from bbshare_core.tables.vocabulary import DOCUMENTS, is_auxiliary, word_set, words

Holds = Literal["predictions", "labels", "classes"]
UNNAMED_DEAL = "Our deal"

_LABEL_WORDS = word_set(
    "label labels target targets truth groundtruth gt gold y true solution answers actual actuals"
)
_PREDICTION_WORDS = word_set(
    "pred preds predicted prediction predictions prob probs proba probabilities scores logits "
    "submission oof"
)
_FILLERS = word_set(
    "test val valid validation ground standard shared case cases output outputs results final"
)
_GENERIC_WORDS = _PREDICTION_WORDS | _FILLERS | {"y", "ensemble"}
_CLASS_LISTS = word_set("classes class_names classnames label_names")
_PROSE = re.compile(rb"[A-Za-z]+ [A-Za-z]+ [A-Za-z]+|[\x80-\xff]{24}")
_PROBABILITY = re.compile(rb"(?<![\w.])0[.,]\d+(?![\d.])|\de-\d")
_MOST_OTHER_NAMES = 50
_HARMLESS = "Documents and system files were skipped"


@dataclass(frozen=True)
class InputFile:
    """A file to read. Its party is called `name`, unless the file itself names its parties."""

    name: str  # different for every file
    place: str  # its path, for messages
    size: int
    load: Callable[[], bytes]
    holds: Holds = "predictions"
    stated: bool = False  # whether the user said what it holds; otherwise its name decided
    folder: str = ""  # labels belong to the predictions in the same folder
    incidental: bool = False  # whether it was found in a folder or zip, so that it may be nobody's
    adds: bool = False  # whether its labels go on top of all earlier ones, and displace none
    ignores_labels: bool = False  # set for a file that a party sent itself
    digest: str | None = None  # the SHA-256 of its bytes, if that is known before it is read
    on_disk: Path | None = None  # where it can be read in pieces


def classify_files(
    found: Sequence[Found], taken: Collection[str] = ()
) -> tuple[list[InputFile], list[str]]:
    """Return the files that matter, with names that are not `taken`, and notes on those skipped.

    The notes leave out documents and system files, which `harmless_notes` names.
    """
    kept = [file for file in found if not _is_harmless(file)]
    reasons = _reasons_to_skip(kept)
    notes = [
        f"These files were skipped, as {reason}: {_names(skipped)}. {advice}"
        for reason, advice in dict.fromkeys(reasons.values())
        if (skipped := [file for file in reasons if reasons[file][0] == reason])
    ]
    kept = [file for file in kept if file not in reasons]
    _refuse_spark_parts(kept)
    parties = [file for file in kept if holds_by_name(file.stem) == "predictions"]
    party_names = dict(zip(parties, _party_names(parties), strict=True))
    stems = Counter(file.stem for file in kept)
    files, used = [], set(taken)
    for file in kept:
        needs_folder = stems[file.stem] > 1 and len(file.path) > 1
        own_name = f"{file.path[-2]}/{file.stem}" if needs_folder else file.stem
        name = unused_name(party_names.get(file) or own_name, used)
        used.add(name)
        holds, folder = holds_by_name(file.stem), "/".join(file.path[:-1])
        own = InputFile(name, file.place, file.size, file.load, holds, on_disk=file.on_disk)
        files.append(replace(own, folder=folder, incidental=file.depth > 0))
    return files, notes


def harmless_notes(found: Sequence[Found]) -> list[str]:
    """Return a note that names the documents and system files, if there are any."""
    skipped = list(filter(_is_harmless, found))
    return [Remark(f"{_HARMLESS}: {_names(skipped)}.")] if skipped else []


def restored_notes(stored: Sequence[str]) -> list[str]:
    """Return notes on skipped files that were stored as plain text, marking harmless ones."""
    return [Remark(note) if note.startswith(_HARMLESS) else note for note in stored]


def holds_by_name(stem: str) -> Holds:
    """Return what a file or sheet with this name is expected to hold."""
    if "_".join(words(stem)) in _CLASS_LISTS:
        return "classes"
    found = {word for word in words(stem) if not word.isdecimal()}
    only_label_words = found & _LABEL_WORDS and found <= _LABEL_WORDS | _FILLERS
    mentions_labels = found & {"labels", "truth"} and not found & _PREDICTION_WORDS
    return "labels" if only_label_words or mentions_labels else "predictions"


def deal_name(given: Sequence[str]) -> str:
    """Return a name for a deal, from the names of the files or folders that it was read from."""
    name = file_stem(given[0]) if len(given) == 1 else ""
    return " ".join(name.split())[:MAX_NAME_LENGTH] or UNNAMED_DEAL


def _names(files: Sequence[Found]) -> str:
    """List every file that may be a table, and the first of any others, such as images."""
    tables = [f for f in files if f.suffix in TABLE_SUFFIXES | {"zip"} and not f.is_litter]
    paths = dict.fromkeys("/".join(file.inner_path) for file in (*tables, *files))
    return listing(paths, len(tables) + _MOST_OTHER_NAMES).encode(errors="replace").decode()


def _reasons_to_skip(files: Sequence[Found]) -> dict[Found, tuple[str, str]]:
    """Return the files in folders and zips that are not read, each with a reason and advice."""
    tables = [file for file in files if file.suffix in TABLE_SUFFIXES and not file.is_hidden]
    output_folders = {file.path[:-1] for file in tables if _is_output(file)}
    others = {file for file in files if file.depth and _is_by_product(file, output_folders)}
    parties = [f for f in tables if f not in others and holds_by_name(f.stem) == "predictions"]
    if any(file.suffix != "arff" for file in parties):  # then ARFF is likely Weka's training data
        others |= {file for file in parties if file.depth and file.suffix == "arff"}
    advice, reasons = "To use one, give it as a separate file.", {}
    for file in files:
        if file.is_hidden:
            reasons[file] = "they are hidden", advice
        elif file.suffix == "zip":
            reasons[file] = (
                "they are zips that are empty or nested too deeply",
                "Unpack them first.",
            )
        elif file in others:
            reasons[file] = "they do not look like predictions", advice
    return reasons


def _is_harmless(file: Found) -> bool:
    """Return whether a file is a system's own, or a document by both its name and its content."""
    if file.is_litter or file.is_hidden or not _is_named_like_document(file):
        return file.is_litter
    if file.suffix not in ("", "txt"):
        return file.suffix in ("md", "rst", "cff")
    lines = _first_lines(file)
    is_prose = len(lines) < 5 or any(map(_PROSE.search, lines))
    return is_prose and not _holds_probabilities(file)


def _is_named_like_document(file: Found) -> bool:
    return not DOCUMENTS.isdisjoint(words(file.stem)[:1])


def _holds_probabilities(file: Found) -> bool:
    """Return whether most lines of a file hold a probability. A party may be called Notice."""
    lines = _first_lines(file)
    return sum(bool(_PROBABILITY.search(line)) for line in lines) > max(1, 0.6 * len(lines))


def _first_lines(file: Found) -> list[bytes]:
    """Return the first lines that are not blank, or none if the file cannot be read."""
    try:
        return list(filter(bytes.strip, file.load()[:65_536].replace(b"\0", b"").splitlines()))
    except InputError:
        return []


def _is_output(file: Found) -> bool:
    return not _PREDICTION_WORDS.isdisjoint(words(file.stem))


def _is_by_product(file: Found, output_folders: Collection[tuple[str, ...]]) -> bool:
    """Return whether a file is something else that a training run left in its folder."""
    if file.suffix not in TABLE_SUFFIXES:
        return True
    if _is_named_like_document(file) and (file.suffix == "txt" or is_auxiliary(file.stem)):
        if not _holds_probabilities(file):
            return True
    elif is_auxiliary(file.stem):
        return True
    in_run_folder = file.depth > 1 and file.path[:-1] in output_folders and len(output_folders) > 1
    return in_run_folder and not _is_output(file) and holds_by_name(file.stem) == "predictions"


def _is_spark_part(file: Found) -> bool:
    return bool(re.match(r"part-\d{5}", file.stem))


def _refuse_spark_parts(files: Sequence[Found]) -> None:
    """Refuse one model's rows that Spark wrote as several files, which are not several parties."""
    parts = list(filter(_is_spark_part, files))
    counts = Counter(file.path[:-1] for file in parts)
    for file in parts:
        if counts[file.path[:-1]] > 1:
            cause = f"it is one of {counts[file.path[:-1]]} parts of a table."
            raise InputError(file.place, cause, "Write one file, with coalesce(1) in Spark.")


def _party_names(files: Sequence[Found]) -> Iterator[str]:
    """Name parties by file, or by folder if each has a folder or the file names say nothing."""
    stems = Counter(file.stem.casefold() for file in files)
    folders = Counter(file.path[:-1] for file in files)
    one_folder_each = len(folders) == len(files) > 1
    for file in files:
        is_generic = set(words(file.stem)) <= _GENERIC_WORDS and _is_output(file)
        is_repeated = stems[file.stem.casefold()] > 1
        says_nothing = is_repeated or is_generic or _is_spark_part(file)
        folder, is_alone = _distinct_folder(file.path[:-1], folders), folders[file.path[:-1]] == 1
        if folder and is_alone and (says_nothing or (one_folder_each and file.depth > 1)):
            yield folder
        elif folder and is_repeated and len(folders) > 1:
            yield f"{folder}/{file.stem}"
        else:
            yield file.stem


def _distinct_folder(path: tuple[str, ...], folders: Collection[tuple[str, ...]]) -> str:
    """Return the name of the innermost folder that no other path has at the same level."""
    for level in range(1, len(path) + 1):
        if sum(other[-level:][:1] == path[-level:][:1] for other in folders) == 1:
            return file_stem(path[-level])
    return "/".join(map(file_stem, path[-2:]))
