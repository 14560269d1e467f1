"""Learning trackers from labelled logs."""
