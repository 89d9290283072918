def misbehave():
    chain = iter([1])
    for _ in range(500_000):
        chain = map(abs, chain)
    next(chain)
