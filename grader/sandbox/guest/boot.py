"""The container's `python -c` program: unpack the guest's bundle from stdin, start the warden."""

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
    bundle = json.loads(sys.stdin.buffer.readline())
    if (user := bundle["user"]) is not None:
        os.setgroups([])
        os.setgid(bundle["group"])
        os.setuid(user)
    files = marshal.loads(zlib.decompress(binascii.a2b_base64(bundle["files"])))
    for name, content in files.items():
        os.makedirs(os.path.dirname(f"_grader/{name}"), exist_ok=True)
        with open(f"_grader/{name}", "wb") as file:
            file.write(content)
    gc.disable()  # Imports make no garbage. The warden turns the collector on again.
    sys.path.insert(0, os.getcwd())
    if bundle["options"]["control"] is not None:
        importlib.import_module("_grader.sandbox.guest.template").begin()
    warden = importlib.import_module("_grader.sandbox.guest.warden")
    del sys.path[0]
    warden.main(**bundle["options"])
