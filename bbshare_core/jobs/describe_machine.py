"""`python -m bbshare_core.jobs.describe_machine` prints a `MachineReport`'s fields as JSON."""

import json
import os
import sys

from bbshare_core.errors import BBShareError
from bbshare_core.jobs.local import find_hardware

if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)  # a page is being drawn meanwhile
    try:
        hardware = find_hardware()
        print(json.dumps([hardware.summary, hardware.notes]))
    except BBShareError as error:
        print(json.dumps(["", [str(error)]]))
