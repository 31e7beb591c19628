"""What the kinds of task share in the release gate: measures, changes and their intervals."""
