"""A page cannot fill in a file, so a preview carries it in a hidden field for the next request."""

import base64
import contextlib
import zlib

from grader.errors import UsageError
from grader.submission.uploads import MAX_LOOSE_BYTES


def packed(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content)).decode()


def unpacked(kept: str) -> bytes:
    unpacker = zlib.decompressobj()
    with contextlib.suppress(ValueError, zlib.error):
        content = unpacker.decompress(base64.b64decode(kept), 2 * MAX_LOOSE_BYTES)
        if unpacker.eof:
            return content
    raise UsageError("This preview is damaged. Send the file again.")
