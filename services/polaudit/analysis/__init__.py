"""The statistics: result files in, tables out. Nothing here draws or writes."""
