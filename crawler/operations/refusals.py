"""The kinds of bad input that a program may want to tell apart."""

from crawler.model.errors import BadInput


class Missing(BadInput):
    """There is no such job, record or wait."""


class Conflict(BadInput):
    """The request is sound, but not for the job as it stands."""


class Busy(BadInput):
    """The same request may be taken a little later."""
