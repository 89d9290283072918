"""A student's folder, and the two places where their work can be graded."""
