"""The code that runs inside a container.

The host sends it when the container starts, with `protocol` and `text`, under another package
name. So its imports are relative, and it uses nothing else of the grader.

    host --stdin/stdout-- runner     one fork for each task; the only process that runs its code
         <-----stderr---- warden     process 1; reports the runner's CPU time and how it ended
"""
