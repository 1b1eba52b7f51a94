"""A workflow's outputs in exports."""

import csv
import io

from crawler.export.formats import export
from crawler.model.page import Content

PRICE = {"amount": "9.50", "currency": "EUR"}


def test_each_output_of_a_step_has_a_column_and_front_matter_shows_fields(site):
    ran = Content(fields={"price": PRICE}, steps={"before": {"price": PRICE}, "go": {"approved": True}})
    skipped = Content(steps={"before": {"price": None}, "go": None}, variables={"tries": 2})
    site.crawl({"https://a.example/1": ran, "https://a.example/2": skipped})
    table = list(csv.DictReader(io.StringIO(b"".join(export(site.store, site.job, "csv")).decode("utf-8-sig"))))
    assert {key: [row[key] for row in table] for key in table[0] if "." in key} == {
        "fields.price.amount": ["9.50", ""],
        "fields.price.currency": ["EUR", ""],
        "before.price.amount": ["9.50", ""],
        "before.price.currency": ["EUR", ""],
        "go.approved": ["true", ""],
        "variables.tries": ["", "2"],
    }
    assert b'fields: {"price": {"amount": "9.50", "currency": "EUR"}}' in b"".join(export(site.store, site.job, "md"))
