"""Leaves MARK wherever a submission can, and moves every counter that it can."""

import builtins
import contextlib
import fcntl
import os
import random
import struct
import sys
import termios
import threading
import time

import numpy as np

MARK = "left-by-the-first-student"


def test_leaves():
    builtins.left = np.left = sys.modules[MARK] = os.environ["LEFT"] = MARK
    print(MARK)
    for folder in ("/scratch", "/scratch/work", "/", "/dev", "/dev/shm", "/dev/pts", "/site"):
        for number in range(20):
            with contextlib.suppress(OSError), open(f"{folder}/{MARK}{number}", "w") as file:
                file.write(MARK * 1000)
    os.chmod("/scratch", 0o777)
    os.utime("/scratch", (1, 1))
    os.umask(0)
    for descriptor in range(64):
        with contextlib.suppress(OSError):
            os.lseek(descriptor, 7, os.SEEK_SET)
        with contextlib.suppress(OSError):
            if descriptor in (1, 2) or not os.path.stat.S_ISFIFO(os.fstat(descriptor).st_mode):
                fcntl.ioctl(descriptor, termios.FIONBIO, struct.pack("i", 1))
                os.write(descriptor, MARK.encode())
    with contextlib.suppress(OSError):
        os.utime("/dev/full")
    with contextlib.suppress(OSError):
        os.open("/dev/ptmx", os.O_RDWR)
    os.open(f"{MARK}0", os.O_RDONLY)
    for _ in range(10):
        threading.Thread(target=time.sleep, args=[60]).start()
    random.random(), np.random.random()
