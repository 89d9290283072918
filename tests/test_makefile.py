import re
import subprocess
import sys

from tests.support.paths import ROOT


def test_setup_finds_a_runtime_that_works(pool):
    """Its check hides its errors, so a broken one would only install packages again each time."""
    (check,) = re.findall(r"\$\(BIN\)/python -c '(.*)'", (ROOT / "Makefile").read_text())
    done = subprocess.run([sys.executable, "-c", check], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
