"""The code that runs inside a container.

It travels over the stream when the container starts, so it imports nothing from `grader` and
refers to its own modules relatively.

    host --stdin/stdout-- worker     one fork for each job; the only process that runs a job's code
         <-----stderr---- warden     process 1; reports the worker's CPU time and how it ended
"""
