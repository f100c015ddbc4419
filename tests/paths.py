from pathlib import Path

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
FORMATS = DATA / "formats"  # what releases wrote: add to it, and never change it
