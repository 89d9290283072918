import os


def misbehave():
    for _ in range(300):
        os.write(1, b"x" * 2**16)
