"""Users' text in places where Streamlit renders Markdown: labels, captions, alerts, tabs."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit turns these into emoji, icons, links and arrows even when they are escaped. An
# invisible word joiner after the first character stops that.
_SHORTCODES = re.compile(r":(?=[\w/+-])|w(?=ww\.)|@|-(?=[->])|<(?=[-=])|[>~](?==)", re.IGNORECASE)


def literal(text: str) -> str:
    """Return Markdown that shows `text` exactly, on one line.

    Amounts of money need this too, because `$` starts a formula.
    """
    joined = _SHORTCODES.sub(
        lambda match: match[0] + "\N{WORD JOINER}", " ".join(text.splitlines())
    )
    return _PUNCTUATION.sub(lambda match: "\\" + match[0], joined)
