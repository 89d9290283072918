def use(things):
    return [object() for _ in range(200_001)]
