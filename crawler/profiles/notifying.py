"""Checking a profile's settings for notifying."""

from crawler.model.profile import Profile


def check_notifying(profile: Profile) -> None:
    """Raises Mistake."""
