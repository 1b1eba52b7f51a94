"""Pages whose content lies below the fold, in shadow roots, in frames or in folds, among other things."""

from scripts.loopback import Answer
from tests.browser.awkward.case import LATE, PROSE, SMALL_PRINT, Case, article, bare, data, shell

GAP = "<div style='height:5000px'></div>"
PART = {"data": data(LATE, 0.1)}
IN_PLACE = ("grafted", "medlar", "ledger ends")
QUINCE = "<p>A quince grows by the gate, and is older than the ledger itself.</p>"
ROWS = tuple(f"Row {n} of" for n in range(60))
NEAR_END = "innerHeight+scrollY>document.body.scrollHeight-200"
MIDWAY = f"{GAP}<div id=a></div>{GAP}"
FILL_IN_VIEW = "()=>{const y=a.getBoundingClientRect().top;if(y>=0&&y<innerHeight)a.innerHTML=LATE}"
BATCH = "n=0;more=()=>{for(let k=0;k<20;k++)add(`<p style='height:60px'>Row ${n++} of the ledger.</p>`)};more();"
CONSENT = "<p>We and our partners use cookies to measure what you read.</p>" * 6 + "<button>Agree</button>"


def frame(source, more=""):
    return f"<iframe src='{source}' width=600 height=300 {more}></iframe>"


def when_seen(element, action):
    return f"new IntersectionObserver(e=>{{if(e.at(-1).isIntersecting){{{action}}}}}).observe({element});"


BELOW_THE_FOLD = {
    "blind-beacon-beside-real-data": Case(
        article("", "fetch('beacon',{mode:'no-cors'});fill('data')"), PART | {"beacon": data(delay=60)}
    ),
    "advert-that-never-stops": Case(
        article(LATE, after=frame("OTHER/advert")), {"advert": bare("", "setInterval(()=>fetch('beat'),700)")}
    ),
    "observer-midway": Case(article(f"{GAP}<div id=a></div>{GAP}", when_seen("a", "a.innerHTML=LATE")), has=IN_PLACE),
    "observers-in-a-chain": Case(
        article(
            f"{GAP}<div id=a></div>",
            when_seen("a", f"if(!window.b){{add(`{GAP}<div id=b></div>`);{when_seen('b', 'b.innerHTML=LATE')}}}"),
        )
    ),
    "scroll-handler": Case(
        article(GAP, f"onscroll=()=>{{if({NEAR_END}){{onscroll=null;get('data').then(add)}}}}"), PART
    ),
    "debounced-scroll-handler": Case(
        article(
            GAP, f"t=0;addEventListener('scroll',()=>{{clearTimeout(t);t=setTimeout(()=>{NEAR_END}&&put(LATE),200)}})"
        )
    ),
    "scroll-handler-that-asks-for-a-frame": Case(
        article(MIDWAY, f"addEventListener('scroll',()=>requestAnimationFrame({FILL_IN_VIEW}))"), has=IN_PLACE
    ),
    "scroll-handler-throttled-by-a-chain": Case(
        article(
            MIDWAY,
            f"held=0;check=()=>{{held=0;({FILL_IN_VIEW})()}};onscroll=()=>{{"
            "if(!held++)setTimeout(()=>requestAnimationFrame(()=>setTimeout(check)),40)}",
        ),
        has=IN_PLACE,
    ),
    "grid-that-empties-its-rows-in-two-panes": Case(
        bare(
            "<div id=slot style='height:400px;overflow:auto'><div style='display:flex;height:2400px'>"
            "<div id=a style='position:relative;flex:1'></div><div id=b style='position:relative;flex:1'></div>"
            "</div></div>",
            "draw=(pane,word)=>{for(const row of [...pane.children]){row.firstChild.remove();row.remove()}"
            "for(let n=slot.scrollTop/40|0,k=0;k<11&&n<60;k++,n++)pane.insertAdjacentHTML('beforeend',"
            "`<div style='position:absolute;top:${n*40}px'><p>${word} ${n} of the ledger.</p></div>`)};"
            "(slot.onscroll=()=>{draw(a,'Row');draw(b,'Crop')})()",
        ),
        has=ROWS + tuple(row.replace("Row", "Crop") for row in ROWS),
    ),
    "shell-below-a-hero": Case(bare(f"{GAP}<div id=slot></div>", when_seen("slot", "put(ALL)"))),
    "lazy-frame": Case(article(GAP + frame("in", "loading=lazy")), {"in": LATE}, IN_PLACE),
    "frame-by-observer": Case(
        article(GAP + "<iframe id=f width=600 height=300></iframe>", when_seen("f", "f.src||='in'")), {"in": LATE}
    ),
    "skipped-rendering": Case(article(f"{GAP}<section style='content-visibility:auto'>{LATE}</section>")),
    "list-in-three-batches": Case(
        shell(
            BATCH
            + f"onscroll=()=>{{if(n<60&&{NEAR_END}&&!window.busy){{busy=1;get('data').then(()=>{{more();busy=0}})}}}}"
        ),
        PART,
        ROWS,
        record={"cut": "False"},
    ),
    "endless-list": Case(
        bare("<div id=slot></div><div id=end></div>", BATCH + when_seen("end", "more()")),
        has=ROWS,
        record={"cut": "True"},
    ),
    "list-in-a-box": Case(
        bare(
            "<div id=slot style='height:400px;overflow:auto'></div>",
            BATCH + "slot.onscroll=()=>n<60&&slot.scrollTop+500>slot.scrollHeight&&more()",
        ),
        has=ROWS,
    ),
    "recycled-list": Case(
        bare(
            "<div id=slot style='height:3000px;position:relative'></div>",
            "draw=()=>{let h='',a=scrollY/50|0;for(let n=a;n<Math.min(a+20,60);n++)"
            "h+=`<div style='position:absolute;top:${n*50}px'>Row ${n} of the ledger.</div>`;put(h)};"
            "addEventListener('scroll',draw);draw()",
        ),
        has=ROWS,
    ),
    "recycled-table": Case(
        bare(
            "<div id=box style='height:400px;overflow:auto'><div style='height:2400px'><table id=t>"
            "<thead><tr><th>Name<th>Crop<tbody id=slot></table></div></div>",
            "draw=()=>{let h='',a=box.scrollTop/40|0;for(let n=a;n<Math.min(a+12,60);n++)"
            "h+=`<tr style='height:38px'><td>Row ${n} of it<td>${n} kg`;put(h);t.style.translate=`0 ${a*40}px`};"
            "box.addEventListener('scroll',draw);draw()",
        ),
        has=ROWS,
    ),
}

SHADOWS = {
    "declared-root": Case(
        article(f"<x-a><template shadowrootmode=open>{LATE}<slot></slot></template>{QUINCE}</x-a>"),
        has=("medlar", "quince"),
    ),
    "closed-declared-root-alone": Case(bare(f"<x-a><template shadowrootmode=closed>{PROSE}{LATE}</template></x-a>")),
    "named-slots": Case(
        article(
            f"<x-a id=a><div slot=z>{QUINCE}</div><div slot=y>{LATE}</div><p slot=x>Unslotted words.</p></x-a>",
            "a.attachShadow({mode:'closed'}).innerHTML='<slot name=y>Fallback</slot><slot name=z></slot>'",
        ),
        has=("medlar", "quince"),
        lacks=("Unslotted", "Fallback"),
    ),
    "roots-within-roots": Case(
        shell(
            "r=slot.attachShadow({mode:'closed'});r.innerHTML='<x-b></x-b><p hidden>Unseen</p>';"
            "get('data').then(t=>r.firstChild.attachShadow({mode:'closed'}).innerHTML=t)"
        ),
        {"data": data()},
        lacks=("Unseen",),
    ),
    "frame-in-a-root": Case(
        article("", f"slot.attachShadow({{mode:'closed'}}).innerHTML=`{frame('in')}`"), {"in": LATE}
    ),
}

FRAMES = {
    "frames-within-frames": Case(
        article(frame("OTHER/a")), {"a": QUINCE + frame("b"), "b": LATE}, ("grafted", "quince", "medlar", "ledger ends")
    ),
    "srcdoc": Case(article(f"<iframe srcdoc='{LATE}'></iframe>"), has=IN_PLACE),
    "sandboxed-frame": Case(article(frame("OTHER/in", "sandbox")), {"in": LATE}, IN_PLACE),
    "sandboxed-srcdoc": Case(article(f"<iframe sandbox srcdoc='{LATE}'></iframe>"), has=IN_PLACE),
    "data-frame": Case(article(frame(f"data:text/html,{LATE}")), has=IN_PLACE),
    "written-frame": Case(article("<iframe id=f></iframe>", "f.contentDocument.write(LATE)"), has=IN_PLACE),
    "slow-frame": Case(article(frame("OTHER/in")), {"in": Answer(LATE, delay=1.5)}, IN_PLACE),
    "application-in-a-frame": Case(bare(frame("OTHER/in")), {"in": shell("fill('data')", "Loading…"), "data": data()}),
    "frameset": Case("<frameset cols='30%,*'><frame src=a><frame src=b></frameset>", {"a": QUINCE, "b": PROSE + LATE}),
    "object": Case(article("<object data=in width=600 height=300></object>"), {"in": LATE}, IN_PLACE),
    "links-in-a-frame": Case(
        article(frame("OTHER/deep/in")),
        {"deep/in": "<p>The pickers wrote of <a href=tree>the medlar</a> too.</p>"},
        (r"\(http://[\d.:]+/links-in-a-frame/deep/tree\)",),
    ),
    "frames-not-for-reading": Case(
        article(
            LATE + frame("in", "hidden") + "<iframe src=in width=1 height=1></iframe>" + frame("gone") + frame("no")
        ),
        {"in": QUINCE, "no": Answer(QUINCE, headers={"X-Frame-Options": "DENY"})},
        lacks=("quince", "Not found"),
    ),
}

FOLDS = {
    "details": Case(
        article(f"<details><summary>What else grows?</summary>{LATE}</details>"), has=("else grows", "medlar")
    ),
    "tab-panels": Case(
        article(
            f"<div role=tablist><button role=tab>One</button><button role=tab>Two</button></div>"
            f"<div role=tabpanel>{QUINCE}</div><div role=tabpanel hidden>{LATE}</div>"
        ),
        has=("quince", "medlar"),
    ),
    "accordion": Case(article(f"<button aria-expanded=false>More trees</button><div class=off>{LATE}</div>")),
    "unreachable-text": Case(
        article(
            f"{LATE}<p class=off>Unseen one.</p><p style='visibility:hidden'>Unseen two.</p>"
            "<p style='position:absolute;left:-9999px'>Unseen three.</p><p style='font-size:0'>Unseen four.</p>"
            "<template><p>Unseen five.</p></template><noscript>Unseen six.</noscript>"
            "<p class=tiny>Unseen seven.</p><p style='text-indent:-9999px'>Unseen eight.</p>",
            head="<style>.tiny{font-size:0}</style>",
        ),
        lacks=("Unseen",),
    ),
    "faded-in": Case(article(f"<div style='opacity:0;transition:opacity 1s'>{LATE}</div>")),
    "late-consent-over-a-shell": Case(
        bare(
            f"<div id=slot></div><div style='position:fixed;inset:0;background:#fff'>{CONSENT}</div>",
            "setTimeout(()=>put(ALL),3000)",
        ),
        lacks=("cookies",),
    ),
    "consent-over-an-inert-page": Case(
        bare(f"<div aria-hidden=true inert>{PROSE}{LATE}</div><dialog id=d>{CONSENT}</dialog>", "d.showModal()"),
        lacks=("cookies",),
    ),
    "consent-in-a-frame": Case(
        article(LATE, after="<iframe src=OTHER/in style='position:fixed;inset:0;width:100%;height:100%'></iframe>"),
        {"in": CONSENT},
        lacks=("cookies",),
    ),
    "consent-in-a-root": Case(
        article(
            LATE,
            f"c.attachShadow({{mode:'open'}}).innerHTML=`<div style='position:fixed;bottom:0'>{CONSENT}</div>`",
            after="<div id=c></div>",
        ),
        lacks=("cookies",),
    ),
    "menus-and-small-print": Case(
        article(LATE, after=f"<footer>{SMALL_PRINT}</footer>"), lacks=("About us", "society")
    ),
}

CASES = BELOW_THE_FOLD | SHADOWS | FRAMES | FOLDS
