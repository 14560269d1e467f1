"""What has been said so far, and what a turn means in the light of it."""
