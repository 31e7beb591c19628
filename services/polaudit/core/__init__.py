"""Files, prompts, replies and scores. Touches no network or database."""
