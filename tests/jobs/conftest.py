import time

import pytest


@pytest.fixture(scope="session")
def until():
    """Wait for something that another process does, and return it."""

    def wait(condition):
        deadline = time.monotonic() + 180
        while not (found := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.03)
        return found

    return wait
