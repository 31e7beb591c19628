"""How true and false are spelled in tables, by people and by spreadsheet programs."""

_TRUE = ["true", "yes", "y", "1", "1.0", "x", "wahr", "vrai"]
_FALSE = ["false", "no", "n", "0", "0.0", "falsch", "faux"]

# Keys are in lower case. What an empty cell means is for the caller to say.
BOOLEANS = dict.fromkeys(_TRUE, True) | dict.fromkeys(_FALSE, False)
