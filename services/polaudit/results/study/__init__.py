"""The figures of the study that polaudit implements. `CREDIT.md` gives their source and terms."""

from pathlib import Path

FOLDER = Path(__file__).parent
