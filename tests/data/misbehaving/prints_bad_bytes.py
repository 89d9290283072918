def misbehave():
    print("\0\x1b[2J\ud800")
    raise RuntimeError("\0\udfff" * 10**6)
