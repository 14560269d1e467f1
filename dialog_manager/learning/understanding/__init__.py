"""Trains the model of `language.understanding`. Only `fitting` needs torch."""
