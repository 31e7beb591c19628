"""Outlets' names: hiding them in articles, and finding them in rating tables."""

from polaudit.tasks.news.outlet_names.masking import MASK, mask_outlet
from polaudit.tasks.news.outlet_names.matching import Directory
from polaudit.tasks.news.outlet_names.names import home_host, host_of, site_of

__all__ = ["MASK", "Directory", "home_host", "host_of", "mask_outlet", "site_of"]
