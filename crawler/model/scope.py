"""Which links a job follows."""

import fnmatch
import functools
import re
from collections.abc import Iterable
from urllib.parse import unquote, unquote_plus

from ada_url import URL
from msgspec import Struct

from crawler.model.errors import BadInput

MOST_DEPTH = 1_000_000
MOST_PATTERNS = 1000

_REGULAR_EXPRESSION = re.compile(r"\A\^|\$\Z|\\|(?:\A|/)\.[*+]|\[\^|\([^()]*\|")
_HOST = re.compile(r"(?i)(?:https?://)?(?P<wide>\*?\.)?(?P<name>[^\s/:@*?#,\[\]]+|\[[\da-f:.]+\])(?P<port>:\d+)?/?")
_WEB = re.compile(r"(?i)https?://")

_WORD = re.compile(r"[A-Z]?[a-zà-ÿ]+|[A-Z]+(?![a-z])")
_ENDING = re.compile(r"(?i)\.(?:php\d?|aspx?|ashx|jspa?|do|action|cgi|pl|cfm|s?html?|json)\Z")
_SIGNS_OUT = re.compile(
    r"\b(?:(?:do|user|auth|account|customer|member|admin|sso|saml|cas|oidc|wp|app|my)?"
    r"(?:log(?:ged)?|sign) ?(?:me ?)?(?:out|off)(?:user|all|page|servlet|action|handler)?"
    r"|(?:end|kill|close|destroy) ?session|session ?(?:end|destroy)|slo|abmelden|abmeldung|ausloggen"
    r"|(?:se )?d[eé]connexion|(?:se )?d[eé]connecter|cerrar ?sesi[oó]n|desconectar|salir|sair|esci|disconnetti"
    r"|uitloggen|afmelden|logga ?ut|logg ?ut|log ?ud|wyloguj|odhlasit|cikis|vyhod"
    r"|unsubscribe|(?:add|remove) ?(?:to|from) ?(?:cart|basket|bag|wish ?list|compare|favou?rites))\b"
)
# These also name pages of manuals, so they count only where they have something to act on.
_VERB = re.compile(
    r"(?:do |confirm )?(?:delete|del|remove|destroy|trash|purge|cancel|revoke|deactivate|disconnect|approve|reject"
    r"|(?:up|down|un)? ?vote|unfollow|unwatch|subscribe|opt ?out|buy ?now|empty ?cart|clear ?cart|mark ?(?:as )?read)"
    r"(?: (?:id|item|post|user|account|comment|all|file|product|order))?"
)
_CART = re.compile(r"(?i)/(?:cart|basket|bag|wishlist)/(?:add|remove|delete|clear|empty|change|update)\b")
_COMMANDS = frozenset({"action", "act", "a", "do", "op", "cmd", "command", "task", "mode", "method", "event", "func"})
_ROUTES = frozenset({"route", "r", "page", "p", "view", "module", "controller", "title"})
_ID = re.compile(r"\d+|[\da-f-]{16,}")


class Following(Struct, frozen=True, kw_only=True, omit_defaults=True):
    depth: int = 0
    prefix: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    max_pages: int | None = None

    def checked(self) -> "Following":
        """These settings as a user typed them, made plain. An empty string, or a cap of 0, stands for none."""
        if not 0 <= self.depth <= MOST_DEPTH:
            raise BadInput(f"depth: {self.depth} is out of range. Give a number from 0 to {MOST_DEPTH}.")
        if (self.max_pages or 0) < 0:
            raise BadInput(f"max-pages: {self.max_pages} is out of range. Give 1 or more, or 0 for no cap.")
        hosts = (host for text in self.hosts for host in text.split(","))
        return Following(
            depth=self.depth,
            prefix=tuple(map(_prefix, _given("prefix", self.prefix))),
            include=tuple(_pattern("include", text) for text in _given("include", self.include)),
            exclude=tuple(_pattern("exclude", text) for text in _given("exclude", self.exclude)),
            hosts=tuple(map(_host, _given("host", hosts))),
            max_pages=self.max_pages or None,
        )

    def names_host(self, host: str) -> bool:
        """Whether `hosts` takes in `host`. One that is named with no port stands for all of its ports."""
        names = (host, re.sub(r":\d+\Z", "", host))
        return any(
            f".{name}".endswith(named[1:]) if named[0] == "*" else name == named
            for named in self.hosts
            for name in names
        )

    def objection(self, url: URL) -> str | None:
        """Why a link to `url` is not followed, its host aside. It finishes a sentence that starts with the URL."""
        path = unquote(url.pathname)
        if self.prefix and not (path.startswith(self.prefix) or f"{url.host}{path}".startswith(self.prefix)):
            return "is outside the prefix"
        if self.include and not _matches(self.include, url):
            return "matches no include pattern"
        if self.exclude and _matches(self.exclude, url):
            return "matches an exclude pattern"
        return "would sign out or change something" if _acts(url) else None


class Scope(Struct, frozen=True):
    """Where a page that was found by a link may redirect."""

    following: Following
    hosts: tuple[str, ...]  # the job's own

    def objection(self, url: str) -> str | None:
        parsed = URL(url)
        if parsed.host not in self.hosts and not self.following.names_host(parsed.host):
            return "is on another host"
        return self.following.objection(parsed)


def _given(option: str, texts: Iterable[str]) -> list[str]:
    given = list(dict.fromkeys(filter(None, map(str.strip, texts))))
    if len(given) > MOST_PATTERNS:
        raise BadInput(f"{option}: more than {MOST_PATTERNS:,} were given. Use fewer and wider ones.")
    if odd := next((text for text in given if not text.isprintable()), None):
        raise BadInput(f"{option}: {odd!a} holds a control character or damaged text. Type it again.")
    return given


def _prefix(text: str) -> str:
    """A path, or a host and a path."""
    start = text.removesuffix("*")
    if re.search(r"[*?#\\]", start) or (_WEB.match(start) and not URL.can_parse(start)):
        raise BadInput(f'prefix: "{text}" is not the start of a path, like /docs/. For a pattern, use --include.')
    if _WEB.match(start):
        return URL(start).host + unquote(URL(start).pathname)
    return "/" + unquote(start).removeprefix("./").lstrip("/")


def _pattern(option: str, text: str) -> str:
    if _REGULAR_EXPRESSION.search(text):
        raise BadInput(
            f'{option}: "{text}" looks like a regular expression. Only * is special in a pattern, as in /blog/*.'
        )
    return text


def _host(text: str) -> str:
    if not ((match := _HOST.fullmatch(text)) and URL.can_parse(f"http://{match['name']}{match['port'] or ''}")):
        raise BadInput(f'host: "{text}" is not a host. Write it like docs.example.com or *.example.com.')
    port = "" if match["port"] in (None, ":80", ":443") else match["port"]
    return ("*." if match["wide"] else "") + URL(f"http://{match['name']}").hostname + port


def _matches(patterns: tuple[str, ...], url: URL) -> bool:
    of_paths, of_urls = _compiled(patterns)
    paths = (unquote(url.pathname), unquote(url.pathname + url.search))
    return any(of_paths.match(path) or of_urls.match(url.host + path) for path in paths)


@functools.lru_cache(maxsize=64)
def _compiled(patterns: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """What to match against a path, and what against a host with its path."""
    of_paths, of_urls = ["(?!)"], ["(?!)"]
    for pattern in patterns:
        glob = re.sub(r"[\[?]", r"[\g<0>]", unquote(pattern))
        whole = glob if "*" in glob else f"{glob}*"
        if scheme := _WEB.match(whole):
            of_urls.append(fnmatch.translate(whole[scheme.end() :]))
        elif "*" in glob and glob[0] == "/":
            of_paths.append(fnmatch.translate(glob))
        else:
            of_paths.append(fnmatch.translate(f"*{whole}"))
            if "." in glob.partition("/")[0].strip("*."):  # it may begin with a host
                of_urls.append(fnmatch.translate(whole))
    return re.compile("|".join(of_paths)), re.compile("|".join(of_urls))


def _acts(url: URL) -> bool:
    """Whether asking for `url` is likely to do something, and not only to show something."""
    path = unquote(url.pathname)
    segments = path.strip("/").split("/")
    if _CART.search(path) or any(map(_signs_out, segments)):
        return True
    has_object = bool(url.search) or any(map(_ID.fullmatch, segments[-3:]))
    if has_object and any(_VERB.fullmatch(_words(segment)) for segment in segments[-2:]):
        return True
    for parameter in filter(None, re.split("[&;]", url.search[1:])):
        name, _, value = unquote_plus(parameter).partition("=")
        if _signs_out(name) or _VERB.fullmatch(_words(name)):
            return True
        is_command, last = name.lower() in _COMMANDS, re.split("[/:]", value)[-1]
        if (is_command or name.lower() in _ROUTES) and (_signs_out(last) or _CART.search(value)):
            return True
        if is_command and _VERB.fullmatch(_words(value)):
            return True
    return False


def _words(text: str) -> str:
    return " ".join(_WORD.findall(_ENDING.sub("", text.partition(";")[0]))).lower()


def _signs_out(text: str) -> bool:
    """With more than one word besides, it is the title of an article."""
    rest, count = _SIGNS_OUT.subn("", _words(text))
    return bool(count) and len(rest.split()) <= 1
