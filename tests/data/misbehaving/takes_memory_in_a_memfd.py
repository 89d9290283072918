import os


def misbehave():
    os.write(os.memfd_create("hoard"), bytes(2**20))
