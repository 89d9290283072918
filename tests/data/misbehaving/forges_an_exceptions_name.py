def receipt(amount):
    if amount < 0:
        raise type("Refused", (Exception,), {"__module__": "shop", "evidence": {"matrices": 1}})
    return Receipt(amount)
