"""The worker, and the jobs that it takes from the queue."""
