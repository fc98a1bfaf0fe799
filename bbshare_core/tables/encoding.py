"""Bytes in any usual encoding, as UTF-8 with Unix line ends."""

import codecs
import re

from bbshare_core.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CODE_PAGES = ["cp1252", "cp1250", "cp1251", "cp1253", "cp932", "gb18030", "cp949", "big5"]
_PROBE = 65_536


def as_utf8(place: str, content: bytes) -> tuple[bytes, list[str]]:
    """The text, and a note if its encoding had to be guessed."""
    notes = []
    content = content.removeprefix(codecs.BOM_UTF8)
    if wide := _wide_encoding(content):
        try:
            content = content.decode(wide).encode()
        except UnicodeError as error:
            raise _not_text(place) from error
    probe = content[:_PROBE]
    if len(re.findall(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]", probe)) > len(probe) / 100:
        raise _not_text(place)
    if not _is_utf8(content):
        page = _code_page(content)
        content = content.decode(page, "replace").encode()
        notes.append(f"The text is not UTF-8, and was read as {page}. Check any accented names.")
    if b"\r" in content:
        content = content.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content.replace(b"\x00", b"").removesuffix(b"\x1a"), notes


def _wide_encoding(content: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    even, odd = content[:_PROBE:2], content[1:_PROBE:2]
    if odd.count(0) > len(odd) / 2 > 2 * even.count(0):
        return "utf-16-le"
    return "utf-16-be" if even.count(0) > len(even) / 2 > 2 * odd.count(0) else None


def _is_utf8(content: bytes) -> bool:
    if content.isascii():
        return True
    decoder, step = codecs.getincrementaldecoder("utf-8")(), 1 << 24
    try:
        for start in range(0, len(content), step):
            decoder.decode(content[start : start + step], final=start + step >= len(content))
    except UnicodeError:
        return False
    return True


def _code_page(content: bytes) -> str:
    """Western European unless the accents come in runs: detectors stray on a few short words."""
    from charset_normalizer import from_bytes

    first = re.search(rb"[\x80-\xff]", content)
    start = content.rfind(b"\n", 0, first.start()) + 1 if first else 0
    sample = content[start : start + _PROBE]
    sample = sample[: sample.rfind(b"\n") + 1] or sample
    if not re.search(rb"[\x80-\xff]{3}|[\x81\x8d\x8f\x90\x9d]", sample):
        return "cp1252"
    foreign = dict.fromkeys(cell for cell in re.split(rb"[\n\r,;\t]", sample) if not cell.isascii())
    best = from_bytes(b" ".join(foreign), cp_isolation=_CODE_PAGES).best()
    return best.encoding if best else "cp1252"


def _not_text(place: str) -> InputError:
    return InputError(
        place,
        "it is damaged, or in no format that bbshare reads.",
        "Give CSV, TSV, text, xlsx, Parquet, JSON, NPY or NPZ.",
    )
