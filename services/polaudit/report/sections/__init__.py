"""The report's sections. Each module's `section` makes a `Section` from the `Results`."""
