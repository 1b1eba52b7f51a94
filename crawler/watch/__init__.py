"""Comparing records: what has changed, and how to show it. Pure functions."""
