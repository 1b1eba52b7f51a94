"""Files and formats, all derived from the store. docs/output.md describes them."""
