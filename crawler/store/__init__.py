"""The only record of everything, in LMDB. No other part imports lmdb.

Every function here runs one whole transaction and holds none when it returns, so any of them can be
handed to a thread.
"""

from pathlib import Path

DEFAULT_STORE = Path(".crawler")
STORE_VARIABLE = "CRAWLER_STORE"
