"""Finding, reading and checking profiles."""

from crawler.profiles.loading import built_in_profiles, load_profile, profile_text

__all__ = ["built_in_profiles", "load_profile", "profile_text"]
