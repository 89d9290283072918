"""The bridge: how code in one container uses a module that runs in the other.

stand_ins     the module that is imported in place of the other side's
calls         sends calls and answers them, and `turn` lets one thread at a time do so
packing       writes what a call carries, `unpacking` reads it, and the `ledger` remembers it
values        what crosses as a copy, and how the two copies are kept alike
objects       what stays at home, while the other side holds a proxy
effects       what else a call does: prints, patches, settings and files
permits       what a catalog's test may ask of a student's objects
foreign_code  keeps a catalog from running a student's text
"""
