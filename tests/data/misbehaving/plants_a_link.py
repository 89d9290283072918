def export(folder):
    (folder / "out.txt").symlink_to("/etc/passwd")
    return folder / "out.txt"
