"""Checking that a string is the selector, header, proxy or host that it stands for."""

import re
from collections.abc import Callable

from crawler.model.profile import Meaning, Profile
from crawler.profiles.mistakes import KeyPath, Mistake, printable, quoted

# These describe one connection or the framing of one message. Chromium fails a request that sets them.
_RESERVED_HEADERS = frozenset(
    {"connection", "content-length", "cookie2", "host", "keep-alive", "set-cookie", "te", "trailer"}
    | {"transfer-encoding", "upgrade"}
)
_TOKEN = r"[A-Za-z0-9!#$%&'*+.^_`|~-]*"
_STRING_OR_ESCAPE = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|\\.""")
_PROXY_FORM = 'Write it like "http://user:password@proxy.example.com:8080", with http, https or socks5'


def understood(text: str, meaning: Meaning, path: KeyPath) -> str:
    """`text` in the form that the rest of the crawler expects."""
    try:
        return _READERS[meaning](text.strip())
    except Mistake as mistake:
        raise Mistake(mistake.cause, (*path, *mistake.path)) from None


def _selector(text: str) -> str:
    from crawler.extract import selector_problem

    if not text:
        raise Mistake('the selector is empty. Give one like "main .post", or take it out.')
    if text.startswith(("/", "./", "(/", "xpath=")):
        raise Mistake(f'{quoted(text)} is XPath. Give a CSS selector, like "main .post".')
    if re.search(r"=\s*[“”‘’„]", text):
        raise Mistake(f"{quoted(text)} has curly quotes, which would be matched as letters. Use straight ones.")
    bare = _STRING_OR_ESCAPE.sub("_", text)
    if not "".join(re.split(r"[\t\n]", bare)).isprintable():
        raise Mistake(f"{quoted(text)} holds an invisible character, so it would match nothing. Type it again.")
    if problem := selector_problem(text):
        cause = printable(problem.rpartition('": ')[2][:200])
        raise Mistake(f'{quoted(text)} is not a CSS selector ({cause}). Write it like "main .post".')
    return text


def _browser_selector(text: str) -> str:
    if re.search(r"[#.=]\s*+-?\d", _STRING_OR_ESCAPE.sub("_", _selector(text))):
        fix = 'Put it in quotes, as in [id="1a"], [class~="2col"] or [data-page="2"].'
        raise Mistake(f"{quoted(text)} has a name or value that starts with a digit, which a browser refuses. {fix}")
    return text


def _locale(text: str) -> str:
    tag = text.partition(".")[0].replace("_", "-")  # as the shell has it: de_DE.UTF-8
    if not (parts := re.fullmatch(r"(?ai)([a-z]{2,3})(-[a-z]{4})?(-[a-z]{2}|-\d{3})?((?:-[a-z\d]{5,8}){0,2})", tag)):
        raise Mistake(f'{quoted(text)} is not a language tag. Give one, like "en-US", "de" or "zh-Hant-TW".')
    language, script, region, variants = parts.groups("")
    return language.lower() + script.title() + region.upper() + variants.lower()


def _header_name(text: str) -> str:
    name = text.lower()
    if not name or not re.fullmatch(_TOKEN, text):
        start = re.split(r"[^\w-]", text)[0]  # a whole header may have been pasted, token and all
        fix = 'Write each like X-Api-Key = "value", with no space or colon in the name.'
        raise Mistake(f"the name that starts with {quoted(start)} is not a header's name. {fix}")
    if name in Profile.__struct_fields__ or name == "extends":
        raise Mistake("this is a key of the profile, not a header. Move it above the [headers] line.", (text,))
    if name.startswith("proxy-"):
        raise Mistake("this header would go to the site. Put a proxy's user and password in the proxy URL.", (text,))
    if name in _RESERVED_HEADERS:
        raise Mistake("this header belongs to the connection, and a profile cannot set it. Take it out.", (text,))
    return name


def _header_value(text: str) -> str:
    if "\n" in text or "\r" in text:
        raise Mistake("a header cannot hold a line break. Put the value on one line.")
    if odd := re.search(r"[^\t -~]", text):
        fix = "Copy the value again in full, or encode it as the site expects."
        raise Mistake(f"character {odd.start() + 1} is not printable ASCII, which is all that a header can hold. {fix}")
    return text


def _proxy(text: str) -> str:
    from ada_url import URL

    if not re.match(r"(?ai)(?:https?|socks5)://", text):
        raise Mistake(f"it does not start with a known scheme. {_PROXY_FORM}.")
    url = URL(text) if URL.can_parse(text) and text.isprintable() else None
    if not url or not url.hostname or url.port == "0" or url.pathname.strip("/") or re.search(r"[?#\\]", text):
        escapes = "In a password, write / as %2F, ? as %3F, # as %23 and \\ as %5C"
        raise Mistake(f"it is not a host and a port. {_PROXY_FORM}. {escapes}.")
    return url.href.removesuffix("/")


def _host(text: str) -> str:
    from crawler.model.url import hostname_of

    address = text.split("://", 1)[-1].removeprefix("*.").removeprefix(".")
    if re.fullmatch(r"[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*", address):
        address = f"[{address}]"
    try:
        name = hostname_of(f"http://{address}").removesuffix(".")
    except ValueError:
        name = ""
    if not re.fullmatch(r"[\w:-]+(?:\.[\w-]+)*", name):
        fix = 'Write it like [hosts."example.com"], which covers its subdomains too.'
        raise Mistake(f"{quoted(address.rpartition('@')[2].partition('?')[0])} is not one host's name. {fix}")
    return name


_READERS: dict[Meaning, Callable[[str], str]] = {
    Meaning.SELECTOR: _selector,
    Meaning.BROWSER_SELECTOR: _browser_selector,
    Meaning.LOCALE: _locale,
    Meaning.HEADER_NAME: _header_name,
    Meaning.HEADER_VALUE: _header_value,
    Meaning.PROXY: _proxy,
    Meaning.HOST: _host,
}
