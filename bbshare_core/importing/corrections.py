"""What a user can state when files were misread or refused."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from bbshare_core.errors import InputError, Remedy, check_choice, listing
from bbshare_core.tables.text import check_encoding

Scale = Literal["probabilities", "percent", "log-probabilities", "logits"]
SCALES: tuple[Scale, ...] = get_args(Scale)
# A class column's role is "class", or "class:NAME" to name its class.
ROLES = ("id", "label", "party", "class", "prediction", "confidence", "chance", "ignore")
EVERY_FILE = ""
IGNORE_COLUMN = Remedy("column", "NAME=ignore")
NAME_CLASSES = Remedy("classes", "PARTY=A,B,...")


class UnusedCorrectionError(InputError):
    """A correction has nothing to apply to. `place` is its field of `FileCorrections`."""


@dataclass(frozen=True)
class LabelMapRemedy(Remedy):
    """The remedy of mapping labels to classes, with the choices that a form should offer."""

    option: str = "label_map"
    value: str = "LABEL=CLASS"
    labels: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()


@dataclass(frozen=True)
class FileCorrections:
    """What the user stated about one file. Whatever is None or empty is inferred."""

    columns: Mapping[str, str] = field(default_factory=dict)  # {column: role}
    classes: tuple[str, ...] | None = None  # the class of each class column, in order
    scale: Scale | None = None
    header: bool | None = None  # whether the first row names the columns
    encoding: str | None = None

    def __post_init__(self) -> None:
        for column, role in self.columns.items():
            if role not in ROLES and not (role.startswith("class:") and role[6:].strip()):
                fix = f"Choose from {listing((*ROLES, 'class:NAME'), most=9)}."
                raise InputError(f"column '{column}'", f"there is no role called '{role}'.", fix)
        if self.scale is not None:
            check_choice("scale", self.scale, SCALES)
        if self.encoding is not None:
            check_encoding("encoding", self.encoding)

    def over(self, other: "FileCorrections") -> "FileCorrections":
        """Return these corrections, falling back on the `other` ones for what they leave open."""
        return FileCorrections(
            {**other.columns, **self.columns},
            self.classes or other.classes,
            self.scale or other.scale,
            other.header if self.header is None else self.header,
            self.encoding or other.encoding,
        )


@dataclass(frozen=True)
class Corrections:
    """What the user stated about all the files. Parties go by their names before any renaming.

    Each group in `merge` becomes one party that sends the mean of its members' predictions.
    Members that are dropped or missing are passed over. Groups apply in order, so a later group
    may name a member of an earlier one to include that merged party.
    """

    renormalize: bool = False
    common_cases: bool = False
    hard_labels: bool = False
    files: Mapping[str, FileCorrections] = field(default_factory=dict)  # by name, or EVERY_FILE
    label_map: Mapping[str, str] = field(default_factory=dict)  # {label: class, or "" for none}
    rename: Mapping[str, str] = field(default_factory=dict)
    drop: tuple[str, ...] = ()
    merge: tuple[tuple[str, ...], ...] = ()
    partial: bool = False  # whether a party may answer only some cases; excludes `common_cases`

    @property
    def allows_gaps(self) -> bool:
        """Whether it is stated what becomes of cases that some party did not answer."""
        return self.partial or self.common_cases

    def for_file(self, name: str, holds_predictions: bool) -> FileCorrections:
        """Return the corrections for one file, falling back on those for every file.

        Of the latter, only the encoding also applies to files of labels and of class names.
        """
        own, every = (self.files.get(key, FileCorrections()) for key in (name, EVERY_FILE))
        return own.over(every if holds_predictions else FileCorrections(encoding=every.encoding))


def encoding_remedy(file: str) -> Remedy:
    """Return the remedy of stating the encoding of the file called `file`, and of no other."""
    return Remedy("encoding", shlex.quote(f"{file}=NAME"))


def column_remedy(column: str, role: str) -> Remedy:
    """Return the remedy of giving this role to the column called `column`."""
    return Remedy("column", shlex.quote(f"{column}={role}"))
