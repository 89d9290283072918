import time


def misbehave():
    for number in range(5000):
        open(f"hoard{number}", "w").close()
    time.sleep(1)
