"""A frame is two lengths, a MessagePack message, and the raw bytes of that message's arrays."""

import os
import struct
from typing import Generic, NamedTuple, TypeVar

import msgspec

from .messages import FromHost

MAX_MESSAGE_BYTES = 2 * 2**20
MAX_ARRAY_BYTES = 32 * 2**20
READ_BYTES = 2**16

_HEADER = struct.Struct("<II")

M = TypeVar("M")


class GarbageError(Exception):
    """Bytes that break the protocol."""


class Frame(NamedTuple, Generic[M]):
    message: M
    arrays: bytes = b""


def pack(message: msgspec.Struct, arrays: bytes = b"") -> bytes:
    body = msgspec.msgpack.encode(message)
    return b"".join((_HEADER.pack(len(body), len(arrays)), body, arrays))


class FrameBuffer(Generic[M]):
    def __init__(
        self, decoder: "msgspec.msgpack.Decoder[M]", max_message_bytes: int = MAX_MESSAGE_BYTES
    ) -> None:
        self._decoder = decoder
        self._max_message_bytes = max_message_bytes
        self.unread = bytearray()

    def pop(self) -> Frame[M] | None:
        """The next frame, or None until all of it has arrived."""
        if len(self.unread) < _HEADER.size:
            return None
        message_bytes, array_bytes = _HEADER.unpack_from(self.unread)
        if message_bytes > self._max_message_bytes or array_bytes > MAX_ARRAY_BYTES:
            raise GarbageError("a frame is too long")
        middle = _HEADER.size + message_bytes
        end = middle + array_bytes
        if len(self.unread) < end:
            return None
        try:
            message = self._decoder.decode(self.unread[_HEADER.size : middle])
        except (ValueError, RecursionError, MemoryError) as error:
            raise GarbageError("a frame cannot be read") from error
        arrays = bytes(self.unread[middle:end])
        del self.unread[:end]
        return Frame(message, arrays)


def write_all(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


_FROM_HOST: "msgspec.msgpack.Decoder[FromHost]" = msgspec.msgpack.Decoder(FromHost)


class Channel:
    """The worker's end of the stream."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        self._incoming = incoming
        self._outgoing = outgoing
        # A job holds whole files. The host has already capped everything else.
        self._frames = FrameBuffer(_FROM_HOST, max_message_bytes=MAX_ARRAY_BYTES)

    def send(self, message: msgspec.Struct, arrays: bytes = b"") -> None:
        write_all(self._outgoing, pack(message, arrays))

    def receive(self) -> Frame[FromHost]:
        while (frame := self._frames.pop()) is None:
            chunk = os.read(self._incoming, READ_BYTES)
            if not chunk:
                os._exit(0)
            self._frames.unread += chunk
        return frame
