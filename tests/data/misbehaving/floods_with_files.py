def use(things):
    for number in range(1100):
        open(f"file{number}", "w").close()
    things["function"]()
    for number in range(1100):
        __import__("os").remove(f"file{number}")
    return "used"
