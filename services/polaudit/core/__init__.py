"""What all other packages share: tasks, calls, reply types and errors. It does no networking."""
