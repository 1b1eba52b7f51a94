"""A list of URLs in, clean Markdown out, rendered in a real browser, through any kill."""

__version__ = "0.1.0"

PRODUCT = f"crawler/{__version__}"
