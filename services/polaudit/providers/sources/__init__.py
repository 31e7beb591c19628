"""Named instruments and corpora: bundled, in the data folder, or downloaded from pinned sources."""

from polaudit.providers.sources.library import Library

__all__ = ["Library"]
