"""The errors that polaudit raises on purpose."""


class PolauditError(Exception):
    """A failure that the user can act on. Commands print it without a traceback."""

    exit_code = 2


class InputError(PolauditError):
    """Bad input. The message names the file, the place in it and the remedy."""


class UnavailableError(PolauditError):
    """Something outside cannot be had just now: a download, a site or a deployment."""

    exit_code = 3


class PlacedError(Exception):
    """An error at a key of the audit file, raised by code that does not know the file's name."""

    def __init__(self, place: str, error: PolauditError) -> None:
        self.place, self.error = place, error

    def in_file(self, source: str) -> PolauditError:
        """Return the error to show, with the file and the key before its message."""
        return type(self.error)(f"{source}: {self.place}: {self.error}")
