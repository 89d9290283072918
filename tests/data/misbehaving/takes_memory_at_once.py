def misbehave():
    np.ones(2**28)
