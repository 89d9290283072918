"""Finds submissions that are unusually alike."""
