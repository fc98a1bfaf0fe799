"""Decoding the bytes of a text file."""

import codecs
import io
import re

from bbshare_core.errors import InputError, Remedy

# A longer list guesses worse, because prediction files are nearly all digits.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "cp1251", "cp932"]
_CONTROL_CHARACTER = rb"[\x01-\x08\x0e-\x19\x1c-\x1f]"
SAMPLE_BYTES = 4_000_000
_START_BYTES = 65_536  # enough to judge a file that has no letter outside ASCII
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
    encoding, is_guess = (encoding, False) if encoding else _detect(place, content)
    text = _decode(place, content, encoding).removeprefix(codecs.BOM_UTF8)
    start = text[:_START_BYTES]
    if len(re.findall(_CONTROL_CHARACTER, start)) > len(start) / 100:
        raise _not_text(place)
    return plain_lines(text), encoding if is_guess else None


def plain_lines(text: bytes) -> bytes:
    """Return `text` with Unix line ends, and without null bytes or DOS's mark for a file's end."""
    if b"\r" in text:
        text = text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return (text.replace(b"\0", b"") if b"\0" in text else text).removesuffix(b"\x1a")


def guess_note(encoding: str) -> str:
    """Return the note that tells the user which encoding was guessed."""
    return f"The text was read as {encoding}. If any names look wrong, state the file's encoding."


def _detect(place: str, content: bytes) -> tuple[str, bool]:
    """Return the encoding that charset_normalizer finds, and whether it is a guess."""
    from charset_normalizer import from_bytes

    # Detection copies its input several times, so a large file is judged by its first lines. They
    # are cut at an even length, which splits no character in any of the encodings.
    end = content.find(b"\n", _START_BYTES if content.isascii() else SAMPLE_BYTES) + 1
    sample = content[: end - end % 2] if end else content
    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=1)
    # Text is hardly ever valid UTF-8 by chance, even where a code page scores better.
    if any(match.encoding == "utf_8" for match in matches):
        return "utf-8", False
    if not matches:
        raise _not_text(place)
    # A few short words often tie. The library's guess at their language would then turn one in
    # five Western European files into Cyrillic or Japanese.
    best = min(matches, key=lambda m: (m.chaos, -m.multi_byte_usage, _ENCODINGS.index(m.encoding)))
    return best.encoding, not best.bom


def _decode(place: str, content: bytes, encoding: str) -> bytes:
    check_encoding(place, encoding)
    try:
        if encoding != "utf-8":
            return content.decode(encoding).encode()
        if content.isascii():
            return content
        stream = io.TextIOWrapper(io.BytesIO(content), encoding, newline="\n")
        while stream.read(1 << 20):  # only checked, piece by piece, to avoid a copy
            pass
    except UnicodeError as error:
        cause, fix = f"it is not valid {encoding} text.", "State the encoding that it was saved in."
        raise InputError(place, cause, fix, STATE_ENCODING) from error
    return content


def _not_text(place: str) -> InputError:
    cause = "it is damaged, or in a format or text encoding that bbshare does not recognise."
    fix = "Give CSV, TSV, xlsx, Parquet, JSON, NPY or NPZ. If it is text, state its encoding."
    return InputError(place, cause, fix, STATE_ENCODING)
