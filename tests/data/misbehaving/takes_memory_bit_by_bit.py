def misbehave():
    hoard = [bytes(2**24) for _ in range(100)]
    print(len(hoard))
