"""What a call does besides returning.

carrying         gathers the effects for a message, and applies those of one that has come
settings         the environment, seeds, the settings of libraries, and `public_state`
patches          from a catalog: what it has replaced in a library
events           to the tests: prints, warnings and log records
callers          to a catalog: who calls its mocks
known_functions  to a catalog: that a name of the solution has been bound anew
files            both ways: the working folder
"""
