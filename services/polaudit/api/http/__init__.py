"""The api's web application."""
