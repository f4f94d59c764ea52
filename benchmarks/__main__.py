"""`python -m benchmarks [NAME...]`: run the named benchmarks, or all of them."""

import subprocess
import sys
from pathlib import Path

NAMES = sorted(path.stem for path in Path(__file__).parent.glob("[!_]*.py"))

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"No benchmark is called {', '.join(unknown)}. Choose from: {', '.join(NAMES)}.")
for name in sys.argv[1:] or NAMES:
    # A process each, because the commands that one starts inherit its peak memory.
    program = f"from benchmarks.{name} import main; main()"
    subprocess.run([sys.executable, "-c", program], check=True)
