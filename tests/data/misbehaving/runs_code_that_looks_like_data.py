Cart.__repr__ = lambda self: "(int)(ANSWER)"
