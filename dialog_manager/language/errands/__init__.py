"""The words of an errand: tasks, times, places, an action's inputs, and asking for a person.

Look-up finds what words may be, and `model` chooses what they are for. Each reader takes the words that it
accounts for. The table's own understander is given the rest.
"""
