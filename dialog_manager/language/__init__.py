"""Text and recognisers' results to acts, and acts to text."""
