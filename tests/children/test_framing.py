"""Messages on a stream of bytes."""

from hypothesis import given, settings
from hypothesis import strategies as st

from crawler.children.framing import Unpacker, pack


@settings(derandomize=True, deadline=None)
@given(st.lists(st.binary(max_size=300)), st.integers(1, 40))
def test_messages_come_out_whole_however_the_stream_is_cut(messages, size):
    stream, unpacker = b"".join(map(pack, messages)), Unpacker(bytes)
    parts = [stream[start : start + size] for start in range(0, len(stream), size)]
    assert [message for part in parts for message in unpacker.feed(part)] == messages
