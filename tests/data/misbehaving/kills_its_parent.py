import os


def misbehave():
    os.kill(os.getppid(), 9)
