"""Takes audits in, feeds their work to the other services, and serves progress and results."""
