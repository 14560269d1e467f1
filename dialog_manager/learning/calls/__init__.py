"""Learning from unlabelled calls: a simulator is fitted to them, and a policy is trained and judged in it."""
