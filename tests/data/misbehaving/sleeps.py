import time


def misbehave():
    time.sleep(600)
