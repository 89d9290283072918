"""From failed tests to what a student is told of them."""
