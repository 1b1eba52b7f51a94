"""The trained judge of main content. scripts/train_content.py writes its data."""

from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

from crawler.extract.features import Page
from crawler.extract.forest import Forest, Tree

MODEL_FILE = Path(__file__).with_name("content_model.json")
SURE = 0.015  # a first score this near to 0 or 1 needs no second


class Parameters(Struct, frozen=True):
    name_weights: dict[str, float]  # how much a word in a class or an id speaks for content
    word_weights: dict[str, float]  # and one at the start of a block's text
    alone: list[Tree]  # scores each block
    in_context: list[Tree]  # scores it again, knowing the first scores of the others


class Model:
    def __init__(self, parameters: Parameters) -> None:
        self._parameters = parameters
        self._alone = Forest(parameters.alone)
        self._in_context = Forest(parameters.in_context)

    def chances(self, page: Page) -> list[float]:
        """For each block, the chance that it is main content."""
        rows = page.rows(self._parameters.name_weights, self._parameters.word_weights)
        first = list(map(self._alone.chance, rows))
        second = zip(first, page.rows_in_context(rows, first), strict=True)
        return [self._in_context.chance(row) if SURE < chance < 1 - SURE else chance for chance, row in second]


@cache
def trained_model() -> Model:
    return Model(msgspec.json.decode(MODEL_FILE.read_bytes(), type=Parameters))
