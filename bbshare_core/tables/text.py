"""Decoding the bytes of a text file."""

import codecs
import re

from bbshare_core.errors import InputError, Remedy

# A longer list guesses worse, because prediction files are nearly all digits.
_LIKELY_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "cp1252", "cp1251", "cp932"]
_CONTROL_CHARACTER = rb"[\x01-\x08\x0e-\x19\x1c-\x1f]"
STATE_ENCODING = Remedy("encoding", "NAME")


def check_encoding(place: str, encoding: str) -> None:
    """Raise `InputError` unless `encoding` is the name of a text encoding."""
    try:
        "".encode(encoding)
    except (LookupError, ValueError) as error:
        cause = f"there is no text encoding called '{encoding}'."
        fix = "Give a name such as utf-8, cp1250 or gb18030."
        raise InputError(place, cause, fix, STATE_ENCODING) from error


def to_utf8(place: str, content: bytes, encoding: str | None) -> tuple[bytes, str | None]:
    """Return `content` as UTF-8 with Unix line ends, and its encoding if that was a guess.

    Without a stated `encoding`, charset_normalizer chooses one. UTF-8, and UTF-16 with a byte
    order mark, do not count as guesses.
    """
    text, guess = (_decode(place, content, encoding), None) if encoding else _detect(place, content)
    text = text.removeprefix(codecs.BOM_UTF8)
    start = text[:65_536]
    if len(re.findall(_CONTROL_CHARACTER, start)) > len(start) / 100:
        raise _not_text(place)
    if b"\r" in text:
        text = text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return text.replace(b"\x00", b"").removesuffix(b"\x1a"), guess


def guess_note(encoding: str) -> str:
    """Return the note that tells the user which encoding was guessed."""
    return f"The text was read as {encoding}. If any names look wrong, state the file's encoding."


def _decode(place: str, content: bytes, encoding: str) -> bytes:
    check_encoding(place, encoding)
    try:
        return content.decode(encoding).encode()
    except UnicodeError as error:
        cause, fix = f"it is not valid {encoding} text.", "State the encoding that it was saved in."
        raise InputError(place, cause, fix, STATE_ENCODING) from error


def _detect(place: str, content: bytes) -> tuple[bytes, str | None]:
    from charset_normalizer import from_bytes

    match = from_bytes(content, cp_isolation=_LIKELY_ENCODINGS, threshold=1).best()
    if match is None:
        raise _not_text(place)
    if match.encoding in ("ascii", "utf_8"):
        return content, None
    return str(match).encode(), None if match.bom else match.encoding


def _not_text(place: str) -> InputError:
    cause = "it is damaged, or in a format or text encoding that bbshare does not recognise."
    fix = "Give CSV, TSV, xlsx, Parquet, JSON, NPY or NPZ. If it is text, state its encoding."
    return InputError(place, cause, fix, STATE_ENCODING)
