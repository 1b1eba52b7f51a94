"""Which addresses count as public. Nothing is looked up or connected to."""

import pytest

from crawler.model.url import hostname_of
from crawler.net.addresses import known_without_lookup

PRIVATE = """
    127.0.0.1 127.9.9.9 0.0.0.0 0 2130706433 0x7f.1 017700000001 127.1 １２７.0.0.1 10.1.2.3 172.16.0.1 172.31.255.255
    192.168.0.1 169.254.1.1 100.64.0.1 192.0.0.170 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255
    [::] [::1] [fe80::1] [fc00::1] [fd12::1] [fec0::1] [ff02::1] [::ffff:10.0.0.1] [::10.0.0.1] [64:ff9b::10.0.0.1]
    [64:ff9b:1::1] [2002:a00:1::] [2001::1] localhost LOCALHOST. a.b.localhost
"""
PUBLIC = "11.0.0.1 172.32.0.1 100.128.0.1 [2600::1] [::ffff:11.0.0.1] [64:ff9b::11.0.0.1]"


@pytest.mark.parametrize(
    ("hosts", "private"), [(PRIVATE, True), (PUBLIC, False), ("localhost.example notlocalhost 10.0.0.1.example", None)]
)
def test_a_host_is_judged_however_it_is_spelled(hosts, private):
    assert [host for host in hosts.split() if known_without_lookup(hostname_of(f"http://{host}/")) is not private] == []
