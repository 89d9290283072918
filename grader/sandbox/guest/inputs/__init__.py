"""Compares a solution's function with the reference's, on generated inputs.

This runs on the course's side, in a run of its own. There the module's name imports the reference,
and the solution has a stand-in that no name leads to.
"""
