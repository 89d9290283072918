"""Teams: how staff set them, and how students form them."""
