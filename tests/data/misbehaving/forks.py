import os


def misbehave():
    for _ in range(3):
        if os.fork() == 0:
            os._exit(0)
