"""Charts, as Vega-Lite specifications. Nothing here knows what the numbers mean."""
