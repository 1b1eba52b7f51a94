"""A profile's `[login]` table: whose browser state its pages are loaded with, and how to tell that it has lapsed."""

from msgspec import Struct

from crawler.model.errors import BadInput


class LoginRule(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Any one of the signs is enough. HTTP 401 always is one."""

    name: str
    signed_in: str | None = None  # a selector that every page matches while the login holds
    signed_out: str | None = None  # a selector that no page matches while it holds
    sign_in_url: str | None = None  # text in the URL of the sign-in page, with * for any run of characters

    def missing(self) -> BadInput:
        return BadInput(f'The profile needs the login "{self.name}". Make it with: crawler login {self.name} URL')
