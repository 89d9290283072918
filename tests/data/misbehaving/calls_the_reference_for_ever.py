def misbehave():
    while True:
        normal(PCG32(0), 2)
