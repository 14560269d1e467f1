"""The rules that turn the mentions of an utterance into claims. `understanding` sets their order."""
