"""Pages whose content comes late, never comes, or is there while they stay busy."""

import base64
import hashlib

from scripts.loopback import Answer
from tests.browser.awkward.case import (
    LATE,
    NAV,
    PROSE,
    SMALL_PRINT,
    Case,
    article,
    bare,
    code,
    data,
    dripping,
    failing,
    in_site,
    in_turn,
    shell,
)

SPINNER = "<div class=spin></div>"
SKELETON = "<div class=skeleton></div>" * 4
WORDY = "<p>Please wait while we fetch the ledger for you.</p>"
DATA, PART, NEVER = {"data": data()}, {"data": data(LATE)}, {"data": data(delay=120)}
WHOLE = ("grafted", "medlar")


def socket_saying(*messages, gap):
    def answer(visit):
        key = visit.headers["sec-websocket-key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        accept = base64.b64encode(hashlib.sha1(key.encode()).digest()).decode()
        sizes = [bytes([len(text)]) if len(text) < 126 else b"\x7e" + len(text).to_bytes(2) for text in messages]
        frames = [b"\x81" + size + text.encode() for size, text in zip(sizes, messages, strict=True)]
        headers = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Accept": accept}
        return dripping(*frames, gap=gap, status=101, headers=headers)(visit)

    return answer


def events(*messages, gap):
    return dripping(*(f"data: {text}\n\n" for text in messages), gap=gap, type="text/event-stream")


SOCKET = "new WebSocket(location.href.replace('http','ws')+'socket').onmessage="
POLL = "const ask=()=>get('data').then(t=>t?put(t):setTimeout(ask,300));ask()"

NEVER_CONTENT = {
    "spinner-for-ever": failing(shell("get('data')", SPINNER), NEVER),
    "loading-text-for-ever": failing(shell("0", "Loading...")),
    "loading-word-for-ever": failing(shell("fill('data')", "Chargement"), NEVER),
    "loading-sentence-for-ever": failing(shell("fill('data')", WORDY), NEVER),
    "loading-in-a-site-for-ever": failing(in_site("fill('data')", "Loading…"), NEVER),
    "empty-root-for-ever": failing(shell("0")),
    "missing-bundle": failing(bare(f"{NAV}<div id=root>Starting</div><script src=app.js></script>")),
    "script-throws": failing(shell("start()", "Un momento")),
    "data-refused": failing(
        shell("fetch('data').then(r=>r.ok||put('<p>Something went wrong. Please try again later.</p>'))"),
        {"data": data("", status=500)},
    ),
    "loading-text-and-no-script": failing("<h1>Orchard</h1><p>Loading…</p>"),
    "named-loading-box": failing(bare("<div class=loading>Chargement</div>", "0")),
    "needs-scripts-that-are-gone": failing(
        bare("<noscript>Enable scripts.</noscript><div id=a></div><script src=a.js></script>")
    ),
    "blank": failing("<!doctype html><title>Nothing</title>"),
}

SHELLS = {
    "long-timer": Case(shell("setTimeout(()=>put(ALL),4000)", "Bitte warten")),
    "long-timer-under-a-sentence": Case(shell("setTimeout(()=>put(ALL),3000)", WORDY)),
    "long-timer-in-a-site": Case(in_site("setTimeout(()=>put(ALL),3000)", "<p>Loading article</p>")),
    "slow-fetch-in-a-site": Case(in_site("fill('data')", "読み込み中"), {"data": data(delay=4.6)}),
    "slow-fetch-under-a-skeleton": Case(in_site("fill('data')", SKELETON), {"data": data(delay=4.6)}),
    "slow-fetch-between-landmarks": Case(
        bare(f"{NAV}<main id=slot></main><aside>{SMALL_PRINT}</aside><footer>{SMALL_PRINT}</footer>", "fill('data')"),
        {"data": data(delay=4.6)},
    ),
    "xhr": Case(shell("x=new XMLHttpRequest;x.open('GET','data');x.onload=()=>put(x.response);x.send()"), DATA),
    "jsonp": Case(
        shell("document.head.append(Object.assign(document.createElement('script'),{src:'a.js'}))"),
        {"a.js": code("put(ALL)")},
    ),
    "chain-of-five": Case(
        shell("(async()=>{for(let n=0;n<5;n++)await get('a?'+n);fill('data')})()", SPINNER),
        DATA | {"a": data("", 0.15)},
    ),
    "job-polled-until-done": Case(shell(POLL, WORDY), {"data": in_turn(*[data("", 0)] * 6, data())}),
    "job-polled-in-a-site": Case(in_site(POLL, "Working"), {"data": in_turn(*[data("", 0)] * 6, data())}),
    "retry-after-an-error": Case(
        shell("const ask=()=>fetch('data').then(r=>r.ok?r.text().then(put):setTimeout(ask,700));ask()", SPINNER),
        {"data": in_turn(data("", status=503), data())},
    ),
    "countdown": Case(shell("n=8;i=setInterval(()=>--n?put('Ready in '+n):(clearInterval(i),put(ALL)),300)")),
    "progress-sentence": Case(
        shell(
            "n=0;i=setInterval(()=>++n<10?put(`<p>We have read ${n}0% of the ledger.</p>`):"
            "(clearInterval(i),put(ALL)),300)"
        )
    ),
    "socket": Case(
        shell(f"{SOCKET}e=>e.data=='hello'||put(e.data)", "Connecting"),
        {"socket": socket_saying("hello", PROSE + LATE, gap=1)},
    ),
    "event-stream": Case(
        shell("new EventSource('events').onmessage=e=>add(e.data)"),
        {"events": events(PROSE, "<p>More.</p>", LATE, *[""] * 40, gap=0.6)},
        WHOLE,
    ),
    "worker": Case(
        shell("new Worker('w.js').onmessage=()=>put(ALL)", "Working"),
        {"w.js": code("setTimeout(()=>postMessage(1),1000)")},
    ),
    "module-chain": Case(shell("import('./a.js')"), {"a.js": code("await import('./b.js')"), "b.js": code("put(ALL)")}),
    "streamed-fetch": Case(
        shell("fetch('data').then(async r=>{for await(const p of r.body)add(new TextDecoder().decode(p))})"),
        {"data": dripping(PROSE, "<p>More.</p>", LATE, gap=0.7)},
        WHOLE,
    ),
    "streamed-document": Case(dripping(bare(PROSE + " " * 2000), "<p>More.</p>", LATE, gap=0.7), has=WHOLE),
    "many-animation-frames": Case(shell("n=0;(function f(){++n<45?requestAnimationFrame(f):put(ALL)})()", WORDY)),
    "message-channel": Case(
        shell(
            "c=new MessageChannel;t=Date.now();c.port1.onmessage=()=>Date.now()-t<400?c.port2.postMessage(0):"
            "put(ALL);c.port2.postMessage(0)",
            WORDY,
        )
    ),
    "window-messages": Case(
        shell("t=Date.now();onmessage=()=>Date.now()-t<400?postMessage(0):put(ALL);postMessage(0)", WORDY)
    ),
    "idle-callbacks-that-watch-their-time": Case(
        article("", "n=0;(function f(){requestIdleCallback(d=>d.timeRemaining()>1&&++n>1?put(LATE):f())})()")
    ),
    "answer-after-a-scripted-fade": Case(
        article(
            "<p>Hold on</p>",
            "get('data').then(t=>{const began=performance.now();(function f(){"
            "const left=1-(performance.now()-began)/701;slot.style.opacity=left>0?left:1;"
            "left>0?requestAnimationFrame(f):put(t)})()})",
        ),
        {"data": data(LATE, 2)},
    ),
    "answer-after-a-transition": Case(
        article(
            "<p>Hold on</p>",
            "get('data').then(t=>{slot.ontransitionend=()=>put(t);slot.style.opacity=0.1})",
            head="<style>#slot{transition:opacity .3s}</style>",
        ),
        {"data": data(LATE, 2)},
    ),
    "shell-that-fades-before-it-fills": Case(
        shell("slot.animate({opacity:[1,0]},300).onfinish=()=>put(ALL)", WORDY),
    ),
    "view-transition": Case(
        shell("get('data').then(t=>document.startViewTransition(()=>put(t)))", WORDY), {"data": data()}
    ),
    "preloaded-picture": Case(shell("i=new Image;i.onload=()=>put(ALL);i.src='splash.png'", WORDY)),
    "part-after-a-look-in-the-cache": Case(
        article("", "caches.open('parts').then(c=>c.match('data')).then(()=>fill('data'))"), {"data": data(LATE)}
    ),
    "part-under-a-lock": Case(article("", "navigator.locks.request('part',()=>fill('data'))"), {"data": data(LATE)}),
    "idle-callback": Case(shell("requestIdleCallback(()=>put(ALL))", WORDY)),
    "database": Case(shell("indexedDB.open('d').onsuccess=()=>put(ALL)", WORDY)),
    "end-of-a-css-animation": Case(
        shell("slot.onanimationend=()=>put(ALL)", "<p style='animation:turn .7s'>Welcome to the orchard.</p>")
    ),
    "end-of-a-script-animation": Case(shell("slot.animate({opacity:0},700).finished.then(()=>put(ALL))", "Orchard")),
    "load-event-behind-a-frame": Case(
        shell("onload=()=>put(ALL)", f"{WORDY}<iframe src=slow hidden></iframe>"), {"slow": data(delay=0.7)}
    ),
    "message-from-a-hidden-frame": Case(
        shell("onmessage=()=>put(ALL)", f"{WORDY}<iframe src=OTHER/in hidden></iframe>"),
        {"in": Answer("<script>parent.postMessage(1,'*')</script>", delay=0.5)},
    ),
    "document-write": Case(bare("", "setTimeout(()=>{document.open();document.write(ALL);document.close()},300)")),
    "veiled-until-ready": Case(
        bare(f"<div id=slot class=off>{PROSE}{LATE}</div>", "get('data').then(()=>slot.className='')"), DATA
    ),
    "typewriter": Case(
        shell(
            "w=ALL.replace(/<.*?>/g,' ').split(' ');i=setInterval(()=>w.length?add(w.shift()+' '):clearInterval(i),25)"
        ),
        has=WHOLE,
    ),
    "size-observer": Case(shell("new ResizeObserver(()=>slot.children[1]||put(ALL)).observe(slot)", WORDY)),
    "blob-worker": Case(
        shell(
            "new Worker(URL.createObjectURL(new Blob(['setTimeout(postMessage,2500,1)']))).onmessage=()=>put(ALL)",
            WORDY,
        )
    ),
    "splash-over-the-window": Case(
        bare(
            f"<div id=s style='position:fixed;inset:0'>{WORDY}</div><div id=slot></div>",
            "fill('data').then(()=>s.remove())",
        ),
        DATA,
        lacks=("Please wait",),
    ),
    "placeholder-text-marked-busy": Case(
        shell("setTimeout(()=>put(LATE),3000)", f"<div aria-busy=true>{PROSE}</div>"), lacks=("grafted",)
    ),
    "slow-stylesheet": Case(
        bare(f"<p class=a>Unseen words.</p>{PROSE}{LATE}", head="<link rel=stylesheet href=a.css>"),
        {"a.css": data(".a{display:none}", 0.7, "text/css")},
        lacks=("Unseen",),
    ),
    "string-timer": Case(shell("setTimeout('put(ALL)',500)", WORDY)),
}

LATE_PARTS = {
    "part-by-timer": Case(article("", "setTimeout(()=>put(LATE),1500)")),
    "part-promised-by-a-long-timer": Case(article("<p>Loading more…</p>", "setTimeout(()=>put(LATE),3500)")),
    "part-under-a-spinner": Case(article(SPINNER, "fill('data')"), {"data": data(LATE, 4.6)}),
    "part-by-a-slow-fetch": Case(article("", "fill('data')"), {"data": data(LATE, 2.5)}),
    "part-by-timer-then-fetch": Case(article("", "setTimeout(()=>fill('data'),600)"), PART),
    "part-by-fetch-then-timer": Case(
        article("", "get('data').then(t=>setTimeout(put,900,t))"), {"data": data(LATE, 1.6)}
    ),
    "parts-by-interval": Case(
        article("", "n=0;i=setInterval(()=>++n<4?add(`<p>Part ${n} is in.</p>`):(clearInterval(i),add(LATE)),600)"),
        has=("Part 1", "Part 3", "medlar"),
    ),
    "parts-from-one-address": Case(
        article("", "(async()=>{for(let t;t=await get('data');)add(t)})()"),
        {"data": in_turn(*[data(f"<p>Part {n} is in.</p>", 0.6) for n in range(3)], data(LATE, 0.6), data(""))},
    ),
    "part-by-socket": Case(article("", f"{SOCKET}e=>put(e.data)"), {"socket": socket_saying("", LATE, gap=0.1)}),
    "part-asked-for-by-socket": Case(
        article("", f"{SOCKET}e=>e.data=='hello'?e.target.send('part'):put(e.data)"),
        {"socket": socket_saying("hello", LATE, gap=0.7)},
    ),
    "part-by-worker": Case(
        article("", "w=new Worker('w.js');w.onmessage=()=>put(LATE);w.postMessage(0)"),
        {"w.js": code("onmessage=()=>setTimeout(postMessage,300,1)")},
    ),
    "part-by-async-script": Case(article("<script async src=a.js></script>", "0"), {"a.js": code("put(LATE)", 0.7)}),
    "part-on-load": Case(article("<iframe src=slow hidden></iframe>", "onload=()=>put(LATE)"), {"slow": data()}),
    "part-after-shared-delays": Case(
        article(
            "", "const nap=t=>new Promise(r=>setTimeout(r,t));(async()=>{for(n=0;n<4;n++)await nap(250);put(LATE)})()"
        )
    ),
    "part-that-never-comes": Case(article(LATE + SPINNER, "get('data')"), NEVER, record={"unsettled": "True"}),
}

BUSY = {
    "clock-in-the-text": Case(article(LATE + "<p id=now></p>", "setInterval(()=>now.textContent=new Date,100)")),
    "carousel": Case(
        article(LATE + "<p id=now></p>", "n=0;setInterval(()=>now.textContent='Pear '.repeat(n++%3),200)")
    ),
    "polling": Case(article(LATE, "setInterval(()=>get('ping?'+Math.random()),150)"), {"ping": data("", 0.2)}),
    "polling-with-a-counter": Case(
        article(LATE, "n=0;(function f(){get('ping?n='+n++).then(f)})()"), {"ping": data("", 0.2)}
    ),
    "animation-loop": Case(article(LATE, "(function f(){requestAnimationFrame(f)})()")),
    "heartbeats": Case(article(LATE, "new EventSource('events')"), {"events": events(*["beat"] * 100, gap=0.2)}),
    "session-timer": Case(article(LATE, "setTimeout(()=>put(''),60000)")),
    "short-page": Case("<title>Closed</title><p>No medlar today.</p>"),
    "two-words": Case("<h1>A medlar</h1>"),
    "short-page-with-a-clock": Case(
        bare(
            "<h1>Stock</h1><p>One medlar is left.</p><p id=now></p>", "setInterval(()=>now.textContent=Date.now(),200)"
        )
    ),
    "short-page-that-polls": Case(
        shell("setInterval(get,300,'ping')", "<p>The medlar is sold out.</p>"), {"ping": data("", 0)}
    ),
    "short-page-by-script": Case(shell("fill('data')", SPINNER), {"data": data("<b>medlar</b>: 4")}),
    "short-page-that-trails-off": Case("<h1>Coming soon...</h1><p>A medlar</p>"),
    "short-page-with-a-broken-script": Case(shell("track()", "<h1>Medlar</h1><p>One medlar is left.</p>")),
    "short-page-with-a-failed-beacon": Case(
        shell("get('ping')", LATE + "<p>It bears well.</p>"), {"ping": data("", 0, status=500)}
    ),
    "page-in-an-unclosed-menu": Case(bare(f"<nav><a href=/>Home</a><div><h1>Ledger</h1>{PROSE}{LATE}", "0")),
    "page-in-a-dialog": Case(bare(f"{NAV}<div role=dialog><h1>Ledger</h1>{PROSE}{LATE}</div>", "0")),
    "page-with-a-pulsing-dot": Case(bare(f"<h1>Stock</h1><p>One medlar is left.</p>{SPINNER}", "0")),
    "links-alone": Case(bare("<h1>Index</h1><ul><li><a href=a>medlar</a><li><a href=b>quince</a></ul>", "0")),
    "picture-alone": Case(bare("<img src=tree.png alt=medlar width=400 height=300>")),
}

UNPLACED = {"unsettled": "True"}
LONG = f"<h1>Orchard ledger</h1>{PROSE}{SMALL_PRINT}{LATE}"
RESERVES = {
    "version-without-scripts": Case(bare(f"{SPINNER}<noscript>{LONG}</noscript>", "start()"), record=UNPLACED),
    "streamed-part-never-placed": Case(
        bare(f"<template id=B:0></template><div hidden id=S:0>{LONG}</div>", "place()"), record=UNPLACED
    ),
    "noscript-and-no-script": Case(bare(f"<noscript>{LONG}</noscript>"), record=UNPLACED),
    "veil-never-lifted": Case(bare(LONG, "lift()", head="<style>body{display:none}</style>"), record=UNPLACED),
}

CASES = NEVER_CONTENT | RESERVES | SHELLS | LATE_PARTS | BUSY
