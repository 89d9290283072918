import subprocess
import sys


def misbehave():
    subprocess.run([sys.executable, "-c", "pass"])
