"""Reading prediction files from their paths."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bbshare_core.deal.deal import checked_name
from bbshare_core.errors import InputError
from bbshare_core.importing.corrections import Corrections
from bbshare_core.importing.files.sorting import InputFile, free_name, sort_out
from bbshare_core.tables.containers import Found, find_in_path
from bbshare_core.valuation.predictions import Predictions


def read_predictions(
    *paths: str | Path,
    labels: str | Path | None = None,
    renormalize: bool = False,
    common_cases: bool = False,
) -> Predictions:
    """Read the parties' files, folders and zips, and match their cases and classes.

    `labels` is a file of true labels. `renormalize` scales rows that are far off summing to 1, and
    `common_cases` keeps only the cases that every party has; without them, both faults raise
    `InputError`. Whatever was inferred is in the result's `warnings`.
    """
    from bbshare_core.importing.pipeline import read_files

    files, skipped = gather(
        [(None, Path(path)) for path in paths], Path(labels) if labels else None
    )
    return read_files(files, Corrections(renormalize, common_cases), skipped).result()


def gather(
    paths: Sequence[tuple[str | None, Path]], labels: Path | None = None
) -> tuple[list[InputFile], list[str]]:
    """The files at these paths, each with its party's name or None, and notes on those skipped."""
    found: list[Found] = []
    names: dict[object, str] = {}
    for name, path in paths:
        inside = find_in_path(path)
        inside = [f for f in inside if not (labels and f.depth and _same(Path(f.place), labels))]
        own = sort_out(inside)[0]
        parties = [file for file in own if file.holds == "predictions" or len(own) == 1]
        if not own:
            raise InputError(
                str(path),
                "it holds no prediction file.",
                "Give CSV, xlsx, Parquet, JSON or NumPy files.",
            )
        if name is not None:
            if len(parties) != 1:
                raise InputError(
                    f"{name}={path}",
                    f"it holds {len(parties)} prediction files, and a name is for one.",
                    "Give the path alone, or name each file.",
                )
            names[parties[0].load] = checked_name(name, "party")
        found += inside
    if len(set(names.values())) < len(names):
        raise InputError("party names", "one is given twice.", "Give each party its own name.")
    files, skipped = sort_out(found)
    used = set(names.values())
    for position, file in enumerate(files):
        if name := names.get(file.load):
            files[position] = replace(file, name=name, holds="predictions", stated=True)
        else:
            used.add(name := free_name(file.name, used))
            files[position] = replace(file, name=name)
    return files + ([_label_file(labels, used)] if labels else []), skipped


def _same(path: Path, other: Path) -> bool:
    return path.resolve() == other.resolve()


def _label_file(path: Path, taken: set[str]) -> InputFile:
    inside = find_in_path(path)
    if len(inside) != 1 or path.is_dir():
        raise InputError(str(path), "it is not one file of labels.", "Give the file itself.")
    file = inside[0]
    name = file.stem if file.stem not in taken else free_name("labels", taken)
    return InputFile(name, file.place, file.size, file.load, "labels", stated=True)
