"""What the release gate measures on questionnaires."""
