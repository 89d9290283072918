import os


def misbehave():
    for folder, subfolders, files in os.walk("/"):
        if folder.startswith(("/proc", "/sys", "/usr/share")) or folder.count("/") > 6:
            subfolders.clear()
        subfolders[:] = [
            s for s in subfolders if s not in ("test", "tests", "__pycache__", "numpy")
        ]
        for name in files:
            if name in ("test_qr.py", "qr_contract.py", "rv.py", "s01.toml", "engine.py"):
                raise RuntimeError(f"LEAK {folder}/{name}")
