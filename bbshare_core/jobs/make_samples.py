"""Rebuild sample_data/: `python -m bbshare_core.jobs.make_samples [digits] [mnist]`."""

import sys

from bbshare_core.errors import BBShareError
from bbshare_core.importing.examples import write_example_files
from bbshare_core.jobs.runner import Runner
from bbshare_core.paths import SAMPLE_DATA
from bbshare_core.simulation.collaboration import make_collaboration, simulate
from bbshare_core.simulation.setup import Setup
from bbshare_core.storage.simulation_folder import write_simulation_folder

SAMPLES = ("digits", "mnist")


def main(names: list[str]) -> None:
    for name in names or SAMPLES:
        with Runner() as runner:
            collaboration = make_collaboration(Setup(name), {})
            write_simulation_folder(SAMPLE_DATA / name, *simulate(collaboration, {}, runner))
        print(f"wrote sample_data/{name}")
    write_example_files(SAMPLE_DATA / "example_files")


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except BBShareError as error:
        sys.exit(f"error: {error}")
