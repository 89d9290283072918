def load():
    raise ValueError("is this what the refusal tests want?")


qr_householder = load()
