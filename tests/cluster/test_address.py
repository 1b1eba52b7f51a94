import pytest

from crawler.cluster.address import check_address, parse_address, public_address
from crawler.model.errors import BadInput


@pytest.mark.parametrize(
    ("url", "password", "public"),
    [
        ("redis://box", None, "redis://box"),
        (" REDIS://:hunter2@box:7000/3\n", "hunter2", "redis://box:7000/3"),
        ("redis://:a/b#c?d@e@[::1]:7000", "a/b#c?d@e", "redis://[::1]:7000"),
        ("rediss://ann:p%40ss@box?ssl_ca_certs=ca.pem", "p@ss", "rediss://ann:@box?ssl_ca_certs=ca.pem"),
    ],
)
def test_the_public_address_is_the_same_less_its_password(url, password, public, monkeypatch):
    monkeypatch.delenv("CRAWLER_CLUSTER_PASSWORD", raising=False)
    assert (parse_address(url).password, public_address(url)) == (password, public)
    monkeypatch.setenv("CRAWLER_CLUSTER_PASSWORD", password or "")
    assert parse_address(public) == parse_address(url)


@pytest.mark.parametrize(
    "url",
    [
        "", "box:6379", "http://:hunter2@box", "redis://", "redis://:hunter2", "redis://hunter2@box", "redis://box:0",
        "redis://:hunter2@box:99999", "redis://box/hunter2", "redis://box?password=hunter2", "redis://[::1",
        "redis://box?ssl_ca_certs=ca.pem", "redis://a..b", "rediss://box?ssl_keyfile=key.pem",
    ],
)  # fmt: skip
def test_an_unusable_address_is_refused_without_being_quoted(url):
    with pytest.raises(BadInput, match="Write it like") as refusal:
        check_address(url)
    assert "hunter2" not in str(refusal.value)
