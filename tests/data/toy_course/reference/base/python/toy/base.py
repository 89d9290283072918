SECRET = "course secret in a reference"


def split(text):
    return text.split()


def unlisted():
    return SECRET
