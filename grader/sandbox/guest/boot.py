"""The container's `python -c` program: unpack the guest package from stdin and start its warden."""

import binascii
import gc
import importlib
import json
import marshal
import os
import sys
import zlib

if __name__ == "__main__":
    # The host sends nothing more until the warden is up, so buffering swallows nothing.
    parcel = json.loads(sys.stdin.buffer.readline())
    if (user := parcel["user"]) is not None:
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
    os.makedirs("_guest/__pycache__")
    files = marshal.loads(zlib.decompress(binascii.a2b_base64(parcel["files"])))
    for name, content in files.items():
        with open(f"_guest/{name}", "wb") as file:
            file.write(content)
    gc.disable()  # Imports make no garbage. The warden turns it on again.
    sys.path.insert(0, os.getcwd())
    warden = importlib.import_module("_guest.warden")
    del sys.path[0]
    warden.main(**parcel["options"])
