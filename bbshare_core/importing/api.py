"""Reading prediction files from their paths."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from bbshare_core.deal.deal import checked_name, unused_name
from bbshare_core.errors import InputError
from bbshare_core.importing.corrections import EVERY_FILE, Corrections, FileCorrections
from bbshare_core.importing.files.containers import Found, find_in_path
from bbshare_core.importing.files.sorting import InputFile, classify_files, harmless_notes
from bbshare_core.valuation.predictions import Predictions


def read_predictions(
    *paths: str | Path,
    labels: str | Path | None = None,
    renormalize: bool = False,
    common_cases: bool = False,
    encoding: str | None = None,
    partial: bool = False,
) -> Predictions:
    """Read the parties' files, folders and zips, and match their cases and classes.

    `labels` is a file of true labels. `renormalize` scales rows whose sum is far from 1, and
    `common_cases` keeps only the cases that every party has; without them, both faults raise
    `InputError`. `encoding` is that of all the text files, and is detected per file if it is None.
    `partial`, in place of `common_cases`, lets each party answer only some of the cases. Whatever
    was inferred is listed in the result's `warnings`.
    """
    from bbshare_core.importing.pipeline import read_files

    files, skipped = find_files([(None, Path(path)) for path in paths], [labels] if labels else [])
    stated = {EVERY_FILE: FileCorrections(encoding=encoding)}
    corrections = Corrections(renormalize, common_cases, files=stated, partial=partial)
    return read_files(files, corrections, skipped, strict=False, details="none").result()


def find_files(
    paths: Sequence[tuple[str | None, Path]],
    labels: Sequence[str | Path] = (),
    ignored: Path | None = None,
) -> tuple[list[InputFile], list[str]]:
    """Return the input files at these paths, and notes on the files that were skipped.

    Each path comes with the name of its one party, or with None to name parties after their files.
    `labels` are the paths of files of true labels, and `ignored` that of one to skip in a folder.
    """
    others = [Path(path).resolve() for path in (*labels, ignored) if path]
    found: list[Found] = []
    names: dict[object, str] = {}  # by the function that loads the file
    for name, path in paths:
        inside = [
            f for f in find_in_path(path) if not (f.depth and Path(f.place).resolve() in others)
        ]
        own, skipped = classify_files(inside)
        if not own:
            fix = "Give CSV, xlsx, Parquet, JSON or NumPy files."
            raise InputError(str(path), " ".join(["it holds no prediction file.", *skipped]), fix)
        if name is not None:
            parties = [file for file in own if file.holds == "predictions" or len(own) == 1]
            if len(parties) != 1:
                cause = f"it holds {len(parties)} prediction files, so it cannot be named '{name}'."
                raise InputError(str(path), cause, "Give the path alone, or name each file.")
            names[parties[0].load] = checked_name(name, "party")
        found += inside
    used = set(names.values())
    if len(used) < len(names):
        raise InputError("party names", "one is given twice.", "Give each party its own name.")
    files, skipped = classify_files(found)
    for position, file in enumerate(files):
        if name := names.get(file.load):
            files[position] = replace(file, name=name, holds="predictions", stated=True)
        else:
            files[position] = replace(file, name=unused_name(file.name, used))
            used.add(files[position].name)
    for given in labels:
        inside = [] if Path(given).is_dir() else find_in_path(Path(given))
        files.append(label_file(str(given), inside, used))
        used.add(files[-1].name)
    return files, [*skipped, *harmless_notes(found)]


def label_file(place: str, found: Sequence[Found], taken: Collection[str] = ()) -> InputFile:
    """Return the one file that was `found` at `place` as labels, under a name not `taken`."""
    inside = [file for file in found if not file.is_hidden]
    if len(inside) != 1:
        raise InputError(place, "it is not a single file of labels.", "Give the file itself.")
    file = inside[0]
    name = file.stem if file.stem not in taken else unused_name("labels", taken)
    return InputFile(name, file.place, file.size, file.load, "labels", stated=True)
