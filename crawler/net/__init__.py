"""The network outside the browser: address rules, the guard that enforces them, and plain HTTP."""
