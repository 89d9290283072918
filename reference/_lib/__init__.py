"""Public helpers, which solutions and tests alike may import."""
