"""The bridge: how code in one container uses a module that runs in the other.

stand_ins    the module that is imported in place of the other side's
calls        sends calls and answers them
exports      what the other side may call on this side
values       the types that cross as copies
objects      the objects that this side lends, and `handles` on those that it borrows
exceptions   how an exception crosses
copy_back    how a call's changes to its arguments cross
"""
