"""Comments on submissions, the requests that students make, and what is new to whom."""
