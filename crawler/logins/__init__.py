"""Logins as values: reading them from files, keeping them fresh, and telling when one has lapsed."""
