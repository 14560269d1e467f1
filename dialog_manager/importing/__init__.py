"""From a table to a domain: guessing its ontology, and checking it."""
