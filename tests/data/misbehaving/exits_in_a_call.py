def misbehave():
    exit(0)
