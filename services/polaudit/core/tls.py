"""The certificates that every HTTP client trusts."""

import os
import ssl

import httpx

from polaudit.core.errors import InputError


def tls_context() -> ssl.SSLContext:
    """Create a TLS context that trusts SSL_CERT_FILE, SSL_CERT_DIR or the usual authorities.

    Raises:
        InputError: If SSL_CERT_FILE cannot be used.
    """
    try:
        return httpx.create_ssl_context()
    except OSError as error:
        if not (path := os.environ.get("SSL_CERT_FILE")):
            raise
        problem = "holds no certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise InputError(
            f"SSL_CERT_FILE names {path}: {problem}. Point it at a PEM file, or unset it."
        ) from None
