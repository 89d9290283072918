"""A class on a server: its people, their submissions and grades, and the jobs that grade them."""
