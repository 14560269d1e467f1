"""Learners of policies and of trackers."""
