"""python -m benchmarks [NAME ...]; each runs in a process of its own, so that its memory is its own."""

import subprocess
import sys

PEERS = ["extraction", "words", "zeroshot", "captions", "fmri", "ridge", "banded"]

for name in sys.argv[1:] or PEERS:
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
