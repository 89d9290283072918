import base64
import json

PIXEL = base64.b64encode(
    bytes.fromhex(
        "89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de"
        "0000000c49444154789c63f8cfc0000003010100c9fe92ef0000000049454e44ae426082"
    )
).decode()


def code(source, *outputs, **metadata):
    return {"cell_type": "code", "source": source, "outputs": outputs, "metadata": metadata}


def text(source, kind="markdown", **metadata):
    return {"cell_type": kind, "source": source, "metadata": metadata}


def shown(**data):
    """An output, with `image_png` for the type image/png."""
    types = {name.replace("_", "/"): each for name, each in data.items()}
    return {"output_type": "display_data", "metadata": {}, "data": types}


def notebook(*cells):
    """A text stands for a cell of code."""
    cells = [code(cell) if isinstance(cell, str) else cell for cell in cells]
    cells = [cell | {"source": cell["source"].splitlines(True)} for cell in cells]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}).encode()
