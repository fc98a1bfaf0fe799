"""Reference values, computed apart from the product."""

import json
from pathlib import Path


def reference(name):
    return json.loads((Path(__file__).parent / "cases" / f"{name}.json").read_text())
