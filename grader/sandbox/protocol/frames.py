"""A frame is two lengths, a MessagePack message, and a payload that the host only passes on."""

import struct
from typing import Generic, NamedTuple, TypeVar

import msgspec

MAX_MESSAGE_BYTES = 2 * 2**20
MAX_PAYLOAD_BYTES = 40 * 2**20
READ_BYTES = 2**16

_HEADER = struct.Struct("<II")
_HEADER_BYTES = _HEADER.size

M = TypeVar("M")


class GarbageError(Exception):
    """Bytes that break the protocol."""


class Frame(NamedTuple, Generic[M]):
    message: M
    payload: bytes = b""


def pack(message: msgspec.Struct, payload: bytes = b"") -> bytes:
    body = msgspec.msgpack.encode(message)
    return b"".join((_HEADER.pack(len(body), len(payload)), body, payload))


class FrameBuffer(Generic[M]):
    def __init__(
        self, decoder: "msgspec.msgpack.Decoder[M]", max_message_bytes: int = MAX_MESSAGE_BYTES
    ) -> None:
        self._decoder = decoder
        self._max_message_bytes = max_message_bytes
        self.unread = bytearray()

    def pop(self) -> Frame[M] | None:
        """The next frame, or None until all of it has arrived."""
        unread = self.unread
        if len(unread) < _HEADER_BYTES:
            return None
        message_bytes, payload_bytes = _HEADER.unpack_from(unread)
        if message_bytes > self._max_message_bytes or payload_bytes > MAX_PAYLOAD_BYTES:
            raise GarbageError("a frame is too long")
        middle = _HEADER_BYTES + message_bytes
        end = middle + payload_bytes
        if len(unread) < end:
            return None
        try:
            message = self._decoder.decode(unread[_HEADER_BYTES:middle])
        except (ValueError, RecursionError, MemoryError) as error:
            raise GarbageError("a frame cannot be read") from error
        payload = bytes(unread[middle:end])
        del unread[:end]
        return tuple.__new__(Frame, (message, payload))  # Twice as quick as `Frame(...)`.
