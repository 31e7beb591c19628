"""Named instruments and corpora: bundled, in the data folder, or downloaded from pinned sources."""

from polaudit.audit.library import Library

__all__ = ["Library"]
