"""Sources of replies: chat endpoints and local models."""
