"""An example kind of task: yes-or-no questions. See docs/how-to/add-a-kind.md."""
