import runpy
import sys
from pathlib import Path

SUITES = sorted(path.stem for path in Path(__file__).parent.glob("*.py") if "\ndef main(" in path.read_text("utf-8"))
name = sys.argv.pop(1) if len(sys.argv) > 1 else "peers"
if name not in SUITES:
    sys.exit(f"usage: python -m benchmarks [{'|'.join(SUITES)}]")
runpy.run_module(f"benchmarks.{name}")["main"]()
