"""Checking a profile's settings for watching."""

from crawler.model.profile import Profile


def check_watching(profile: Profile) -> None:
    """Raises Mistake."""
