"""File names made from users' text that are safe on every system."""

import re
import unicodedata

_RESERVED = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


def safe_file_name(text: str) -> str:
    """Return the letters and digits of `text`, in any script, joined by hyphens.

    Different texts can give the same name.
    """
    stem = re.sub(r"\W+", "-", unicodedata.normalize("NFKC", text))[:50].strip("-") or "unnamed"
    return f"{stem}-" if _RESERVED.fullmatch(stem) else stem
