"""Content hashes, which give calls, prompts and texts their identity."""

import hashlib
import json


def digest(*parts: object) -> str:
    """Hash JSON values. Stored results depend on it, so it must never change."""
    text = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()[:32]
