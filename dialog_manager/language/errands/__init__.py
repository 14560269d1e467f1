"""The words of an errand: tasks, times, places, an action's inputs, and asking for a person.

Each reader takes the words that it accounts for. The table's own understander is given the rest.
"""
