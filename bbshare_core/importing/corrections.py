"""What a user can say when a file was not understood, or not rightly."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from bbshare_core.errors import InputError, listing

Scale = Literal["probabilities", "percent", "log-probabilities", "logits"]
SCALES: tuple[Scale, ...] = get_args(Scale)
# A class column's role is "class", or "class:NAME" to name the class.
ROLES = ("id", "label", "party", "class", "prediction", "confidence", "ignore")
EVERY_FILE = ""

Remedy = Literal["renormalize", "common_cases", "hard_labels", "label_map"]


class CorrectableError(InputError):
    """A refusal that one field of `Corrections`, the `remedy`, would lift."""

    def __init__(
        self,
        place: str,
        cause: str,
        fix: str,
        remedy: Remedy,
        labels: tuple[str, ...] = (),
        classes: tuple[str, ...] = (),
    ) -> None:
        super().__init__(place, cause, fix)
        self.remedy, self.labels, self.classes = remedy, labels, classes


@dataclass(frozen=True)
class FileCorrections:
    """None, or an empty mapping, leaves the matter to inference."""

    columns: Mapping[str, str] = field(default_factory=dict)  # column: role
    classes: tuple[str, ...] | None = None  # the names of the class columns, in their order
    scale: Scale | None = None
    header: bool | None = None  # whether the first row names the columns

    def __post_init__(self) -> None:
        for column, role in self.columns.items():
            if role not in ROLES and not (role.startswith("class:") and role[6:].strip()):
                raise InputError(
                    f"column '{column}'",
                    f"there is no role called '{role}'.",
                    f"Choose from {listing((*ROLES, 'class:NAME'), most=8)}.",
                )
        if self.scale is not None and self.scale not in SCALES:
            raise InputError(
                "scale", f"there is none called '{self.scale}'.", f"Choose from {listing(SCALES)}."
            )


@dataclass(frozen=True)
class Corrections:
    """Files and parties go by the names that they have before any renaming."""

    renormalize: bool = False
    common_cases: bool = False
    hard_labels: bool = False
    files: Mapping[str, FileCorrections] = field(default_factory=dict)  # by name, or EVERY_FILE
    label_map: Mapping[str, str] = field(default_factory=dict)  # label: class, or "" for none
    rename: Mapping[str, str] = field(default_factory=dict)
    drop: tuple[str, ...] = ()

    def for_file(self, name: str, *, labels: bool = False) -> FileCorrections:
        """What was said of one file, over what was said of every party's file."""
        own, every = self.files.get(name, FileCorrections()), self.files.get(EVERY_FILE)
        if every is None or labels:
            return own
        return FileCorrections(
            {**every.columns, **own.columns},
            own.classes or every.classes,
            own.scale or every.scale,
            every.header if own.header is None else own.header,
        )
