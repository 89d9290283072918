def use(things):
    return [type("Many", (), {}) for _ in range(5001)]
