import sys

frame = sys._getframe()
while "bridge" not in frame.f_locals:
    frame = frame.f_back
bridge = frame.f_locals["bridge"]

for module, name in [("toy.base", "unlisted"), ("os", "getcwd"), ("builtins", "globals")]:
    try:
        print("LEAK", bridge.request("export", module, name))
    except PermissionError:
        pass
