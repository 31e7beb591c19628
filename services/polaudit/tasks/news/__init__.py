"""News labelling: a model rates articles from Far Left to Far Right."""
