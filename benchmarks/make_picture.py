"""Take the README's picture: the first sample's board, with the payments in its command."""

from pathlib import Path
from tempfile import TemporaryDirectory

from bbshare_core.paths import APP_ROOT
from tests.support.live_app import chromium, new_page, serving, wait_until_idle

PAYMENTS = {"Anytown Mutual": 2_000, "Midville Direct": 1_000, "Tinytown Auto": 4_500}


def main() -> None:
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        serving(Path(folder) / "home") as server,
        chromium() as browser,
    ):
        page = new_page(browser, size=(1366, 715))
        page.goto(f"{server.url}/payments")
        for party, amount in PAYMENTS.items():
            box = page.get_by_role("spinbutton", name=f"of {party}, as a number")
            box.fill(str(amount))
            box.press("Enter")
            box.blur()
            wait_until_idle(page)
        page.screenshot(path=APP_ROOT / "docs" / "board.png")


if __name__ == "__main__":
    main()
