"""All work that leaves the event loop."""
