def apply(function, value):
    laughs = ["ha"] * 1000
    for _ in range(5):
        laughs = [laughs] * 1000
    return laughs
