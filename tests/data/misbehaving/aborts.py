import os


def misbehave():
    os.abort()
