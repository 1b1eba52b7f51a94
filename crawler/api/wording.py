"""Errors in a program's terms. The layers below word their way out for the command line."""

import contextlib
import re
from collections.abc import Iterator

from crawler.model.errors import CrawlerError

_JOB = re.compile(r"(?<= )--job ([\w.-]*[\w-])")
_OPTION = re.compile(r"(?<= )--(store|include)(?=[.,]?(?: |$))")
_START = re.compile(r"`crawler start(?: LIST)?`")


def reworded(message: str) -> str:
    return _START.sub("crawler.crawl()", _OPTION.sub(r"`\1`", _JOB.sub(r'job="\1"', message)))


@contextlib.contextmanager
def rewording() -> Iterator[None]:
    try:
        yield
    except CrawlerError as error:
        error.args = (reworded(str(error)),)
        raise
