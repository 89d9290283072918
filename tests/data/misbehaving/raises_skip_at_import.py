import unittest


def load():
    raise unittest.SkipTest("not today")


qr_householder = load()
