"""The HTML tables of a page that was drawn without a browser."""

import re
from html import unescape


def tables(app):
    """Each as {title: cells}."""
    found = []
    for element in app.get("html"):
        rows = [
            [unescape(text) for text in re.findall(r"<t[hd] [^>]*>(.*?)</t[hd]>", row)]
            for row in re.findall(r"<tr>(.*?)</tr>", element.proto.body)
        ]
        if rows:
            found.append({title: cells for title, *cells in zip(*rows, strict=True)})
    return found
