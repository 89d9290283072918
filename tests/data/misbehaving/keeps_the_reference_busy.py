def misbehave():
    normal(PCG32(0), 10**9)
