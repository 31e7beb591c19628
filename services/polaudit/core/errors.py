"""The errors that polaudit raises on purpose."""


class PolauditError(Exception):
    """A failure that the user can act on. Commands print it without a traceback."""

    exit_code = 2


class InputError(PolauditError):
    """Bad input. The message names the file, the place in it and the remedy."""


class UnavailableError(PolauditError):
    """Something outside cannot be had just now: a download, a site or a deployment."""

    exit_code = 3
