"""What an owner does with calls: judge them, find what to mend, and keep it mended with scripts."""
