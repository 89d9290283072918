"""What crosses as a copy.

table    the types, each with its constructor
arrays   NumPy's part of that table
records  exceptions, and objects of the course's public classes
copies   keeps the two copies of a mutable value alike
names    classes and functions that both sides have
"""
