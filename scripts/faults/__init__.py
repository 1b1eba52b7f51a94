"""The parts of the stress test, which the survival tests use too."""
