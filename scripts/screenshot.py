"""Makes docs/dashboard.png: the real service at work on invented sites. Run `python -m scripts.screenshot`."""

import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import orjson
from playwright.sync_api import sync_playwright

from crawler.browser.installed import installed_browser
from scripts.command import Command, wait_for
from scripts.loopback import Answer, Visit, Web, open_web
from scripts.served import Served

PICTURE = Path(__file__).parents[1] / "docs" / "dashboard.png"
LARGEST = 250_000

# Each product's price in one cycle after another.
PRICES = {
    "http://kettleworks.example/gooseneck-kettle": ("89.00", "94.00", "84.00", "69.00"),
    "http://kettleworks.example/hand-grinder": ("129.00", "129.00", "129.00", "119.00"),
    "http://lamplight.example/brass-desk-lamp": ("145.00", "145.00", "139.00", "149.00"),
    "http://fernhollow.example/linen-apron": ("38.00", "38.00", "38.00", "38.00"),
}
TOPICS = ("installing", "tide-tables", "moorings", "charts", "weather", "logbooks", "signals", "upgrading")
APPROVAL = '[[steps]]\ndo = "visit"\n[[steps]]\ndo = "approval"\ndeadline = "2d"\ndefault = "reject"\n'


class Sites:
    """They are reached through `web` as a proxy, which lets them have names with nothing leaving loopback."""

    def __init__(self, web: Web) -> None:
        self.cycle = 0
        self._web = web
        web.pages["http://*"] = self._page

    def profile(self, base: str, more: str = "") -> str:
        return f'extends = "{base}"\nproxy = "{self._web.url("")}"\n{more}'

    def _page(self, visit: Visit) -> Answer:
        path = urlsplit(visit.path).path
        title = path.split("/")[1].replace("-", " ").capitalize()
        if visit.path in PRICES:
            price = PRICES[visit.path][self.cycle]
            offer = {"@type": "Offer", "price": price, "priceCurrency": "EUR", "availability": "InStock"}
            data = orjson.dumps({"@type": "Product", "name": title, "offers": offer}).decode()
            body = f'<script type="application/ld+json">{data}</script><p class="price">€{price}</p>'
        elif path.split("/")[1] in TOPICS:
            body = f"<p>{'This part of the manual says how the harbour is kept in good order. ' * 6}</p>"
        else:
            return Answer("Not found", 404)
        return Answer(f"<title>{title}</title><main><h1>{title}</h1>{body}</main>", delay=0.4 * ("/part-" in path))


def stage(service: Served, sites: Sites) -> None:
    """Leaves one job of each kind: running, scheduled with changes, waiting for answers, and finished."""
    hosts = ("docs.harbourlight.example", "help.tidewater.example", "wiki.moorings.example")
    manuals = [f"http://{host}/{topic}/part-{part}" for part in range(1, 7) for topic in TOPICS for host in hosts]
    service.post("/api/jobs", name="manuals", urls=manuals, profile_toml=sites.profile("docs"), delay=0)
    service.post("/api/jobs/manuals/pause")

    watching = sites.profile("price-watch")
    service.post("/api/jobs", name="shop-prices", urls=list(PRICES), profile_toml=watching, delay=0, every="6h")
    service.until("shop-prices", state="waiting")
    for sites.cycle in range(1, 4):
        service.post("/api/jobs/shop-prices/run")
        service.until("shop-prices", state="waiting", cycle=sites.cycle + 1)

    asking = sites.profile("price-watch", APPROVAL + 'ask = "{{ url }} has dropped in price. Order more?"')
    service.post("/api/jobs", name="restock", urls=list(PRICES)[:2], profile_toml=asking, delay=0)
    service.until("restock", waiting=2)

    reading = [f"http://journal.saltmarsh.example/{topic}" for topic in (*TOPICS, "old-issue")]
    service.crawl("reading-list", reading, profile_toml=sites.profile("article"))

    service.post("/api/jobs/manuals/resume")
    wait_for(lambda: service.get("/api/jobs/manuals")["ok"] >= len(manuals) // 3, 120)


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        open_web() as web,
        Command(Path(folder)) as command,
        Served(command, "--allow-private") as service,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=installed_browser())
        page = browser.new_page(viewport={"width": 1280, "height": 800}, device_scale_factor=1.5)
        stage(service, Sites(web))
        page.goto(f"{service.url}/#token={service.token}")
        page.get_by_text("3 of 3 busy").wait_for()
        picture = page.screenshot()
    if len(picture) > LARGEST:
        raise SystemExit(f"The picture has {len(picture):,} bytes, and may have {LARGEST:,}.")
    PICTURE.write_bytes(picture)


if __name__ == "__main__":
    main()
