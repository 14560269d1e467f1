"""Ways to talk to the engine."""
