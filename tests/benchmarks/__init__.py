import os

# Or each side would compile its code anew at every start, which no user's machine does.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
