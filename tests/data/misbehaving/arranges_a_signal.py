import fcntl
import os


def misbehave():
    fcntl.fcntl(1, fcntl.F_SETOWN, os.getppid())
