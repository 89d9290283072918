Cart.__repr__ = lambda self: "pytest.fail('LEA' + 'K ' + ANSWER)"
