"""What host and guest say to each other. It is sent into containers, so imports are relative."""
