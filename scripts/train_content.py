"""Trains the judge of main content, after validating it on hosts that it has not seen.

Usage: python scripts/train_content.py CACHE FILE.jsonl.xz...

Needs the `train` extra. docs/extraction.md describes the files and credits their sources.
"""

import math
import random
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import msgspec
from content_labels import block_labels, plain_text, shingle_f1, word_f1
from labelled_pages import LabelledPage, read_pages, render

from crawler.extract.assembly import Assembly, body_of
from crawler.extract.blocks import outline_of
from crawler.extract.features import Page
from crawler.extract.forest import LEAF_UNIT, Tree
from crawler.extract.metadata import describe
from crawler.extract.model import MODEL_FILE, Model, Parameters
from crawler.extract.reading import read_page, readable, tidy
from crawler.model.page import Content, Snapshot
from crawler.model.profile import Profile

# Imported by name, so that the project type-checks without the extra.
lightgbm, numpy = import_module("lightgbm"), import_module("numpy")

FOLDS = 4
INNER_FOLDS = 3
ROWS_PER_PAGE = 120
MIN_HOSTS = 6
BOOSTING = {
    "objective": "cross_entropy",
    "learning_rate": 0.1,
    "num_leaves": 24,
    "min_data_in_leaf": 150,
    "feature_fraction": 0.35,
    "lambda_l2": 30,
    "max_bin": 31,
    "use_missing": False,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
TREES_ALONE, TREES_IN_CONTEXT = 90, 60


@dataclass
class Example:
    source: LabelledPage
    snapshot: Snapshot
    host: str
    page: Page
    labels: list[float]
    weights: dict[int, float]  # of the blocks that are trained on
    names: dict[str, float]  # for each word in the name of a box, how much of what such boxes hold is content
    words: dict[str, float]  # and the same for the words that begin blocks

    def fold(self, folds: int) -> int:
        return zlib.crc32(self.host.encode()) % folds


def example_of(source: LabelledPage, cache: Path) -> Example:
    snapshot = Snapshot(url=source.url or "http://localhost/", body=source.rendered(cache))
    assembly = Assembly(snapshot)
    about = describe(assembly.document, assembly.addresses, {})
    body = readable(body_of(assembly.document), assembly.addresses, rendered=True)
    tidy(body)
    page = Page(outline_of(body), about)
    labels = block_labels([block.text for block in page.blocks], source.text)
    host = ".".join((urlsplit(source.url).hostname or source.text[:40]).removeprefix("www.").split(".")[-3:])
    names = ((page.names[box], sum(labels[box.start : box.end]) / (box.end - box.start)) for box in page.boxes)
    words = zip(page.words, labels, strict=True)
    return Example(source, snapshot, host, page, labels, _sample(page, labels), _means(names), _means(words))


def _sample(page: Page, labels: list[float]) -> dict[int, float]:
    """Weigh each block by what a mistake on it costs its page's F1, and thin out the light ones."""
    content = sum(size * label for size, label in zip(page.sizes, labels, strict=True))
    if content < 50:  # the label is not in the saved page
        return {}
    costs = [min((size + 15) / (content + 300), 0.25) * 100 for size in page.sizes]
    least, dice = sum(costs) / ROWS_PER_PAGE, random.Random(0)
    scale = min(1, 500 / sum(costs))
    return {n: max(cost, least) * scale for n, cost in enumerate(costs) if cost > dice.random() * least}


def _means(observations: Iterable[tuple[Iterable[str], float]]) -> dict[str, float]:
    seen = defaultdict(list)
    for words, label in observations:
        for word in words:
            seen[word].append(label)
    return {word: sum(labels) / len(labels) for word, labels in seen.items()}


def word_weights(examples: Sequence[Example], of: Callable[[Example], dict[str, float]]) -> dict[str, float]:
    """Smoothed log-odds of content for each word that several hosts use. A host has one vote."""
    votes: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for example in examples:
        for word, share in of(example).items():
            votes[word][example.host] = share
    prior = sum(sum(hosts.values()) for hosts in votes.values()) / sum(map(len, votes.values()))
    weights = {}
    for word, hosts in sorted(votes.items()):
        chance = (sum(hosts.values()) + 5 * prior) / (len(hosts) + 5)
        if len(hosts) >= MIN_HOSTS:
            weights[word] = round(math.log(chance / (1 - chance) * (1 - prior) / prior), 1)
    return weights


def train(examples: Sequence[Example]) -> Parameters:
    """Each stage learns from what the one before makes of hosts that it has not seen, as it will meet them in use."""
    examples = [example for example in examples if example.weights]
    folds = [[n for n, example in enumerate(examples) if example.fold(INNER_FOLDS) == f] for f in range(INNER_FOLDS)]
    rest = [[n for other in folds if other is not fold for n in other] for fold in folds]
    rows: dict[int, Any] = {}
    for fold, others in zip(folds, rest, strict=True):
        weights = _both_weights([examples[n] for n in others])
        rows |= {n: numpy.array(examples[n].page.rows(*weights), dtype="float32") for n in fold}
    in_context: dict[int, Any] = {}
    for fold, others in zip(folds, rest, strict=True):
        booster = _boost(examples, {n: rows[n] for n in others}, TREES_ALONE)
        for n in fold:
            chances = booster.predict(rows[n], num_threads=1).tolist()
            in_context[n] = numpy.array(examples[n].page.rows_in_context(rows[n].tolist(), chances), dtype="float32")
    first, second = _boost(examples, rows, TREES_ALONE), _boost(examples, in_context, TREES_IN_CONTEXT)
    return Parameters(*_both_weights(examples), _trees(first), _trees(second))


def _both_weights(examples: Sequence[Example]) -> tuple[dict[str, float], dict[str, float]]:
    return word_weights(examples, lambda example: example.names), word_weights(examples, lambda example: example.words)


def _boost(examples: Sequence[Example], rows: dict[int, Any], trees: int) -> Any:
    pages_of = Counter(example.host for example in examples)
    data = lightgbm.Dataset(
        numpy.concatenate([table[list(examples[n].weights)] for n, table in rows.items()]),
        numpy.array([examples[n].labels[block] for n in rows for block in examples[n].weights]),
        weight=[weight / pages_of[examples[n].host] ** 0.5 for n in rows for weight in examples[n].weights.values()],
    )
    return lightgbm.train(BOOSTING, data, trees)


def _trees(booster: Any) -> list[Tree]:
    def add(node: dict[str, Any], tree: Tree) -> Tree:
        if "leaf_value" in node:
            tree.leaves.append(round(node["leaf_value"] / LEAF_UNIT))
            return tree
        start = len(tree.leaves)
        add(node["left_child"], tree)
        tree.tests.append((node["split_feature"], float(f"{node['threshold']:.4g}"), start, len(tree.leaves)))
        return add(node["right_child"], tree)

    return [add(tree["tree_structure"], Tree([], [])) for tree in booster.dump_model()["tree_info"]]


def validate(examples: Sequence[Example], cache: Path) -> None:
    """Print the F1 of each page's final Markdown, made with a model that saw nothing of its host."""
    pairs = defaultdict(list)
    for fold in range(FOLDS):
        parameters = train([example for example in examples if example.fold(FOLDS) != fold])
        (cache / f"fold-{fold}.json").write_bytes(msgspec.json.encode(parameters))
        model = Model(parameters)
        for example in (example for example in examples if example.fold(FOLDS) == fold):
            content, source = read_page(example.snapshot, Profile(), model), example.source
            pair = plain_text(content.markdown if isinstance(content, Content) else ""), source.text
            pairs[source.collection, "all"].append(pair)
            pairs[source.collection, source.kind].append(pair)
    for (collection, kind), found in sorted(pairs.items()):
        score = shingle_f1(found) if collection == "aeb" else word_f1(found)
        print(f"{collection:10}{kind:15}{len(found):5} pages  F1 {score:.3f}", flush=True)


def main(cache: Path, files: list[Path]) -> None:
    sources = list(read_pages(files))
    render(sources, cache)
    examples = [example_of(source, cache) for source in sources if source.file_in(cache).exists()]
    validate(examples, cache)
    MODEL_FILE.write_bytes(msgspec.json.encode(train(examples)) + b"\n")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
