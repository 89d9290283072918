def misbehave():
    for number in range(40):
        with open(f"hoard{number}", "wb") as file:
            file.write(bytes(2**20))
