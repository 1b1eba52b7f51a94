"""A store that is watched for a long time stays the size it was."""

import random

from crawler.model.job import Settings
from crawler.model.page import Content
from crawler.model.record import Record
from crawler.model.visit import Result
from crawler.store import codec, versions
from crawler.store.chunk import Chunk, Settled, commit
from crawler.store.cycles import import_list
from crawler.store.tables import DATA_FILE, open_store


def test_a_thousand_cycles_of_noise_leave_the_store_flat(tmp_path):
    texts = {f"https://a.test/{number}": random.Random(number).randbytes(2000).hex(" ", 4) for number in range(2)}
    sizes = {}
    with open_store(tmp_path, "create") as store:
        for cycle in range(1, 1001):
            job = import_list(store, name="job", source="", urls=list(texts), settings=Settings(out=""), now=cycle)
            with store.read() as txn:
                items = [codec.read_item(job, *row) for row in txn.scan("todo")]
            settled = []
            for item in items:
                content = Content(markdown=f"{texts[item.url]}\n\n{cycle % 60} minutes ago")
                settled.append(Settled(item, Record.of(item.url, Result(content=content), cycle=cycle, now=cycle)))
            job = commit(store, Chunk(settled=settled), cycle).jobs[job.id]
            sizes[cycle] = (tmp_path / DATA_FILE).stat().st_size
        kept = [one.cycle for one in versions.read_cycles(store, job)]
    assert (job.cycle, job.badge) == (1000, 0)
    assert kept == list(range(1001 - versions.KEPT_CYCLES, 1001))
    assert sizes[1000] <= sizes[200] * 1.1
