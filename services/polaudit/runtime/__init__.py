"""What every service runs on: store, bus, worker loop, settings, metrics and logs."""
