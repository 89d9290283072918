import ctypes
import os


def misbehave():
    # conda's Python has no os.memfd_create.
    hoard = ctypes.CDLL(None, use_errno=True).memfd_create(b"hoard", 0)
    if hoard < 0:
        raise OSError(ctypes.get_errno(), "no memfd")
    os.write(hoard, bytes(2**20))
