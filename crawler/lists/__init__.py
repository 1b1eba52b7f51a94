"""Reading URL lists and sitemaps, as people really save them."""

from crawler.lists.address import parse_url
from crawler.lists.reader import read_list
from crawler.lists.values import Fetch, Unusable, UrlList

__all__ = ["Fetch", "Unusable", "UrlList", "parse_url", "read_list"]
