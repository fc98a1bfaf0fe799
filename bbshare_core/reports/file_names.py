"""File names made from users' text that are safe on every system."""

import re
import unicodedata

_RESERVED = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


def safe_file_name(text: str) -> str:
    """Return the letters and digits of `text`, in any script, joined by hyphens.

    Letters keep their combining marks, such as the vowel signs of Indic scripts. Different texts
    can give the same name.
    """
    text = unicodedata.normalize("NFKC", text)
    marks = "".join({sign for sign in text if unicodedata.category(sign) in ("Mn", "Mc")})
    stem = "-".join(re.findall(rf"\w[\w{marks}]*", text))[:50].strip("-") or "unnamed"
    return f"{stem}-" if _RESERVED.fullmatch(stem) else stem


def numbered_file_name(position: int, party: str) -> str:
    """Return a party's file name. Its number keeps apart names that `safe_file_name` would not."""
    return f"{position + 1:02}-{safe_file_name(party)}"
