"""Whether the results belong to the models or to the prompt."""
