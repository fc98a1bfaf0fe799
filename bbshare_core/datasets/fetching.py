"""Fetching one file over HTTP: trying again after a passing fault, and naming a lasting one."""

import time
from dataclasses import dataclass
from http.client import responses
from pathlib import Path

import pooch
import requests
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from bbshare_core.errors import BBShareError
from bbshare_core.progress import Progress

ATTEMPTS = 4
TIMEOUT_SECONDS = 20.0
FIRST_PAUSE_SECONDS = 1  # it doubles after each attempt
LONGEST_PAUSE_SECONDS = 30

_PASSING_STATUSES = {408, 429, 500, 502, 503, 504}


class FetchError(BBShareError):
    """Why a file did not arrive, as a clause. It names no path, so any visitor may read it."""

    def __init__(self, cause: str, *, may_pass: bool = False, asked_pause: int = 0) -> None:
        super().__init__(cause)
        self.may_pass = may_pass
        self.asked_pause = asked_pause


def fetch(url: str, md5: str, path: Path, progress: Progress) -> None:
    """Download `url` to `path`, which appears only once it is complete and matches `md5`."""

    def pause(seconds: float) -> None:
        for left in range(int(seconds), 0, -1):  # each report is also a chance to cancel
            progress(0.0, f"Downloading {path.name} failed; trying again in {left} s")
            time.sleep(1)

    attempts = Retrying(
        sleep=pause,
        retry=retry_if_exception(lambda error: isinstance(error, FetchError) and error.may_pass),
        wait=_seconds_to_pause,
        stop=stop_after_attempt(ATTEMPTS),
        reraise=True,
    )
    try:
        attempts(_fetch_once, url, md5, path, progress)
    except FetchError as error:
        if error.may_pass:
            raise FetchError(f"after {ATTEMPTS} attempts, {error}") from error
        raise


def _seconds_to_pause(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = error.asked_pause if isinstance(error, FetchError) else 0
    return min(max(FIRST_PAUSE_SECONDS << (state.attempt_number - 1), asked), LONGEST_PAUSE_SECONDS)


def _fetch_once(url: str, md5: str, path: Path, progress: Progress) -> None:
    pooch.get_logger().setLevel("WARNING")
    bar = _PoochBar(f"Downloading {path.name}", progress)
    downloader = pooch.HTTPDownloader(bar, 2**16, timeout=TIMEOUT_SECONDS)
    try:
        pooch.retrieve(url, f"md5:{md5}", path.name, path.parent, None, downloader)
    except requests.RequestException as error:
        raise _network_fault(error, has_begun=bar.total > 0 or bar.done > 0) from error
    except OSError as error:
        reason = error.strerror or "Permission denied"  # pooch's own refusal names the path
        raise FetchError(f"its folder cannot be written ({reason})") from error
    except ValueError as error:
        raise FetchError(f"{path.name} did not match its checksum") from error


def _network_fault(error: requests.RequestException, *, has_begun: bool) -> FetchError:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        status, pause = error.response.status_code, error.response.headers.get("retry-after", "")
        return FetchError(
            f"the server answered {status} {responses.get(status, '')}".strip(),
            may_pass=status in _PASSING_STATUSES,
            asked_pause=int(pause) if pause.isdecimal() else 0,
        )
    if has_begun:
        return FetchError("the connection broke off", may_pass=True)
    if isinstance(error, requests.exceptions.SSLError):
        return FetchError("no secure connection to the server could be made")
    if isinstance(error, requests.exceptions.ProxyError):
        return FetchError("the proxy did not pass the request on", may_pass=True)
    if isinstance(error, requests.Timeout):
        return FetchError("the server did not answer in time", may_pass=True)
    if isinstance(error, requests.ConnectionError):
        return FetchError("there is no connection to the server", may_pass=True)
    return FetchError(f"the request could not be completed ({type(error).__name__})")


@dataclass
class _PoochBar:
    """Adapts a `Progress` callback to the part of tqdm's interface that pooch uses."""

    step: str
    progress: Progress
    total: int = 0
    done: int = 0

    def update(self, size: int) -> None:
        self.done += size
        self.progress(min(self.done / self.total, 1.0) if self.total else 0.0, self.step)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        pass
