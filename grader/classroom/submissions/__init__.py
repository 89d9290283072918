"""Taking submissions in, finding them, showing their code and commenting on them."""
