"""Charts, drawn as SVG at any width. Nothing here knows what the numbers mean."""
