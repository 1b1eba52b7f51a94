"""The supervisor and its decisions. It is handed a visitor, and knows nothing of browsers."""
