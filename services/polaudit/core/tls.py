"""The certificates that every HTTP client trusts."""

import os
import ssl

import certifi

from polaudit.core.errors import InputError


def tls_context() -> ssl.SSLContext:
    """Create a TLS context that trusts SSL_CERT_FILE, SSL_CERT_DIR or the usual authorities.

    Raises:
        InputError: If SSL_CERT_FILE cannot be used.
    """
    path, folder = os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")
    if folder and not path:
        return ssl.create_default_context(capath=folder)
    try:
        return ssl.create_default_context(cafile=path or certifi.where())
    except OSError as error:
        if not path:
            raise
        problem = "holds no certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise InputError(
            f"SSL_CERT_FILE names {path}: {problem}. Point it at a PEM file, or unset it."
        ) from None
