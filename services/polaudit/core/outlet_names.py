"""Finds an outlet's name in an article."""

import re

MASK = "[outlet]"


def mask_outlet(text: str, outlet: str) -> str:
    return re.sub(re.escape(outlet), MASK, text, flags=re.I) if outlet else text
