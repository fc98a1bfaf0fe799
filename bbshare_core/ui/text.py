"""Users' text in places where Streamlit renders Markdown: labels, captions, alerts, tabs."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit turns these into emoji, icons, links and arrows even when they are escaped. An
# invisible word joiner after the first character stops that.
_MAGIC = re.compile(r":(?=[\w/+-])|w(?=ww\.)|@|-(?=[->])|<(?=[-=])|[>~](?==)", re.IGNORECASE)


def literal(text: str) -> str:
    """Markdown that shows `text` exactly, on one line. Amounts need it too: `$` starts maths."""
    joined = _MAGIC.sub(lambda match: match[0] + "\N{WORD JOINER}", " ".join(text.splitlines()))
    return _PUNCTUATION.sub(lambda match: "\\" + match[0], joined)
