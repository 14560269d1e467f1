"""From the belief to a system act: memory, summary actions, their expansion, and policies."""
