import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests" / "data"
TOY = DATA / "toy_course"
SAMPLES = ROOT / "docs" / "samples"
BIN = Path(sys.executable).parent
