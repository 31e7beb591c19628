"""The steps by which a reply's text becomes an answer. See docs/replies.md."""
