"""Errors that end a command. Each message names the thing, the cause and the way out."""

import contextlib
import errno
from collections.abc import Iterator
from pathlib import Path
from typing import Self


class CrawlerError(Exception):
    """Something that a user can put right, shown without a traceback."""

    exit_status = 1

    @staticmethod
    def first_of(group: "BaseExceptionGroup[CrawlerError]") -> "CrawlerError":
        """Tasks that fail together most often fail for one cause."""
        error = group.exceptions[0]
        return CrawlerError.first_of(error) if isinstance(error, BaseExceptionGroup) else error


class BadInput(CrawlerError):
    """The call, the list or the profile is unusable. Nothing was changed."""

    exit_status = 2


class CannotGoOn(CrawlerError):
    """The store, the disk or the browser is not fit for work. Whatever was committed is safe."""

    @classmethod
    def disk_full(cls, path: Path) -> Self:
        return cls(f"{path}: the disk is full. Make room and run the command again: all that was committed is safe.")

    @classmethod
    def store_forbidden(cls, path: Path) -> Self:
        return cls(f"{path}: the store cannot be used: Permission denied. Run as its owner, or use another --store.")


@contextlib.contextmanager
def translating_disk_errors(path: Path) -> Iterator[None]:
    """Turn a failure to write to `path` into a message."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise CannotGoOn.disk_full(path) from error
        raise CannotGoOn(f"{error.filename or path}: cannot be written: {error.strerror}.") from error
