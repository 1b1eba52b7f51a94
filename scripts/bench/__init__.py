"""The benchmark: the crawler beside its peers, on sites of its own. docs/speed.md gives the method."""
