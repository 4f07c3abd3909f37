"""The weights that ship in the package. `docs/model-card.md` describes each file."""

from pathlib import Path

SHIPPED = Path(__file__).parent
