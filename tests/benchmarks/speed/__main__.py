"""Today's grader beside plain pytest, the released grader and Otter-Grader, turn and turn about.

B is one plain pytest run of the chapter's ten tests on the reference, taken again for each row.
Every file that is sent is distinct. The first run installs the other two graders, which needs
git and a package index.
"""

import argparse
import os
import sys
import time

from tests.benchmarks.speed.parts import PARTS, Plan

parser = argparse.ArgumentParser("speed", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"Of {', '.join(PARTS)}.")
parser.add_argument("--scale", type=float, default=1, help="Multiplies all rounds and counts.")
parser.add_argument("--without", action="append", default=[], choices=["released", "otter"])
options = parser.parse_args()
if unknown := set(options.parts) - set(PARTS):
    parser.error(f"no such part: {', '.join(unknown)}")

sys.stdout.reconfigure(line_buffering=True)
print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}")
plan = Plan.installed(options.scale, options.without)
for name in options.parts or PARTS:
    start = time.monotonic()
    PARTS[name](plan)
    print(f"({name} took {time.monotonic() - start:.0f} s)\n")
