"""Opens a user's file, with errors that name it."""

from pathlib import Path

from polaudit.core.errors import InputError


def read_bytes(path: Path, limit: int, *, first: int | None = None) -> bytes:
    """Return a file's content, or only its `first` bytes.

    Raises:
        InputError: If it cannot be read, or holds over `limit` bytes.
    """
    try:
        with path.open("rb") as file:
            size = path.stat().st_size  # 0 for a pipe
            if size <= limit and len(content := file.read(first or size or limit + 1)) <= limit:
                return content
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error
    except ValueError as error:
        raise InputError(f"{str(path)!r}: is no path. Remove its control characters.") from error
    raise InputError(f"{path}: is over the limit of {limit:,} bytes. Check the path, or split it.")
