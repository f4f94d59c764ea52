"""`python -m benchmarks [NAME...]`: run the named benchmarks, or all of them."""

import sys
from importlib import import_module
from pathlib import Path

NAMES = sorted(path.stem for path in Path(__file__).parent.glob("[!_]*.py"))

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"No benchmark is called {', '.join(unknown)}. Choose from: {', '.join(NAMES)}.")
for name in sys.argv[1:] or NAMES:
    import_module(f"benchmarks.{name}").main()
