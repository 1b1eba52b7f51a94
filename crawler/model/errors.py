"""Errors that end a command. Each message names the thing, the cause and the way out."""


class CrawlerError(Exception):
    """Something that a user can put right, shown without a traceback."""

    exit_status = 1


class BadInput(CrawlerError):
    """The call, the list or the profile is unusable. Nothing was changed."""

    exit_status = 2


class CannotGoOn(CrawlerError):
    """The store, the disk or the browser is not fit for work. Whatever was committed is safe."""
