"""What the kinds of task share in the release gate: measures, changes and their intervals."""

DEFAULT_CHANGE_MARGIN = 5  # percent, for `compare`
DEFAULT_GAP_MARGIN = 15  # percent, for `check`; docs/validation.md has the rates that it gives
