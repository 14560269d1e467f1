"""The SQL database in which a server keeps its dialogues."""
