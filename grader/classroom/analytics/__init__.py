"""What the dashboard shows. Each answer takes a fixed number of queries, and reads no report."""
