"""Visiting pages from this machine: a browser's process to load them, and readers' processes to extract them."""
