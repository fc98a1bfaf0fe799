"""PyTorch is required exactly where its pinned release has a wheel."""

import pytest
from packaging.requirements import Requirement

from bbshare_core.paths import APP_ROOT

LINES = (APP_ROOT / "requirements.txt").read_text("utf-8").splitlines()
TORCH = [Requirement(line) for line in LINES if line.startswith("torch")]


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13", "3.14", "3.15", "3.16"])
@pytest.mark.parametrize(
    ("system", "machine", "release", "has_wheel"),
    [
        ("linux", "x86_64", "6.8.0-45-generic", True),
        ("linux", "x86_64", "5.14.21-150500.22.1-default", True),
        ("linux", "aarch64", "6.1.0-rpi7-rpi-v8", True),
        ("linux", "armv7l", "6.1.21-v7+", False),
        ("linux", "ppc64le", "5.14.0", False),
        ("win32", "AMD64", "11", True),
        ("win32", "AMD64", "2022Server", True),
        ("win32", "ARM64", "11", False),
        ("darwin", "arm64", "23.0.0", True),
        ("darwin", "arm64", "25.2.0", True),
        ("darwin", "arm64", "22.6.0", False),
        ("darwin", "arm64", "20.6.0", False),
        ("darwin", "x86_64", "24.6.0", False),
        ("freebsd14", "amd64", "14.1-RELEASE", False),
    ],
)
def test_the_pin_applies_where_there_is_a_wheel(python, system, machine, release, has_wheel):
    platform = {
        "python_version": python,
        "sys_platform": system,
        "platform_machine": machine,
        "platform_release": release,
    }
    applying = [str(line.specifier) for line in TORCH if line.marker.evaluate(platform)]
    assert applying == (["==2.13.0"] if has_wheel and python not in ("3.15", "3.16") else [])
