"""People, their submissions, and the queue that grades them."""
