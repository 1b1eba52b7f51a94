"""How large a list may be. docs/lists.md states the same figures."""

MIB = 1 << 20

LIST_BYTES = 512 * MIB  # after unpacking
SITEMAP_BYTES = 100 * MIB  # of a fetched one: twice what the sitemap protocol allows
ENTRIES = 10_000_000
URL_CHARACTERS = 65_536
SITEMAPS = 50_000
INDEX_DEPTH = 5
NESTING = 100  # of JSON values and XML elements
SHEET_CELLS = 30_000_000
