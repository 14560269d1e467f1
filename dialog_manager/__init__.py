"""A statistical dialogue manager."""
