"""The stress test's judgement of the site's log must be able to fail."""

from scripts.faults.cluster import bunched
from scripts.loopback import Visit


def log(*requests):
    return [Visit(at, host, "GET", path, {}, b"") for at, host, path in requests]


def test_only_requests_to_one_host_can_bunch():
    assert bunched(log((0, "a", "/1"), (0.1, "b", "/2"), (1, "a", "/3")), []) == ([], 0, 1)
    assert bunched(log((0, "a", "/1"), (0.25, "a", "/2")), []) == (["/2 came 0.25 s after /1"], 0, 0.25)


def test_a_request_is_in_the_air_only_if_it_lands_as_a_machine_returns_and_its_page_went_elsewhere():
    late = log((0, "a", "/1"), (10, "a", "/2"), (10.25, "a", "/1"))
    assert bunched(late, [10.1])[:2] == ([], 1)
    assert bunched(late, [2])[0] and bunched(late[1:], [10.1])[0]
