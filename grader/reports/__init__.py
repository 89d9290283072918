"""Renderings of the one report."""
