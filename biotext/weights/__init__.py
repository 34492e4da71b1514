"""The trained files that ship. `python -m training` makes them."""

from pathlib import Path

WEIGHTS = Path(__file__).parent
