"""What crosses as a copy.

table    the types, each with its constructor
arrays   NumPy's part of that table
frames   pandas' part, with `columns` and `times`
sparse   SciPy's
symbolic SymPy's
tensors  PyTorch's
flat     writes the state of those packages' values
records  exceptions, and objects of the course's public classes
copies   keeps the two copies of a mutable value alike
names    classes and functions that both sides have
"""
