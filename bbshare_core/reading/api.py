"""Reading prediction files from Python."""

from pathlib import Path

from bbshare_core.reading.table import read_table
from bbshare_core.sharing.predictions import Predictions, make_predictions


def read_predictions(
    *paths: str | Path,
    labels: str | Path | None = None,
    renormalize: bool = False,
    common_cases: bool = False,
) -> Predictions:
    """Read and align the parties' files."""
    files = [f for p in map(Path, paths) for f in (sorted(p.glob("*.csv")) if p.is_dir() else [p])]
    frames = {file.stem: read_table(str(file), file.read_bytes()) for file in files}
    truth = read_table(str(labels), Path(labels).read_bytes()) if labels else frames.get("labels")
    frames.pop("labels", None)
    first = next(iter(frames.values()))
    truth = first if truth is None else truth
    classes = [column for column in first.columns if column not in ("id", "label")]
    index = {name: position for position, name in enumerate(classes)}
    return make_predictions(
        [frame[classes].to_numpy() for frame in frames.values()],
        [index.get(str(label), -1) for label in truth["label"]] if "label" in truth else None,
        parties=frames,
        classes=classes,
    )
