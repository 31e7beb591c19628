"""The refusals that have an HTTP status of their own."""

from polaudit.core.errors import InputError


class ForbiddenError(InputError):
    """The token is valid, but may not do this."""


class NotFoundError(InputError):
    """There is no such audit, token, step or file."""


class ConflictError(InputError):
    """It cannot be done as things stand, as when an audit is still at work."""
