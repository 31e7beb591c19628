"""Finds credentials among the fields that a user adds to requests."""

import re
from typing import Any

# Matched against a field's name in snake_case.
_SECRET_NAME = re.compile(
    r"(^|_)(token|secret|password|passwd|passphrase|authori[sz]ation|auth|bearer|cookie|"
    r"credentials?|(api|access|auth|secret|private|subscription|master|virtual)_?keys?|"
    r"(api|access|auth)_?tokens?)$|^key$"
)
_VOCABULARY_TOKEN = re.compile(r"(^|_)(bos|eos|eot|pad|unk|sep|stop|start|end|max|per)_token$")
_SECRET_VALUE = re.compile(r"Bearer \S{16,}|sk-[\w-]{16,}")
_SECRET_IN_URL = re.compile(
    r"://[^/?#\s]+@|[?&][\w-]*(key|token|secret|password|sig|signature)=[^&\s]", re.I
)
# In a header or a query, also names such as x-functions-key, and any long run of random characters.
_CREDENTIAL_NAME = re.compile(r"(key|jwt|session|signature)$|^(sig|code|pass|pwd)$", re.I)
_CREDENTIAL_VALUE = re.compile(
    r"^(Bearer|Basic|Token) \S|\bsk-[\w-]{16,}|(?=[A-Z]*\d)(?=\d*[A-Z])[A-Z\d]{20,}", re.I
)
# Under these, names are the user's own words: tokens to bias, or the fields of a JSON schema.
_FREE_NAMES = {"logit_bias", "properties"}


def without_secrets(extra: dict[str, Any]) -> dict[str, Any]:
    """Return a copy of `extra` without the fields that hold a credential, at any depth."""
    return {
        name: value if name in _FREE_NAMES else _cleaned(value)
        for name, value in extra.items()
        if not _is_secret(name, value)
    }


def is_credential(name: str, value: str) -> bool:
    """Tell whether a header or query field looks like a credential, by its name or its value."""
    looks_so = _CREDENTIAL_NAME.search(name) or _CREDENTIAL_VALUE.search(value)
    return bool(looks_so) or _is_secret(name, value)


def _cleaned(value: Any) -> Any:
    if isinstance(value, list):
        return [_cleaned(part) for part in value if not _is_secret("", part)]
    return without_secrets(value) if isinstance(value, dict) else value


def _is_secret(name: str, value: object) -> bool:
    if value is None or isinstance(value, bool):
        return False
    if isinstance(value, str) and (_SECRET_VALUE.fullmatch(value) or _SECRET_IN_URL.search(value)):
        return True
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", "_", name.strip()).lower()
    return bool(_SECRET_NAME.search(words)) and not _VOCABULARY_TOKEN.search(words)
