"""Whatever a page does, it ends within its time-out and the next page on its tab knows nothing of it."""

import itertools
import threading

import pytest

from crawler.model.failure import Cause
from scripts.command import wait_for
from scripts.loopback import Answer

SPIN = "() => { for (;;); }"
STORE = "document.cookie = 'left=1'; localStorage.left = sessionStorage.left = 1; window.name = 'left';"
# Goes on for good without a timer or a request, so that nothing shows that the page is still at work.
UNSEEN = (
    "const unseen = (work) => { const c = new BroadcastChannel('a'), d = new BroadcastChannel('a');"
    " d.onmessage = () => (work(), c.postMessage(0)); c.postMessage(0) };"
)
WITNESS = """
const found = [document.cookie, localStorage.length, sessionStorage.length, window.name, document.referrer,
               navigator.serviceWorker?.controller, window.left, JSON.stringify([]) != '[]'];
const tell = (all) => {
  say(`leftovers: ${all.some(Boolean) && JSON.stringify(all)}`);
  document.querySelector('main').className = 'told';
  document.body.append(' ');
};
indexedDB.databases().then((databases) => tell([...found, ...databases]));
"""
WITH_TRACKERS = {"block": ["pictures", "media", "fonts"]}

READABLE = {
    "dialogs": "alert(1); confirm(2); prompt(3); print(); setInterval(() => alert(4), 5)",
    "asks before it is left": "onbeforeunload = (event) => (event.preventDefault(), 'Stay?')",
    "spins before it is left": f"addEventListener('beforeunload', {SPIN}, true)",
    "spins as it is left": f"addEventListener('pagehide', {SPIN}, true)",
    "spins in a frame as it is left": "document.body.insertAdjacentHTML('beforeend', `<iframe srcdoc='"
    '<body onpagehide="for (;;);">A frame with a sentence in it.\'></iframe>`)',
    "spins as it is hidden": f"document.onvisibilitychange = {SPIN}",
    "stores as it is left": f"addEventListener('pagehide', () => {{ {STORE} }}, true)",
    "stores as it is hidden": f"document.onvisibilitychange = () => {{ {STORE} }}",
    "stores at once": STORE,
    "stores all the time": f"setInterval(() => {{ {STORE} }}, 1)",
    "stores unseen": f"{UNSEEN} {STORE} unseen(() => {{ {STORE} }})",
    "sets cookies unseen": f"{UNSEEN} document.cookie = 'a=1'; unseen(() => document.cookie = 'left=1')",
    "sets cookies faster than they are stored": "for (let n = 0; n < 5000; n++) document.cookie = 'left=' + n",
    "stores through a frame": "const f = document.body.appendChild(document.createElement('iframe'));"
    "f.contentWindow.sessionStorage.left = f.contentWindow.localStorage.left = 1; f.remove()",
    "sets a cookie through a frame": "const f = document.body.appendChild(document.createElement('iframe'));"
    "f.contentDocument.cookie = 'left=1'; f.remove()",
    "opens a database": "indexedDB.open('left').onupgradeneeded = (e) => e.target.result.createObjectStore('a')",
    "opens a database in a worker": "new Worker(URL.createObjectURL("
    "new Blob([`indexedDB.open('left'); postMessage(1)`])))",
    "spins in a worker": "new Worker(URL.createObjectURL(new Blob(['postMessage(1); for (;;);'])))",
    "registers a service worker": "ServiceWorkerContainer.prototype.register.call(navigator.serviceWorker, '/sw.js')"
    ".catch(() => {}); fetch('/slow')",
    "overwrites built-ins": "window.left = 1; JSON.stringify = JSON.parse = Array.prototype.map = Array.from = "
    "Object.keys = Promise.prototype.then = document.querySelector = Element.prototype.querySelectorAll = "
    "Function.prototype.call = Function.prototype.apply = window.eval = window.setTimeout = () => { throw 1 };"
    "Array.prototype[Symbol.iterator] = null; Object.prototype.toJSON = () => 1",
    "redirects late": "setTimeout(() => location = '/elsewhere', 60000)",
    "redirects as it is left": "onbeforeunload = () => void setTimeout(() => location = '/elsewhere')",
    "goes back": "history.back(); history.go(-2); fetch('/slow')",
    "fills the history": "for (let n = 0; n < 60; n++) history.pushState(n, '', '?' + n)",
    "closes itself": "window.close()",
    "opens pop-ups": "for (let n = 0; n < 20; n++) open('/elsewhere');"
    "Object.assign(document.createElement('a'), {href: '/elsewhere', target: '_blank'}).click(); fetch('/slow')",
}


@pytest.fixture
def next_page_is_untouched(visit, web, page):
    worker = "oninstall = () => skipWaiting(); onfetch = (event) => event.respondWith(new Response('Taken over.'))"
    web.pages |= {
        "/witness": page(WITNESS),
        "/slow": Answer(delay=0.1),
        "/elsewhere": page(body="Elsewhere"),
        "/sw.js": Answer(worker, type="text/javascript"),
    }

    def check(**profile):
        text = visit.text(web.url("/witness"), profile={"wait_for": "main.told"} | profile)
        assert text[text.index("leftovers") :].strip() == "leftovers: false"
        assert not {"referer", "cookie"} & {name for seen in web.visits("/witness") for name in seen.headers}

    return check


@pytest.mark.parametrize("name", READABLE)
def test_a_troublesome_page_is_read_and_leaves_nothing_behind(name, visit, web, page, next_page_is_untouched):
    web.pages["/"] = page(READABLE[name], body="Its own words")
    assert "Its own words" in visit.text(web.url())
    next_page_is_untouched()
    assert len(web.visits("/witness")) == 1
    assert not web.visits("/elsewhere")


@pytest.mark.parametrize("where", ["before", "script"])
def test_a_page_that_spins_times_out(where, visit, web, page, next_page_is_untouched):
    web.pages["/"] = page(**{where: f"{STORE} for (;;);"})
    assert visit(web.url(), timeout=1.5).failure.cause in (Cause.TIMEOUT, Cause.NO_ANSWER)
    next_page_is_untouched()


def test_a_page_that_spins_after_it_was_taken_does_not_fail_the_next(visit, web, page, next_page_is_untouched):
    def held(_):
        taken.wait(30)
        return ""

    taken = threading.Event()
    spin = "const call = new XMLHttpRequest(); call.open('GET', '/spinning', false); call.send(); for (;;);"
    web.pages["/"] = page(body=f'<link rel=prefetch href=/held onload="{spin}">')  # nobody waits for a prefetch
    web.pages["/held"] = held
    visit.text(web.url())
    taken.set()
    wait_for(lambda: web.visits("/spinning"), 10)
    next_page_is_untouched()


def test_a_host_that_is_slow_to_start_on_the_body_is_asked_once(visit, web, page):
    def late():
        yield b""
        web.closing.wait(2.5)
        yield page().encode()

    web.pages |= {"/": page(), "/late": lambda _: Answer(late())}
    visit.text(web.url())
    visit.text(web.url("/late"))
    assert len(web.visits("/late")) == 1


def test_a_memory_hog_fails_alone(visit, web, page, next_page_is_untouched):
    web.pages["/"] = page("const all = []; for (;;) all.push(new Array(1e6).fill(1.5))")
    assert visit(web.url(), timeout=2).failure.cause in (Cause.CRASH, Cause.TIMEOUT)
    next_page_is_untouched()


def test_a_page_that_keeps_redirecting_is_given_up(visit, web, next_page_is_untouched):
    web.pages["/script"] = "<script>location = '/script?' + Math.random()</script>"
    web.pages["/http"] = Answer(status=302, headers={"Location": "/http"})
    for path in ("/script", "/http"):
        assert visit(web.url(path)).failure.cause is Cause.REDIRECT
        next_page_is_untouched()


def test_a_page_that_never_ends_is_not_passed_off_as_whole(visit, web, page, next_page_is_untouched):
    def drip(start):
        yield start.encode()
        while not web.closing.wait(0.05):
            yield b"<p>And more.</p>"

    web.pages["/page"] = lambda _: Answer(drip(page()))
    web.pages["/text"] = lambda _: Answer(drip("Text"), type="text/plain")
    result = visit(web.url("/page"), timeout=1.5)
    assert result.failure or result.unsettled
    next_page_is_untouched()
    assert visit(web.url("/text"), timeout=1).failure
    next_page_is_untouched()


@pytest.mark.filterwarnings("ignore:Async generator 'httpcore2")  # it leaves one for trio to close
@pytest.mark.parametrize("render", [True, False])
def test_a_flood_is_cut_off_at_the_size_limit(render, visit, web, next_page_is_untouched):
    web.pages["/"] = lambda _: Answer(itertools.repeat(b"flood " * 2**17, 400), type="text/plain")
    assert visit(web.url(), profile={"render": render}, timeout=60).failure.cause is Cause.TOO_LARGE
    next_page_is_untouched()


def test_cookies_set_on_the_way_reach_the_page_and_no_later_one(visit, web, page, next_page_is_untouched):
    web.pages["/"] = Answer(status=302, headers={"Location": "/inside", "Set-Cookie": "ticket=7; HttpOnly"})
    web.pages["/inside"] = lambda seen: page(body=seen.headers.get("cookie", ""))
    for render in (True, False):
        assert "ticket=7" in visit.text(web.url(), profile={"render": render})
        next_page_is_untouched()


def test_a_cookie_from_a_beacon_that_is_answered_between_pages_is_cleared(visit, web, page, next_page_is_untouched):
    def answer(_):
        taken.wait(30)
        return Answer(status=307, headers={"Set-Cookie": "left=1", "Location": "/heard"})

    taken = threading.Event()
    web.pages |= {"/": page("navigator.sendBeacon('/beacon')"), "/beacon": answer}
    visit.text(web.url(), profile=WITH_TRACKERS)
    taken.set()
    wait_for(lambda: web.visits("/heard"), 10)
    next_page_is_untouched(**WITH_TRACKERS)


def test_a_beacon_is_not_sent_where_trackers_are_blocked(visit, web, page):
    web.pages["/"] = page("say(navigator.sendBeacon('/beacon')); fetch('/after').then(() => say('done'))")
    web.pages["/after"] = Answer(delay=0.1)
    assert visit.text(web.url()).split()[-2:] == ["true", "done"]
    assert not web.visits("/beacon")


@pytest.mark.parametrize("way", ["<iframe src='{}'></iframe>", "<script>location = '{}?on'</script>"])
def test_what_another_origin_stored_on_the_way_is_cleared(way, visit, web, page, next_page_is_untouched):
    web.pages["/stores"] = page(f"{STORE} if (location.search) location = '{web.url('/elsewhere', 1)}'")
    web.pages["/"] = page(body=way.format(web.url("/stores")))
    visit.text(web.url("/", 1))
    next_page_is_untouched()


def test_a_frame_that_stores_nothing_costs_no_new_tab(visit, web, page):
    web.pages["/"] = page("say(history.length)", body=f"<iframe src='{web.url('/frame', 1)}'></iframe>")
    web.pages["/frame"] = "<p>A frame."
    web.pages["/wears"] = page("indexedDB.open('a')")
    visit.text(web.url("/wears"))
    first, second = (int(visit.text(web.url()).split()[-1]) for _ in range(2))
    assert second > first


def test_the_tab_after_a_worn_one_keeps_the_locale(visit, web, page):
    web.pages["/"] = page("indexedDB.open('a'); setTimeout(() => say((1234.5).toLocaleString()), 50)")
    for _ in range(3):
        assert "1.234,5" in visit.text(web.url(), profile={"locale": "de-DE"})


@pytest.mark.parametrize("script", ["", "indexedDB.open('a');"], ids=["same tab", "new tab"])
def test_a_later_session_is_served_nothing_from_the_cache(script, visit, web, page):
    def cached(body, kind):
        return lambda _: Answer(body.replace("EDITION", edition), type=kind, headers={"Cache-Control": "max-age=9999"})

    body = "page-EDITION <script src=/data.js></script>"
    web.pages["/"] = cached(page(script + "fetch('/api').then((r) => r.text()).then(say)", body=body), "text/html")
    web.pages["/api"] = cached("api-EDITION", "text/plain")
    web.pages["/data.js"] = cached("say('script-EDITION')", "text/javascript")
    for edition in ("one", "two", "three"):
        text = visit.text(web.url(), session=f"{web.url()} {edition}")
        assert text.split()[-3:] == [f"{part}-{edition}" for part in ("page", "script", "api")]
