def misbehave():
    sum(range(10**11))
