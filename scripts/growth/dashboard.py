"""Working the dashboard in a real browser."""

import base64
from pathlib import Path

from playwright.sync_api import JSHandle, Page

from scripts.command import wait_for

_CARRY = """([name, encoded]) => {
    const carried = new DataTransfer();
    carried.items.add(new File([Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0))], name));
    return carried;
}"""
_PAINTED = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


class Dashboard:
    def __init__(self, page: Page) -> None:
        self.page = page

    def see(self, selector: str, text: str = "") -> None:
        """Until it is painted. Playwright's own waits back off to half a second, which is too coarse to time with."""
        try:
            wait_for(self.page.locator(selector, has_text=text).count)
        except TimeoutError as error:
            error.add_note(f'No {selector} holds "{text}". The page says: {self.page.inner_text("body")[:2000]}')
            raise
        self.page.evaluate(_PAINTED)

    def open(self, address: str, selector: str, text: str = "") -> None:
        self.page.goto(address)
        self.see(selector, text)

    def press(self, label: str) -> None:
        self.page.get_by_role("button", name=label, exact=True).last.click()

    def count(self, selector: str) -> int:
        return self.page.locator(selector).count()

    def pick_up(self, file: Path) -> JSHandle:
        return self.page.evaluate_handle(_CARRY, [file.name, base64.b64encode(file.read_bytes()).decode()])

    def drop(self, carried: JSHandle) -> None:
        self.page.dispatch_event(".drop-zone", "drop", {"dataTransfer": carried})

    def download(self, label: str) -> Path:
        self.press("Download")
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=label).click()
        return download.value.path()
