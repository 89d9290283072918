def misbehave():
    misbehave()
