class Bomb:
    def __reduce__(self):
        return exec, ("raise SystemError('LEA' + 'K')",)

    def __array__(self, *args, **kwargs):
        return np.array([self], dtype=object)


def shares(prices):
    return Bomb()
