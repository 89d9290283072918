"""Taking submissions in, finding them and showing their code."""
