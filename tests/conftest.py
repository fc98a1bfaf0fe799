import json
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from bbshare_core.cli.main import main
from bbshare_core.parallel import use_one_blas_thread

use_one_blas_thread()  # as in the server
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own workspace, or downloads a data set."""
    monkeypatch.setenv("BBSHARE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("BBSHARE_OFFLINE", "1")
    monkeypatch.delenv("BBSHARE_SHARED", raising=False)
    monkeypatch.delenv("BBSHARE_SCHEDULER", raising=False)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def real():
    """Other people's prediction files, which are not part of the project."""
    folder = Path(__file__).parents[2] / "shared" / "real"
    if not folder.is_dir():
        pytest.skip("the real prediction files are not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def practice_deals():
    """Deals of real models on public data, which are not part of the project either."""
    folder = Path(__file__).parents[2] / "shared" / "deals"
    if not folder.is_dir():
        pytest.skip("the practice deals are not beside this checkout")
    return folder


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run `bbshare` in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run
