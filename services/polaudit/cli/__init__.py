"""The commands, and the wiring of a process."""
