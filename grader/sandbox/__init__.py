"""Containers, and the host that stands between them. It knows nothing of courses."""
