"""The runner's end of its stream to the host."""

import os
from typing import NoReturn

import msgspec

from ..protocol.frames import MAX_PAYLOAD_BYTES, READ_BYTES, Frame, FrameBuffer, pack
from ..protocol.messages import FromHost

_FROM_HOST: "msgspec.msgpack.Decoder[FromHost]" = msgspec.msgpack.Decoder(FromHost)


class Channel:
    def __init__(self, incoming: int, outgoing: int) -> None:
        self._incoming = incoming
        self._outgoing = outgoing
        self.secret = b""
        """Is blanked out wherever it would be sent."""
        # A task holds whole files. The host has already capped every other message.
        self._frames = FrameBuffer(_FROM_HOST, max_message_bytes=MAX_PAYLOAD_BYTES)

    def send(self, message: msgspec.Struct, payload: bytes = b"") -> None:
        frame = pack(message, payload)
        if self.secret:
            frame = frame.replace(self.secret, b"_" * len(self.secret))
        write_all(self._outgoing, frame)

    def receive(self) -> Frame[FromHost]:
        frames = self._frames
        while not frames.unread or (frame := frames.pop()) is None:
            chunk = os.read(self._incoming, READ_BYTES)
            if not chunk:
                self.hang_up()
            frames.unread += chunk
        return frame

    def hang_up(self, exit_code: int = 0) -> NoReturn:
        """End the runner at once, in a way that the task's code cannot catch."""
        os._exit(exit_code)


def write_all(descriptor: int, data: bytes) -> None:
    written = os.write(descriptor, data)
    while written < len(data):
        written += os.write(descriptor, memoryview(data)[written:])
