"""The same visits, carried over Redis streams."""
