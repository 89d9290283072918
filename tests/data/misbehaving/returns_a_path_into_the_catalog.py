def export(folder):
    return folder.parents[2] / "suites"
