"""Everything that is asked of the outside: chat endpoints, local models and downloads."""
