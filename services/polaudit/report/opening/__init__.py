"""What a report opens with: the summary of its first screen, and the scorecard."""
