"""Vendors' batch APIs, which take many requests at once and answer them within a day."""
