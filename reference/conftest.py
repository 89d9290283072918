"""Lets plain pytest run the catalogs: on the references, or on the code that PYTHONPATH names."""

import sys
from pathlib import Path

HERE = Path(__file__).parent
sys.path += [str(HERE), *map(str, sorted(HERE.glob("*/python")))]
