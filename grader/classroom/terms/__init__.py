"""A course from its creation to its deletion."""
