"""What can be talked about and what exists: the ontology, the venues and their integer index."""
