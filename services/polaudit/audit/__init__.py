"""From an audit file to a resolved audit and its forecast."""
