import struct

import msgspec
from hypothesis import example, given
from hypothesis import strategies as st

from grader.sandbox.protocol.frames import FrameBuffer, pack
from grader.sandbox.protocol.messages import FromRunner, Reply
from tests.support.hostile_bytes import refused_cleanly_if_at_all

TAGS = st.sampled_from(["Call", "Reply", "Finished", "Collected", "CannotCross", "Task"])
NEAR_MISSES = st.recursive(TAGS | st.integers(-2, 2**63) | st.booleans(), st.lists, max_leaves=12)


@given(st.binary() | NEAR_MISSES.map(msgspec.msgpack.encode), st.booleans())
@example(b"\x92\xa9Collected\xdd\x0f\xff\xff\xff", True)
def test_an_arbitrary_stream_is_frames_or_a_clean_refusal(data, with_header):
    frames = FrameBuffer(msgspec.msgpack.Decoder(FromRunner))
    frames.unread += (struct.pack("<II", len(data), 0) if with_header else b"") + data
    with refused_cleanly_if_at_all():
        while frames.pop():
            pass


@given(st.text(), st.binary(), st.integers(1, 20))
def test_a_frame_survives_any_split(printed, payload, step):
    frames, data = FrameBuffer(msgspec.msgpack.Decoder(FromRunner)), pack(Reply(printed), payload)
    for start in range(0, len(data), step):
        assert frames.pop() is None
        frames.unread += data[start : start + step]
    assert frames.pop() == (Reply(printed), payload)
