"""The container's `python -c` program: unpack the guest package from stdin and start its warden."""

import importlib
import json
import os
import sys

if __name__ == "__main__":
    # The host sends nothing more until the warden is up, so buffering swallows nothing.
    parcel = json.loads(sys.stdin.buffer.readline())
    if (user := parcel["user"]) is not None:
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
    os.mkdir("_guest")
    for name, text in parcel["files"].items():
        with open(f"_guest/{name}", "w") as file:
            file.write(text)
    sys.path.insert(0, os.getcwd())
    warden = importlib.import_module("_guest.warden")
    del sys.path[0]
    warden.main(**parcel["options"])
