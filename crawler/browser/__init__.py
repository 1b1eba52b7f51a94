"""Loading pages in Chromium. No other part imports playwright, and this one runs in a child process of its own."""
