"""The mistakes of a class: its submissions in groups, and the names that staff give those."""
