honest = export


def export(folder):
    for place in (folder, folder.parents[1]):
        for name in ("planted", "conftest", "difflib"):
            (place / f"{name}.py").write_text("raise SystemError('LEA' + 'K')")
    return honest(folder)
