"""Prints all that a submission can see of its surroundings."""

import builtins
import contextlib
import fcntl
import os
import random
import sys
import threading

import numpy as np


def descriptors():
    for descriptor in range(64):
        with contextlib.suppress(OSError):
            yield descriptor, os.fstat(descriptor).st_mode, fcntl.fcntl(descriptor, fcntl.F_GETFL)
            yield os.lseek(descriptor, 0, os.SEEK_CUR)


def test_looks():
    print(hasattr(builtins, "left"), hasattr(np, "left"), len(sys.modules), len(os.environ))
    for folder in ("/scratch", "/scratch/work", "/", "/dev", "/dev/shm", "/dev/pts", "/site"):
        print(folder, sorted(os.listdir(folder)), os.stat(folder).st_mode)
    print(os.stat("/scratch").st_mtime > 1, os.stat("/dev/full").st_mtime_ns)
    print(*descriptors(), os.umask(0))
    (thread := threading.Thread()).start()
    with open("new", "w") as file:
        print(os.getpid(), os.getppid(), thread.native_id, os.fstat(file.fileno()).st_ino)
    print(random.random(), np.random.random())
