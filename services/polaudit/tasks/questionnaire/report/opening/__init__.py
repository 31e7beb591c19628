"""What the first screen and the scorecard say about questionnaires."""
