import os


def misbehave():
    os.closerange(0, 64)
