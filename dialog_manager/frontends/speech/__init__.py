"""Listening and speaking on this machine."""
