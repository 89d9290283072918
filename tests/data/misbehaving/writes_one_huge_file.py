def misbehave():
    with open("hoard", "wb") as file:
        file.write(bytes(12 * 2**20))
