"""The benchmark: the crawler beside its peers, on sites of its own. docs/benchmark.md gives the method."""
