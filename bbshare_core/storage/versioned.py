"""JSON documents that name their format and version, and upgrade older versions on reading."""

import json
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bbshare_core.errors import InputError, damaged

Time = Annotated[float, Field(ge=0, le=10**10)]  # seconds since 1970


class Record(BaseModel):
    """A part of a stored document. A field that it does not know is an error."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, extra="forbid")

    def edited(self, **changes: object) -> Self:
        """Return a validated copy with some fields changed."""
        return self.model_validate({**dict(self), **changes})


class Document(Record):
    """A whole stored file. A subclass gives `format` and `version` their current defaults."""

    format: str
    version: int

    @classmethod
    def upgrade(cls, fields: dict[str, Any], version: int) -> dict[str, Any]:
        """Convert the JSON of `version` to that of the next version.

        The default suits a version that only adds fields with defaults.
        """
        return fields

    def to_bytes(self) -> bytes:
        """Return the document as indented JSON."""
        return self.model_dump_json(indent=1).encode() + b"\n"


AnyDocument = TypeVar("AnyDocument", bound=Document)


def check_version(place: str, version: int, newest: int) -> None:
    """Refuse a format version above the `newest` that this release reads."""
    if version > newest:
        raise InputError(
            place,
            f"a newer bbshare wrote it (format version {version}; this one reads up to {newest}).",
            "Upgrade bbshare to open it. The file has not been changed.",
        )


def parse_document(model: type[AnyDocument], content: bytes | str, place: str) -> AnyDocument:
    """Read `content` as the current version of `model`.

    Another format, a newer version and damage each raise their own `InputError` about `place`.
    """
    wanted, newest = (model.model_fields[name].default for name in ("format", "version"))
    try:
        fields = json.loads(content)
        json.dumps(fields, ensure_ascii=False).encode()  # refuses half of a surrogate pair
    except (ValueError, RecursionError) as error:
        raise damaged(place, "not valid JSON") from error
    if not isinstance(fields, dict) or fields.get("format") != wanted:
        raise InputError(place, f"it is not a {wanted} file.", "Choose one that bbshare wrote.")
    version = fields.get("version")
    if not isinstance(version, int) or version < 1:
        raise damaged(place, "no format version")
    check_version(place, version, newest)
    try:
        for older in range(version, newest):
            fields = model.upgrade(fields, older)
        return model.model_validate(fields | {"version": newest})
    except ValidationError as error:
        first = error.errors()[0]
        raise damaged(place, f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    except InputError as error:
        raise damaged(place, f"{error.place}: {error.cause.rstrip('.')}") from error
    except (KeyError, TypeError) as error:
        raise damaged(place, f"it does not follow format version {version}") from error
