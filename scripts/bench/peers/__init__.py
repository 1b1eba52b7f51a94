"""One driver for each peer, run in that peer's environment, and the versions that it is pinned to."""
