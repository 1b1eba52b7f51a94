"""A list of URLs in, clean Markdown out, rendered in a real browser, through any kill."""

__version__ = "0.1.0"

PRODUCT = f"crawler/{__version__}"

__all__ = [
    "BadInput", "CannotGoOn", "Change", "Crawl", "CrawlerError", "Record", "Status",
    "aget", "changes", "crawl", "get", "records", "status",
]  # fmt: skip

# Every command and child imports this module, so it imports nothing until a name is used: not even `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from crawler.api import (
        BadInput,
        CannotGoOn,
        Change,
        Crawl,
        CrawlerError,
        Record,
        Status,
        aget,
        changes,
        crawl,
        get,
        records,
        status,
    )  # fmt: skip
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'crawler' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module("crawler.api"), name)

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
