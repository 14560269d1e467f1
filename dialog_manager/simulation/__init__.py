"""The simulated user, the error model, the reward and episodes."""
