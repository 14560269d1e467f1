"""Trackers: from N-best lists to a probability for everything the user may have meant."""
