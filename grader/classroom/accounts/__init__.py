"""People: who they are, how they sign in, and how staff add them."""
