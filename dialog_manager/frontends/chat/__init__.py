"""Talking to the manager in a terminal."""
