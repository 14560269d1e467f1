"""Remakes the weights by which an errand's task, times, counts and names are chosen."""
