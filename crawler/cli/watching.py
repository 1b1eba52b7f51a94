"""The commands about changes. They work whether or not a supervisor is up."""


def changes() -> None:
    """Show what has changed, as diffs."""


def history() -> None:
    """Show a URL's values over time."""


def ack() -> None:
    """Acknowledge a job's changes, which clears its badge."""
