"""The supervisor's child processes: starting them, talking to them, and leaving nothing of them behind."""
