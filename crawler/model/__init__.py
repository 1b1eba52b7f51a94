"""Plain values and errors, shared by every other part."""
