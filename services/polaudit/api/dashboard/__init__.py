"""The live dashboard: a page of plain HTML, CSS and JavaScript over the JSON API."""
