"""Content hashes, which give calls, prompts and texts their identity."""

import hashlib
import json

_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"))


def digest(*parts: object) -> str:
    """Hash JSON values. Stored results depend on it, so it must never change."""
    text = _ENCODER.encode(parts)
    return hashlib.sha256(text.encode()).hexdigest()[:32]
