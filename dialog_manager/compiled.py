"""All numba plumbing."""
