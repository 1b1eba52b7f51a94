"""The text of a file that a person has saved: a list, a profile or cookies."""

import json

UNDECODED = "\N{REPLACEMENT CHARACTER}"


def decoded(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, with plain line ends. Any other byte becomes UNDECODED, to be refused where it matters.

    A code page is not guessed: such files have too few letters to tell one by, and a wrong guess fetches other pages.
    """
    text = data.decode(json.detect_encoding(data), "replace")
    # \x1a is the end-of-file mark that `copy a+b` leaves on Windows.
    return text.lstrip("\ufeff").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")
