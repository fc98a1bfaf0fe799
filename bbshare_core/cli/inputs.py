"""The inputs of every command that reads predictions, and the options that correct them."""

import csv
import inspect
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from bbshare_core.cli.agreed import warn_of_frozen_inputs
from bbshare_core.cli.options import named_path, named_shares
from bbshare_core.cli.output import warn
from bbshare_core.cli.progress import progress_bar
from bbshare_core.deal.changes import ReplaceSource
from bbshare_core.deal.deal import Deal, new_deal
from bbshare_core.errors import InputError
from bbshare_core.importing.api import find_files
from bbshare_core.importing.corrections import (
    EVERY_FILE,
    ROLES,
    SCALES,
    Corrections,
    FileCorrections,
    UnusedCorrectionError,
)
from bbshare_core.importing.files.containers import read_path
from bbshare_core.importing.files.sorting import deal_name
from bbshare_core.importing.labelling import changed_labels, with_label_file
from bbshare_core.importing.report import Details, Reading
from bbshare_core.storage.deal_file import SUFFIX, open_deal
from bbshare_core.storage.simulation_folder import is_simulation_folder, read_simulation_folder
from bbshare_core.valuation.contributions import DEFAULT_CASES, typed_shares

_Repeated = list[str] | None


def _correction(flag: str, text: str, metavar: str | None = None) -> Any:
    return Option(flag, help=text, metavar=metavar, rich_help_panel="Corrections to the files")


@dataclass(frozen=True)
class Inputs:
    """The files to read. Each field is an argument or option of every `takes_inputs` command."""

    paths: Annotated[
        list[str],
        Argument(
            metavar="[NAME=]PATH...",
            default_factory=list,
            show_default=False,
            help=f"Prediction files, folders or zips; a simulation's folder; or a {SUFFIX} file.",
        ),
    ]
    labels: Annotated[
        _Repeated,
        Option("--labels", metavar="FILE", help="True labels, for any of the cases. Repeat it."),
    ] = None
    renormalize: Annotated[
        bool, _correction("--renormalize", "Scale rows whose sum is far from 1.")
    ] = False
    common_cases: Annotated[
        bool, _correction("--common-cases", "Keep only the cases that every party has once.")
    ] = False
    partial: Annotated[
        bool, _correction("--partial", "Let each party answer only some of the cases.")
    ] = False
    hard_labels: Annotated[
        bool, _correction("--hard-labels", "Use the top label where only its confidence is given.")
    ] = False
    column: Annotated[
        _Repeated,
        _correction(
            "--column", f"ROLE is {', '.join(ROLES)} or class:NAME.", "[PARTY:]COLUMN=ROLE"
        ),
    ] = None
    classes: Annotated[
        _Repeated, _correction("--classes", "Name the class columns, in order.", "[PARTY=]A,B,...")
    ] = None
    scale: Annotated[
        _Repeated, _correction("--scale", f"One of {', '.join(SCALES)}.", "[PARTY=]SCALE")
    ] = None
    header: Annotated[
        _Repeated, _correction("--header", "Whether the first row is a header.", "[PARTY=]yes|no")
    ] = None
    encoding: Annotated[
        _Repeated, _correction("--encoding", "A text encoding, such as cp1250.", "[PARTY=]NAME")
    ] = None
    label_map: Annotated[
        _Repeated,
        _correction("--label-map", "The class that a label means; none if blank.", "LABEL=CLASS"),
    ] = None
    rename: Annotated[_Repeated, _correction("--rename", "Rename a party.", "OLD=NEW")] = None
    drop: Annotated[_Repeated, _correction("--drop", "Leave out a party or a file.", "NAME")] = None

    def refuse_corrections(self, what: str) -> None:
        """Refuse --labels and any correction, since they cannot apply to `what`."""
        for field in fields(self):
            if field.name != "paths" and getattr(self, field.name):
                flag = f"--{field.name.replace('_', '-')}"
                raise InputError(flag, f"it cannot apply to {what}.", "Leave it out.")

    def load(self, beside: Path | None = None) -> Deal:
        """Return the stored deal that was given, or else a new deal from the prediction files.

        `beside` is another input of the command, which may lie in the same folder.
        """
        if deal := self.stored_deal():
            return deal
        name = deal_name([path.resolve().name for _, path in self._named_paths()])
        reading = self.read(beside=beside, details="digests")
        return replace(new_deal(name, reading.result()), sent_files=reading.sent_files)

    def typed(self, share: list[str], cases: int | None) -> Deal:
        """Return a deal on the shares typed after --share."""
        self.refuse_corrections("typed shares")
        shares = named_shares(share)
        return new_deal(
            "Typed shares", typed_shares(shares, DEFAULT_CASES if cases is None else cases)
        )

    def stored_deal(self) -> Deal | None:
        """Return the deal in a `.bbshare` file or a simulation's folder, if one was given."""
        for name, path in self._named_paths():
            is_file = path.suffix.lower() == SUFFIX
            if not is_file and not (path.is_dir() and is_simulation_folder(path)):
                continue
            what = "a saved deal" if is_file else "a simulation"
            if name is not None or len(self.paths) > 1:
                raise InputError(
                    str(path), f"it is {what}, with all its parties.", "Give its path alone."
                )
            replace(self, labels=None).refuse_corrections(what)
            return self._labelled(open_deal(path) if is_file else read_simulation_folder(path))
        return None

    def _labelled(self, deal: Deal) -> Deal:
        """Return a stored deal with any labels that were given on top of its own."""
        if not self.labels:
            return deal
        if deal.predictions is None:
            raise InputError("--labels", "it cannot apply to typed shares.", "Leave it out.")
        labelled = deal.predictions
        for name in self.labels:
            labelled = with_label_file(labelled, name, read_path(Path(name)))
        warn(filter(None, [changed_labels(deal.predictions, labelled)]))
        warn_of_frozen_inputs(deal)
        return ReplaceSource(labelled, simulation=deal.simulation).apply(deal)

    def read(
        self, *, alone: bool = False, beside: Path | None = None, details: Details = "all"
    ) -> Reading:
        """Read the prediction files with their corrections.

        `alone` accepts a single party, and `details` is as in `read_files`.
        """
        files, skipped = find_files(self._named_paths(), self.labels or (), beside)
        corrections = self._corrections([file.name for file in files])
        from bbshare_core.importing.pipeline import read_files

        with progress_bar(lines=True) as progress:
            reading = read_files(
                files, corrections, skipped, progress, alone=alone, details=details
            )
        if isinstance(unused := reading.problem, UnusedCorrectionError):
            return replace(
                reading, problem=InputError(f"--{unused.place}", unused.cause, unused.fix)
            )
        return reading

    def _named_paths(self) -> list[tuple[str | None, Path]]:
        if not self.paths:
            raise InputError("PATH", "none was given.", "Give the parties' prediction files.")
        return [named_path(text) for text in self.paths]

    def _corrections(self, names: list[str]) -> Corrections:
        if self.partial and self.common_cases:
            cause = "it keeps the cases that --common-cases leaves out."
            raise InputError("--partial", cause, "Give only one of the two.")
        stated: dict[str, dict[str, Any]] = defaultdict(dict)
        for text in self.column or ():
            name, rest = _split_file(text, ":", names)
            column, role = _split_pair("--column", rest, "=class:" if "=class:" in rest else "=")
            role = f"class:{role}" if "=class:" in rest else role
            stated[name].setdefault("columns", {})[column] = role
        for text in self.classes or ():
            name, rest = _split_file(text, "=", names)
            stated[name]["classes"] = tuple(cell.strip() for cell in next(csv.reader([rest])))
        for option in ("scale", "encoding"):
            for text in getattr(self, option) or ():
                name, _, value = text.rpartition("=")
                stated[name][option] = value
        for text in self.header or ():
            name, _, answer = text.rpartition("=")
            if answer not in ("yes", "no"):
                raise InputError(
                    f"--header {text}", "it is neither yes nor no.", "Write yes or no."
                )
            stated[name]["header"] = answer == "yes"
        return Corrections(
            self.renormalize,
            self.common_cases,
            self.hard_labels,
            {name: FileCorrections(**given) for name, given in stated.items()},
            dict(_split_pair("--label-map", text) for text in self.label_map or ()),
            dict(_split_renaming(text, names) for text in self.rename or ()),
            tuple(self.drop or ()),
            partial=self.partial,
        )


def takes_inputs(command: Callable[..., None]) -> Callable[..., None]:
    """Return the Typer command with the fields of `Inputs` in place of its parameter `inputs`."""
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "inputs"]
    paths, *options = inspect.signature(Inputs).parameters.values()
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (paths, *own, *options)]

    @wraps(command)
    def run(**given: Any) -> None:
        command(inputs=Inputs(**{f.name: given.pop(f.name) for f in fields(Inputs)}), **given)

    vars(run)["__signature__"] = inspect.Signature(parameters)
    return run


def _split_file(text: str, mark: str, names: list[str]) -> tuple[str, str]:
    """Return the name of the file that `text` begins with, or else EVERY_FILE, and the rest."""
    for name in sorted(names, key=len, reverse=True):
        if text.startswith(name + mark):
            return name, text[len(name) + 1 :]
    if mark == "=" and (named := re.match(r'([^,"<>=]+)=', text)):
        return named[1], text[named.end() :]
    return EVERY_FILE, text


def _split_pair(flag: str, text: str, mark: str = "=") -> tuple[str, str]:
    """Split at the first `=` that follows a word, so that `0=<=50K` and `<=50K=low` both work."""
    cut = re.search(rf"(?<=[^<>=]){mark}", text)
    if cut is None:
        raise InputError(f"{flag} {text}", "it is not a pair.", "Put = between its two parts.")
    return text[: cut.start()], text[cut.end() :]


def _split_renaming(text: str, names: list[str]) -> tuple[str, str]:
    old, new = _split_file(text, "=", names)
    return (old, new) if old else _split_pair("--rename", text)
