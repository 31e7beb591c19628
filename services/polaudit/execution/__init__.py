"""Makes a unit's calls: attempts, retries and rate limits."""
