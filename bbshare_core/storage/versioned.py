"""JSON documents that name their format and its version."""

import json
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from bbshare_core.errors import InputError


class Record(BaseModel):
    """A part of a stored document."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Document(Record):
    """A whole stored file. A subclass gives `format` and `version` their current defaults."""

    format: str
    version: int

    def to_bytes(self) -> bytes:
        return self.model_dump_json(indent=1).encode() + b"\n"


_Document = TypeVar("_Document", bound=Document)


def damaged(place: str, finding: str) -> InputError:
    return InputError(
        place, f"it is damaged ({finding}).", "Restore it from a copy, or ask for it again."
    )


def parse_document(model: type[_Document], content: bytes, place: str) -> _Document:
    """Read `content`, telling apart another format, a newer version and plain damage."""
    wanted, newest = (model.model_fields[name].default for name in ("format", "version"))
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise damaged(place, "not valid JSON") from error
    if not isinstance(fields, dict) or fields.get("format") != wanted:
        raise InputError(place, f"it is not a {wanted} file.", "Choose one that bbshare wrote.")
    version = fields.get("version")
    if not isinstance(version, int) or version < 1:
        raise damaged(place, "no format version")
    if version > newest:
        raise InputError(
            place,
            f"a newer bbshare wrote it (format version {version}; this one reads up to {newest}).",
            "Upgrade bbshare to open it. The file has not been changed.",
        )
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise damaged(place, f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from error
