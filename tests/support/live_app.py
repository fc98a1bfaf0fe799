"""A real server on the loopback address and a real Chromium, for benchmarks and browser tests."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

BBSHARE = (sys.executable, "-m", "bbshare_core")


@dataclass(frozen=True)
class Server:
    url: str
    home: Path
    pid: int


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port: int = probe.getsockname()[1]
        return port


@contextmanager
def serving(
    home: Path,
    *flags: str,
    command: Sequence[str] = BBSHARE,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> Iterator[Server]:
    """Run `bbshare` on the workspace `home`. Its output goes to `<home>.log`."""
    port = free_port()
    arguments = [*command, "--no-browser", "--address", "127.0.0.1", "--port", str(port), *flags]
    env = {**os.environ, "BBSHARE_HOME": str(home), **(env or {})}
    with listening(arguments, port, home.with_suffix(".log"), cwd=cwd, env=env) as pid:
        yield Server(f"http://127.0.0.1:{port}", home, pid)


@contextmanager
def listening(
    arguments: Sequence[str],
    port: int,
    log: Path,
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> Iterator[int]:
    """Run a program, and yield its process id once it listens on `port`."""
    with log.open("ab") as output:
        process = subprocess.Popen(arguments, cwd=cwd, env=env, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 120
        while not _is_open(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"the server did not start:\n{log.read_text()}")
            time.sleep(0.02)
        yield process.pid
    finally:
        process.terminate()
        try:
            process.wait(15)
        except subprocess.TimeoutExpired:
            process.kill()


def chromium_path() -> str | None:
    names = ("chromium", "chromium-browser", "google-chrome")
    return os.environ.get("BBSHARE_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path())
        try:
            yield browser
        finally:
            browser.close()


def new_page(browser: Browser, *, dark: bool = False, size: tuple[int, int] = (1366, 768)) -> Page:
    context = browser.new_context(
        viewport={"width": size[0], "height": size[1]}, color_scheme="dark" if dark else "light"
    )
    context.set_default_timeout(60_000)
    return context.new_page()


def wait_until_idle(page: Page) -> None:
    """Wait until the page's script has stopped running, and stayed so for a moment."""
    page.wait_for_selector("h1")
    page.locator(".history").evaluate(
        """history => new Promise(resolve => {
            let calm = 0;
            const timer = setInterval(() => {
                const busy = !document.querySelector('[data-test-script-state="notRunning"]')
                    || document.querySelector('[data-testid="stSkeleton"]')
                    || history.ariaBusy === "true";
                calm = busy ? 0 : calm + 1;
                if (calm >= 8) { clearInterval(timer); resolve(true); }
            }, 40);
        })"""
    )


def _is_open(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
