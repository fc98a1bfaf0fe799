import subprocess
import sys

import pytest

from bbshare_core.storage.atomic import replacing, write_atomically

KILLED = """
import os, pathlib, sys
from bbshare_core.storage.atomic import replacing, write_together
folder = pathlib.Path(sys.argv[1])
if sys.argv[2] == "file":
    with replacing(folder / "a"):
        os._exit(9)
write_together(folder, {"a": lambda: b"new", "b": lambda: os._exit(9)})
"""


@pytest.mark.skipif(sys.platform == "win32", reason="there, only old leftovers are deleted")
@pytest.mark.parametrize("kind", ["file", "several files"])
def test_the_next_save_deletes_what_a_killed_one_left(tmp_path, kind):
    (tmp_path / "a").write_bytes(b"old")
    (tmp_path / "mine.partial").write_bytes(b"")
    assert (
        subprocess.run([sys.executable, "-c", KILLED, tmp_path, kind], check=False).returncode == 9
    )
    assert len(list(tmp_path.iterdir())) == 3 and (tmp_path / "a").read_bytes() == b"old"
    write_atomically(tmp_path / "c", b"")
    assert {path.name for path in tmp_path.iterdir()} == {"a", "c", "mine.partial"}


def test_a_save_leaves_another_that_is_under_way_alone(tmp_path):
    with replacing(tmp_path / "slow") as file:
        write_atomically(tmp_path / "quick", b"1")
        file.write(b"2")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {
        "quick": b"1",
        "slow": b"2",
    }
